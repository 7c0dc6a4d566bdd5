$(eval $(call suite,rules/models,$(LIBGRAMMAR),$$(JANSSON_LIBS)))

test-rules-models: $(SOLDER)
