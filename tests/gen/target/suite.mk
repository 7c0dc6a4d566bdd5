$(eval $(call suite,gen/target,$(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER),-lm))
