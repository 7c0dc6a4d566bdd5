$(eval $(call suite,runtime/memory,$(LIBSOLDER_JSON) $(LIBSOLDER),-pthread $$(JANSSON_LIBS)))
THREADED_SUITES += runtime-memory
