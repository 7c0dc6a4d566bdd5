$(BUILD)/bench/lsp: $(call objects,tests/bench/lsp/lsp.c gen/tools/lsp/transport.c) $(LIBGRAMMAR)
	@mkdir -p $(@D)
	$(LINK) $(JANSSON_LIBS)

BENCHES += bench-lsp
.PHONY: bench-lsp
bench-lsp: $(BUILD)/bench/lsp $(SOLDER)
	@$< $(SOLDER) $(abspath $(RULE_FILES))
