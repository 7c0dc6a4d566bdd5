$(eval $(call suite,gen/load,$(LIBGEN) $(LIBGRAMMAR),-lm))
