$(eval $(call suite,runtime/verify,$(LIBSOLDER_JSON) $(LIBSOLDER),$$(JANSSON_LIBS)))
