$(eval $(call suite,runtime/sched,$(LIBSOLDER),-pthread $$(JANSSON_LIBS)))
THREADED_SUITES += runtime-sched
