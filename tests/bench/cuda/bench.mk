# `make bench-cuda` needs a GPU, and a Python with PyTorch.
TORCH_PYTHON ?= python3

$(BUILD)/obj/tests/bench/cuda/%.o: INCLUDES += $(CUDA_CFLAGS)
$(BUILD)/bench/cuda: $(call objects,tests/bench/cuda/replay.c) $(GPU_PROGRAM)
	@mkdir -p $(@D)
	$(LINK) $(CUDA_LIBS) $(JANSSON_LIBS) -lm

BENCHES += bench-cuda
.PHONY: bench-cuda
ifdef HAVE_CUDA
bench-cuda: $(BUILD)/bench/cuda
	@if reason=$$($< 2>&1); then $(TORCH_PYTHON) tests/bench/cuda/compare.py $< $(GPT2_GRAPHS); \
	else echo "cuda: skipped, since $$reason"; fi
else
NOT_TIDIED += tests/bench/cuda/replay.c
bench-cuda:
	@echo "cuda: skipped, since $(NO_CUDA)"
endif
