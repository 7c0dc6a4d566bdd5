# needs/NAME.txt lists the functions of ggml that a module calls. `make update-ggml-symbols` writes
# the lists again.

GGML_NEEDS := $(BUILD)/tests/runtime/host/ggml/symbols/needs
GGML_CALLERS := $(LIBSOLDER_GGML) $(EXEC_MODULE) $(PRELOAD) $(CAPTURE_MODULE) $(RUN_MODULE)
ggml_needs_of = $(GGML_NEEDS)/$(basename $(notdir $(1))).txt
GGML_NEED_LISTS := $(foreach caller,$(GGML_CALLERS),$(call ggml_needs_of,$(caller)))

$(foreach caller,$(GGML_CALLERS),$(eval $(call ggml_needs_of,$(caller)): $(caller)))
$(GGML_NEED_LISTS): tests/runtime/host/ggml/symbols/list.sh
	@mkdir -p $(@D)
	$< $(filter-out $<,$^) >$@

.PHONY: update-ggml-symbols
update-ggml-symbols: $(GGML_NEED_LISTS)
	cp $^ tests/runtime/host/ggml/symbols/needs

$(BUILD)/obj/tests/runtime/host/ggml/symbols/%.o: INCLUDES += -D_GNU_SOURCE
$(BUILD)/tidy/tests/runtime/host/ggml/symbols/%.ok: TIDY_FLAGS += -D_GNU_SOURCE

$(eval $(call ggml_suite,runtime/host/ggml/symbols,$(LIBGRAMMAR),-ldl))

ifdef HAVE_GGML
test-runtime-host-ggml-symbols: $(GGML_NEED_LISTS)
endif
