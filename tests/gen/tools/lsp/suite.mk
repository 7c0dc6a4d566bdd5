$(eval $(call suite,gen/tools/lsp,$(LIBGRAMMAR),$$(JANSSON_LIBS)))

test-gen-tools-lsp: $(SOLDER)
