# conda-forge's ggml has no AVX, so its llama-bench runs on a native build of the same release:
#
#     make bench-llama GGML_NATIVE=PREFIX [LLAMA_ROUNDS=N]

LLAMA_ROUNDS ?= 7
LLAMA_MODELS := $(patsubst %,build/models/%.Q4_K_M.gguf,qwen3.5-0.8b mamba2-130m qwen3-0.6b)

BENCHES += $(if $(and $(HAVE_GGML),$(GGML_NATIVE)),bench-llama)
.PHONY: bench-llama
ifneq ($(and $(HAVE_GGML),$(GGML_NATIVE)),)
bench-llama: $(SOLDER) $(LLAMA_MODELS)
	@tests/bench/llama/llama.sh $(SOLDER) $(GGML_PREFIX)/bin/llama-bench $(abspath $(GGML_NATIVE)) \
	    $(LLAMA_ROUNDS) $(LLAMA_MODELS)
else
bench-llama:
	$(error $(if $(HAVE_GGML),set GGML_NATIVE to the prefix of a native ggml 0.12,$(NO_GGML)))
endif
