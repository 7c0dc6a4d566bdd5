# The rule library's own test blocks, and the cases derived from them.

SUITES      += rules-blocks
GGML_SUITES += rules-blocks

.PHONY: test-rules-blocks
test-rules-blocks: $(SOLDER)
	SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' GGML_PREFIX='$(if $(HAVE_GGML),$(TEST_GGML_ROOT))' \
	    OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0 $(SOLDER) test rules
