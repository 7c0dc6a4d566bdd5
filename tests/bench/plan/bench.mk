# `make bench-plan GRAPH_FILES="a.json b.json"` measures other graphs.
GRAPH_FILES ?= $(wildcard tests/graphs/*.json)

CALLGRIND = valgrind -q --tool=callgrind --instr-atstart=no --compress-strings=no \
            --compress-pos=no --callgrind-out-file=$(BUILD)/callgrind.%p
COUNTING := $(call objects,tests/bench/plan/count.c tests/support/allocator.c) $(RULE_LIBRARY)

$(BUILD)/bench/common.c: tests/bench/plan/common.solder $(BOOT) rules/ggml.solder
	$(BOOT) gen $< -I rules --prefix common -o $(@D)
	@touch $@

BENCH_PLAN := $(call objects,tests/bench/plan/plan.c tests/bench/plan/by_hand.c)
$(BENCH_PLAN): $(BUILD)/bench/common.c $(BUILD)/rules/fusion.h
LINT_NEEDS += $(BUILD)/bench/common.c $(BUILD)/rules/fusion.h

$(BUILD)/bench/plan: $(BENCH_PLAN) $(call objects,$(BUILD)/bench/common.c) $(COUNTING) \
                     $(LIBSOLDER_JSON) $(LIBSOLDER)
	$(LINK) $(JANSSON_LIBS) -lm

BENCHES += bench-plan
.PHONY: bench-plan
bench-plan: $(BUILD)/bench/plan
	@$(CALLGRIND) $< $(GRAPH_FILES)
	@rm -f $(BUILD)/callgrind.*
