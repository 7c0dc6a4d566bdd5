$(eval $(call ggml_suite,gen/tools/exec/plugin,$(EXEC_OBJECTS) $(LIBKERNELS) $(RULE_LIBRARY) \
    $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER),$$(JANSSON_LIBS) -pthread))

$(call objects,$(wildcard tests/gen/tools/exec/plugin/*.c)): | $(BUILD)/rules/fusion.h
