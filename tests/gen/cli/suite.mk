$(eval $(call suite,gen/cli,$(LIBGRAMMAR),$$(JANSSON_LIBS)))

test-gen-cli: $(SOLDER)
