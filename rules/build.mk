# The built-in rules: the boot compiler turns this folder into C, which the command links.

RULE_FILES := $(wildcard rules/*.solder)
RULES_C    := $(BUILD)/rules/fusion.c $(BUILD)/rules/fusion-stubs.c $(BUILD)/rules/traced.c

# The folder itself is a prerequisite, since removing a rule file changes nothing else. The stamp
# lets files that come out the same keep their dates, so they are not compiled again.
$(BUILD)/rules/stamp: $(BOOT) $(RULE_FILES) rules/.
	@mkdir -p $(@D) && touch $@
	$(BOOT) gen rules -o $(@D) --stubs
	$(BOOT) gen rules -o $(@D) --trace --prefix traced

$(RULES_C) $(BUILD)/rules/fusion.h $(BUILD)/rules/fusion_kernels.c: $(BUILD)/rules/stamp ;

# The copy that `solder explain` runs is large, and its speed hardly matters. It is the same code as
# the library, so sanitizing it too would take minutes and show nothing more.
$(BUILD)/obj/rules/traced.o: private override CFLAGS += -O0 -g0
$(BUILD)/obj/rules/traced.o: private SANITIZE =

# Only -O3 moves the tests for a rule's ops and optional steps out of a kernel's loops.
$(BUILD)/obj/rules/fusion_kernels.o: private override CFLAGS := $(CFLAGS:-O2=-O3)

# Optimizing sanitized matchers or kernels takes gcc a minute.
$(BUILD)/obj/rules/fusion.o $(BUILD)/obj/rules/fusion_kernels.o: private SANITIZE += $(if $(VARIANT),-O0)

$(RULE_LIBRARY): $(call objects,$(RULES_C))

# Where the command looks for `use ggml`, and for the released rules that users may have copied.
EDITORS := gen/tools/lsp/editors
$(BUILD)/share/solder: $(RULE_FILES) rules/. $(shell find $(EDITORS))
	@rm -rf $@ && mkdir -p $@ && cp -R $(RULE_FILES) rules/released $(EDITORS) $@

$(SOLDER): | $(BUILD)/share/solder

.PHONY: demo
demo: $(SOLDER)
	$(SOLDER) plan tests/graphs/qwen3-0.6b.decode.json
