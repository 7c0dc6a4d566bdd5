WRAPPED          := $(BUILD)/tests/gen/tools/preload
WRAPPED_PROGRAMS := $(addprefix $(WRAPPED)/,plain edits features slices random_graphs)

$(BUILD)/obj/tests/gen/tools/preload/%.o: INCLUDES += -D_GNU_SOURCE
$(BUILD)/tidy/tests/gen/tools/preload/%.ok: TIDY_FLAGS += -D_GNU_SOURCE

$(WRAPPED_PROGRAMS): $(WRAPPED)/%: $(call objects,tests/gen/tools/preload/programs/%.c)
	@mkdir -p $(@D)
	$(LINK) $(GGML_LIBS) -ldl
$(WRAPPED)/plain.so $(WRAPPED)/second_ggml.so: $(WRAPPED)/%.so: $(call objects,tests/gen/tools/preload/programs/%.c)
	@mkdir -p $(@D)
	$(LINK) -shared $(GGML_LIBS)
$(WRAPPED)/loader: $(call objects,tests/gen/tools/preload/programs/loader.c)
	@mkdir -p $(@D)
	$(LINK) -ldl

# It is preloaded into the shell's children, as Solder's own library is.
$(WRAPPED)/impostor.so $(call objects,tests/gen/tools/preload/programs/impostor.c): private SANITIZE :=
$(WRAPPED)/impostor.so: $(call objects,tests/gen/tools/preload/programs/impostor.c)
	@mkdir -p $(@D)
	$(LINK) -shared -ldl

$(eval $(call ggml_suite,gen/tools/preload, \
    $(call objects,gen/tools/run/plugin/arrangement.c \
        tests/runtime/host/ggml/rebuild.c) \
    $(RULE_LIBRARY) $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER) $(LIBGRAMMAR), \
    $$(JANSSON_LIBS) -ldl))

ifdef HAVE_GGML
test-gen-tools-preload: $(SOLDER) $(WRAPPED_PROGRAMS) $(addprefix $(WRAPPED)/,plain.so loader impostor.so second_ggml.so)
endif
