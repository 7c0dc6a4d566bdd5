# It counts instructions as bench-plan does.
BENCH_SCALE := $(call objects,$(wildcard tests/bench/scale/*.c))
$(BENCH_SCALE): $(BUILD)/rules/fusion.h

$(BUILD)/bench/scale: $(BENCH_SCALE) $(COUNTING) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -lm

$(BUILD)/bench/thousand.solder:
	@mkdir -p $(@D)
	@{ echo 'use ggml'; for i in $$(seq 1000); do \
	    echo "rule r$$i { n = rms_norm(add(a, b)) y = mul(n, w) where w.ne[0] == $$i"; \
	    echo "    emit k$$i(in a, in b, in w: broadcast, out y, eps = n.eps) }"; done; } >$@

BENCHES += bench-scale
.PHONY: bench-scale
bench-scale: $(BUILD)/bench/scale $(BUILD)/bench/thousand.solder $(SOLDER)
	@start=$$(date +%s%N); $(SOLDER) gen $(BUILD)/bench/thousand.solder -o $(BUILD)/bench/thousand && \
	    echo "Generating 1,000 rules took $$((($$(date +%s%N) - start) / 1000000)) ms"
	@$(CALLGRIND) $<
	@rm -f $(BUILD)/callgrind.*
