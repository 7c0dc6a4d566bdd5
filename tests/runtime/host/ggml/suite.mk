# The suite has a few rules of its own, and tries the library's on the real graphs.

BACKEND_RULES := $(BUILD)/tests/runtime/host/ggml/backend

$(BACKEND_RULES).c: tests/runtime/host/ggml/rules.solder rules/ggml.solder $(BOOT)
	$(BOOT) gen $< -I rules -o $(@D) --prefix backend
	@touch $@
$(BACKEND_RULES).h: $(BACKEND_RULES).c ;
$(call objects,$(wildcard tests/runtime/host/ggml/*.c)): $(BACKEND_RULES).h
LINT_NEEDS += $(BACKEND_RULES).h

test-runtime-host-ggml: $(SOLDER)
$(eval $(call ggml_suite,runtime/host/ggml,$(call objects,$(BACKEND_RULES).c) $(RULE_LIBRARY) \
    $(LIBGRAMMAR) $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER),$$(JANSSON_LIBS)))
