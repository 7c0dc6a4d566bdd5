$(eval $(call suite,gen/tests,$(LIBGEN) $(LIBGRAMMAR),$$(JANSSON_LIBS)))
