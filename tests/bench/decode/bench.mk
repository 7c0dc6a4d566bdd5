# Stock llama.cpp on a GPU, with and without Solder. TEST_GGML names one that was built with CUDA,
# such as the site-packages of llama-cpp-python; `decode.py --help` lists the options.
#
#     make bench-decode TEST_GGML=PREFIX [DECODE_OPTIONS='--models qwen3-0.6b --rows decode']

DECODE := $(BUILD)/tests/bench/decode/decode

$(BUILD)/obj/tests/bench/decode/%.o: INCLUDES += $(GGML_CFLAGS)
$(DECODE): $(call objects,tests/bench/decode/decode.c)
	@mkdir -p $(@D)
	$(LINK) $(GGML_LIBS) -lllama -lggml -lm -Wl,--allow-shlib-undefined

.PHONY: bench-decode
ifneq ($(and $(HAVE_GGML),$(HAVE_CUDA),$(wildcard $(TEST_GGML)/lib/libggml-cuda.so)),)
BENCHES += bench-decode
bench-decode: $(SOLDER) $(DECODE) $(RANDOM_MODEL)
	@python3 tests/bench/decode/decode.py $^ --folder build/models $(DECODE_OPTIONS)
else
bench-decode:
	$(error $(if $(HAVE_CUDA),set TEST_GGML to the prefix of a llama.cpp with CUDA,$(NO_CUDA)))
endif
