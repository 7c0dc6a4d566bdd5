# GGML_PREFIX may name a ggml that has no llama.cpp beside it.
ifneq ($(wildcard $(TEST_GGML)/include/llama.h),)
GGML_SUITES  += gen-tools-preload-llama
PLAIN_SUITES += gen-tools-preload-llama
$(eval $(call suite,gen/tools/preload/llama,$(LIBGRAMMAR),-lm))
test-gen-tools-preload-llama: $(SOLDER) $(addprefix $(BUILD)/tests/llama/,random_model logits logits_on_two)
else
SKIPPED_SUITES += gen-tools-preload-llama
endif
