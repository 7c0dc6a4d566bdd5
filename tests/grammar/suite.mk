$(eval $(call suite,grammar,$(LIBGRAMMAR)))
