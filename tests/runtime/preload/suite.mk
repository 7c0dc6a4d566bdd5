WRAPPED := $(BUILD)/tests/runtime/preload

$(WRAPPED)/plain $(WRAPPED)/plain.so: $(call objects,tests/runtime/preload/programs/plain.c)
	@mkdir -p $(@D)
	$(LINK) $(if $(suffix $@),-shared) $(GGML_LIBS)
$(WRAPPED)/loader: $(call objects,tests/runtime/preload/programs/loader.c)
	@mkdir -p $(@D)
	$(LINK) -ldl

$(eval $(call ggml_suite,runtime/preload,$(call objects,runtime/preload/run/arrangement.c) \
    $(RULE_LIBRARY) $(LIBSOLDER_GGML) $(LIBSOLDER) $(LIBGRAMMAR)))

ifdef HAVE_GGML
test-runtime-preload: $(SOLDER) $(addprefix $(WRAPPED)/,plain plain.so loader)
endif
