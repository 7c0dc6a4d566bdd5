# GGML_PREFIX may name a ggml that has no llama.cpp beside it.
ifneq ($(wildcard $(TEST_GGML)/include/llama.h),)
GGML_SUITES += runtime-preload-llama
$(eval $(call suite,runtime/preload/llama,$(LIBGRAMMAR),-lm))
test-runtime-preload-llama: $(SOLDER) $(RANDOM_MODEL) $(LOGITS)
else
SKIPPED_SUITES += runtime-preload-llama
endif
