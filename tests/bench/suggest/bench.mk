# It takes GRAPH_FILES as bench-plan does.
BENCHES += bench-suggest
.PHONY: bench-suggest
bench-suggest: $(SOLDER)
	@tests/bench/suggest/suggest.sh $(SOLDER) $(BUILD)/bench/suggest $(GRAPH_FILES)
