$(BUILD)/obj/tests/bench/cache/%.o: INCLUDES += $(GGML_CFLAGS)

$(BUILD)/bench/cache: $(call objects,tests/bench/cache/cache.c tests/bench/plan/count.c \
                          tests/runtime/host/ggml/rebuild.c) \
                      $(RULE_LIBRARY) $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) $(JANSSON_LIBS) $(GGML_LIBS)

BENCHES += $(if $(HAVE_GGML),bench-cache)
.PHONY: bench-cache
bench-cache: $(BUILD)/bench/cache
	@$(CALLGRIND) $< $(GRAPH_FILES)
	@rm -f $(BUILD)/callgrind.*
