# `make bench-host GRAPH_FILES="a.json b.json" TEST_GGML=PREFIX` measures other graphs.
$(BUILD)/obj/tests/bench/host/%.o: INCLUDES += $(GGML_CFLAGS)

$(BUILD)/bench/metal.c: tests/bench/host/metal.solder $(BOOT) rules/ggml.solder
	$(BOOT) gen $< -I rules --prefix metal -o $(@D)
	@touch $@
$(call objects,tests/bench/host/host.c): $(BUILD)/bench/metal.c
LINT_NEEDS += $(BUILD)/bench/metal.c

$(BUILD)/bench/host: $(call objects,tests/bench/host/host.c tests/bench/plan/count.c \
                         tests/runtime/host/ggml/rebuild.c $(BUILD)/bench/metal.c) \
                     $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER)
	$(LINK) $(JANSSON_LIBS) $(GGML_LIBS)

BENCHES += $(if $(HAVE_GGML),bench-host)
.PHONY: bench-host
bench-host: $(BUILD)/bench/host
	@$(CALLGRIND) $< $(GRAPH_FILES)
	@rm -f $(BUILD)/callgrind.*
