$(eval $(call suite,gen/ir,$(LIBGEN) $(LIBGRAMMAR),))
