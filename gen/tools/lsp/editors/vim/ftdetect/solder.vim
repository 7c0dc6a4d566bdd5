autocmd BufRead,BufNewFile *.solder setfiletype solder
