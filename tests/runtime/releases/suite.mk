# The ggml table as the runtime gets it, with no rules.
RELEASES_C := $(BUILD)/tests/runtime/releases/table.c

$(RELEASES_C): rules/ggml.solder $(BOOT)
	$(BOOT) gen $< --prefix table -o $(@D)
	@touch $@

$(eval $(call suite,runtime/releases,$(call objects,$(RELEASES_C)) $(LIBSOLDER_JSON) $(LIBSOLDER),$$(JANSSON_LIBS)))
