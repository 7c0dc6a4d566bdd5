$(eval $(call suite,runtime/plan,$(LIBSOLDER),-pthread))
THREADED_SUITES += runtime-plan
