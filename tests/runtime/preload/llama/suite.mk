# GGML_PREFIX may name a ggml that has no llama.cpp beside it.
ifneq ($(wildcard $(GGML_PREFIX)/include/llama.h),)
$(eval $(call suite,runtime/preload/llama,$(LIBGRAMMAR),-lm))
test-runtime-preload-llama: $(SOLDER) $(RANDOM_MODEL) $(LOGITS)
else
SKIPPED_SUITES += runtime-preload-llama
endif
