$(eval $(call suite,runtime/graph,$(LIBSOLDER)))
