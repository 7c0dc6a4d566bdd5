# It follows the page with the programs that `make setup` installs. Some prefixes have none.
PLAIN_SUITES += rules-tutorial
ifneq ($(wildcard $(GGML_PREFIX)/bin/llama-bench),)
$(eval $(call suite,rules/tutorial,$(LIBGRAMMAR)))
test-rules-tutorial: $(SOLDER) $(RANDOM_MODEL)
else
SKIPPED_SUITES += rules-tutorial
endif
