# Only for `make test-python-ggml`, where the tests' ggml is that of llama-cpp-python.
ifneq ($(wildcard $(TEST_GGML)/llama_cpp),)
GGML_SUITES += gen-tools-preload-python
$(eval $(call suite,gen/tools/preload/python, \
    $(call objects,tests/gen/tools/preload/llama/planted.c) $(LIBGRAMMAR),-lm))
test-gen-tools-preload-python: $(SOLDER) $(BUILD)/tests/llama/random_model
endif
