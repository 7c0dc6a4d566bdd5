# The rule library's own test blocks, and the cases derived from them.

SUITES += rules-blocks

.PHONY: test-rules-blocks
test-rules-blocks: $(SOLDER)
	SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' $(SOLDER) test rules
