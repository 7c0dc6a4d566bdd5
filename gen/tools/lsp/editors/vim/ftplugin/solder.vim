setlocal comments=:///,:// commentstring=//\ %s expandtab shiftwidth=4 suffixesadd=.solder
