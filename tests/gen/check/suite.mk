$(eval $(call suite,gen/check,$(LIBGEN) $(LIBGRAMMAR),-lm))
