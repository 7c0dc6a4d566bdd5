$(eval $(call suite,gen/table,$(LIBGEN) $(LIBGRAMMAR)))
