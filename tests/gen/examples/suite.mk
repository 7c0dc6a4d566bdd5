$(eval $(call suite,gen/examples,$(LIBGEN) $(LIBGRAMMAR),$$(JANSSON_LIBS)))
