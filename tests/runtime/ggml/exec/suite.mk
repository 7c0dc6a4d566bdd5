$(eval $(call ggml_suite,runtime/ggml/exec,$(EXEC_OBJECTS) $(LIBKERNELS) $(RULE_LIBRARY) \
    $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER),$$(JANSSON_LIBS) -pthread))

$(call objects,$(wildcard tests/runtime/ggml/exec/*.c)): | $(BUILD)/rules/fusion.h
