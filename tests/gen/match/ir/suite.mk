$(eval $(call suite,gen/match/ir,$(LIBGEN) $(LIBGRAMMAR),))
