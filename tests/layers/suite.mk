$(eval $(call suite,layers,$(LIBGRAMMAR)))
