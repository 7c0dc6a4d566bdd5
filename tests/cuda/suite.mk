# `make test` compiles the library's CUDA kernels where there is a toolkit, and runs none.
# `make test-cuda` needs a GPU, ggml and compute-sanitizer.

CUDA_RULES   := $(BUILD)/cuda-rules/fusion
CUDA_KERNELS := $(BUILD)/obj/cuda-rules/fusion_kernels.cu.o $(BUILD)/obj/cuda-rules/fusion_ops.cu.o
GPU_PROGRAM  := $(CUDA_KERNELS) $(RULE_LIBRARY) $(LIBSOLDER_CUDA) $(LIBSOLDER_JSON) $(LIBSOLDER)
GPT2_GRAPHS  := tests/graphs/gpt2-f16.decode-nofa.json tests/graphs/gpt2-f16.prefill-nofa.json

$(CUDA_RULES).stamp: $(BOOT) $(RULE_FILES) rules/.
	@mkdir -p $(@D) && touch $@
	$(BOOT) gen rules -o $(@D) --target cuda

$(CUDA_RULES)_kernels.cu $(CUDA_RULES)_ops.cu: $(CUDA_RULES).stamp ;

# The driver makes code for any later GPU from the PTX.
$(CUDA_KERNELS): CUDA_ARCH := -arch=sm_90 -split-compile=0

$(BUILD)/obj/tests/cuda/%.o: INCLUDES += $(CUDA_CFLAGS)
$(BUILD)/tests/cuda/run: $(call objects,$(wildcard tests/cuda/*.c)) $(TEST_SUPPORT) $(LIBGRAMMAR) \
                         $(GPU_PROGRAM)
	@mkdir -p $(@D)
	$(LINK) $(CUDA_LIBS) $(JANSSON_LIBS) $(CHECK_LIBS)

.PHONY: test-cuda test-cuda-builds
test-cuda-builds: $(BUILD)/tests/cuda/run $(BUILD)/bench/cuda

ifndef HAVE_CUDA
NOT_TIDIED += $(wildcard tests/cuda/*.c)
test-cuda:
	$(error $(NO_CUDA))
else
SUITES += cuda-builds
test-cuda: $(SOLDER) $(BUILD)/tests/cuda/run
	SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' tests/cuda/check.sh $^ $(GPT2_GRAPHS)
endif

# This needs a llama.cpp that was built with CUDA, in TEST_GGML.
.PHONY: test-cuda-takeover
test-cuda-takeover: $(SOLDER) $(addprefix $(BUILD)/tests/llama/,logits random_model)
	SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' python3 tests/cuda/takeover.py $^
	$(foreach server,$(wildcard $(TEST_GGML)/bin/llama-server),$(SERVER_TEST) $(server) CUDA0)
