$(eval $(call suite,runtime/json,$(LIBSOLDER_JSON) $(LIBSOLDER),$$(JANSSON_LIBS)))
