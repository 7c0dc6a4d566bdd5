WRAPPED          := $(BUILD)/tests/runtime/preload
WRAPPED_PROGRAMS := $(addprefix $(WRAPPED)/,plain edits features slices random_graphs)

$(BUILD)/obj/tests/runtime/preload/%.o: INCLUDES += -D_GNU_SOURCE
$(BUILD)/tidy/tests/runtime/preload/%.ok: TIDY_FLAGS += -D_GNU_SOURCE

$(WRAPPED_PROGRAMS): $(WRAPPED)/%: $(call objects,tests/runtime/preload/programs/%.c)
	@mkdir -p $(@D)
	$(LINK) $(GGML_LIBS) -ldl
$(WRAPPED)/plain.so: $(call objects,tests/runtime/preload/programs/plain.c)
	@mkdir -p $(@D)
	$(LINK) -shared $(GGML_LIBS)
$(WRAPPED)/loader: $(call objects,tests/runtime/preload/programs/loader.c)
	@mkdir -p $(@D)
	$(LINK) -ldl

# It is preloaded into the shell's children, as Solder's own library is.
$(WRAPPED)/impostor.so $(call objects,tests/runtime/preload/programs/impostor.c): private SANITIZE :=
$(WRAPPED)/impostor.so: $(call objects,tests/runtime/preload/programs/impostor.c)
	@mkdir -p $(@D)
	$(LINK) -shared -ldl

$(eval $(call ggml_suite,runtime/preload, \
    $(call objects,$(addprefix runtime/preload/run/,arrangement.c lifetimes.c) \
        tests/runtime/ggml/backend/rebuild.c) \
    $(RULE_LIBRARY) $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER) $(LIBGRAMMAR), \
    $$(JANSSON_LIBS) -ldl))

ifdef HAVE_GGML
test-runtime-preload: $(SOLDER) $(WRAPPED_PROGRAMS) $(addprefix $(WRAPPED)/,plain.so loader impostor.so)
endif
