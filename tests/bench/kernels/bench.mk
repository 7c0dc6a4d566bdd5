# `make bench-kernels GGML_PREFIX=DIR` needs a ggml that was built for this CPU. It is compiled on
# each run, since DIR may change. CASES="soft_cap snake" measures only those, and THREADS=1
# leaves out the second table.
BENCH_KERNELS := $(LIBKERNELS) $(RULE_LIBRARY) $(LIBSOLDER)

BENCHES += bench-kernels
.PHONY: bench-kernels
ifdef HAVE_GGML
bench-kernels: $(BENCH_KERNELS)
	@mkdir -p $(BUILD)/bench
	@$(filter-out -MMD -MP,$(COMPILE)) $(GGML_CFLAGS) -o $(BUILD)/bench/kernels \
	    $(wildcard tests/bench/kernels/*.c runtime/host/ggml/*.c) $^ $(GGML_LIBS) -pthread
	@$(BUILD)/bench/kernels $(or $(THREADS),0) $(CASES)
else
bench-kernels:
	@echo "kernels: skipped, since $(NO_GGML)"
endif
