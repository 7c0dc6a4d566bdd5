# Only for `make test-python-ggml`, where the tests' ggml is that of llama-cpp-python.
ifneq ($(wildcard $(TEST_GGML)/llama_cpp),)
GGML_SUITES += runtime-preload-python
$(eval $(call suite,runtime/preload/python, \
    $(call objects,tests/runtime/preload/llama/planted.c) $(LIBGRAMMAR),-lm))
test-runtime-preload-python: $(SOLDER) $(RANDOM_MODEL)
endif
