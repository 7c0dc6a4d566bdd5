# The test blocks of the rule library and of the kernel compiler's own rules, and the cases derived
# from them. The interpreter runs the GPU kernels of each written test. A sanitized build
# runs the trials of one small file only.

SUITES      += rules-blocks
GGML_SUITES += rules-blocks

RULE_TEST     = SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0 \
                GGML_PREFIX='$(if $(HAVE_GGML),$(TEST_GGML_ROOT))' $(SOLDER) test
KERNEL_RULES := $(patsubst %,tests/gen/kernel/%.solder,products shapes quantized extended)

.PHONY: test-rules-blocks
test-rules-blocks: $(SOLDER)
ifdef VARIANT
	$(RULE_TEST) rules --written-only
	$(RULE_TEST) tests/gen/kernel/extended.solder
else
	$(RULE_TEST) rules --require-coverage
	for file in $(KERNEL_RULES); do $(RULE_TEST) $$file || exit; done
	for file in rules $(KERNEL_RULES); do for flag in '' --specialize; do \
	    $(RULE_TEST) $$file --device interpreter --written-only $$flag || exit; done; done
endif
