# `make bench-cuda` needs a GPU, and a Python with PyTorch.
TORCH_PYTHON ?= python3

$(BUILD)/obj/tests/bench/cuda/%.o: INCLUDES += $(CUDA_CFLAGS)
GPU_BENCH := $(call objects,tests/bench/cuda/gpu.c tests/bench/gpu/common.c) $(SPECIALIZER)
$(BUILD)/bench/cuda: $(call objects,tests/bench/cuda/replay.c) $(GPU_BENCH) $(GPU_PROGRAM)
	@mkdir -p $(@D)
	$(LINK) $(SPECIALIZER_LIBS) $(JANSSON_LIBS)

BENCHES += bench-cuda
.PHONY: bench-cuda
ifdef HAVE_CUDA
bench-cuda: $(BUILD)/bench/cuda
	@if reason=$$($< 2>&1); then $(TORCH_PYTHON) tests/bench/cuda/compare.py $< $(GPT2_GRAPHS); \
	else echo "cuda: skipped, since $$reason"; fi
else
NOT_TIDIED += $(wildcard tests/bench/cuda/*.c)
bench-cuda:
	@echo "cuda: skipped, since $(NO_CUDA)"
endif
