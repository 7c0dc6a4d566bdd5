$(eval $(call suite,runtime/base,$(LIBSOLDER)))
