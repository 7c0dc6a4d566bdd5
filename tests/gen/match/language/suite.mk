# language.solder is compiled as a backend would compile it, but with its misses traced.
LANGUAGE_C := $(BUILD)/tests/gen/match/language/language.c

$(LANGUAGE_C): tests/gen/match/language/language.solder rules/ggml.solder $(BOOT)
	$(BOOT) gen $< -I rules --prefix language -o $(@D)
	@touch $@

$(call objects,$(LANGUAGE_C)): INCLUDES += -DSOLDER_TRACE
$(call objects,$(wildcard tests/gen/match/language/*.c)): $(LANGUAGE_C)
LINT_NEEDS += $(LANGUAGE_C)

$(eval $(call suite,gen/match/language,$(call objects,$(LANGUAGE_C)) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER),-lm))
