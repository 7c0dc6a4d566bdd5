# What a release promises: see README.md.

COMPAT := $(BUILD)/tests/compat

$(COMPAT)/toy.c: tests/compat/host/toy.solder $(SOLDER)
	$(SOLDER) gen $< --prefix toy -o $(@D)
	@touch $@

# It sees only what would be installed.
$(COMPAT)/host: tests/compat/host/main.c $(COMPAT)/toy.c $(SHARED)
	$(CC) -std=c11 $(WARNINGS) $(SANITIZE) -I$(BUILD)/include -I$(@D) -o $@ $(filter %.c,$^) \
	    $(@D)/toy_kernels.c -L$(BUILD)/lib '-Wl,-rpath,$$ORIGIN/../../lib' -lsolder-json -lsolder -lm

LINT_NEEDS += $(COMPAT)/toy.c
$(BUILD)/tidy/tests/compat/host/%.ok: TIDY_FLAGS += -isystem $(COMPAT)

SYMBOL_LISTS := $(LIBRARIES:%=$(COMPAT)/symbols/lib%.txt)
$(SYMBOL_LISTS): $(COMPAT)/symbols/%.txt: $(BUILD)/lib/%.so.$(VERSION)
	@mkdir -p $(@D)
	LC_ALL=C nm --dynamic --defined-only --just-symbols $< >$@

.PHONY: update-symbols
update-symbols: $(SYMBOL_LISTS)
	cp $^ tests/compat/symbols

$(eval $(call suite,compat,$(LIBGRAMMAR)))

test-compat: $(SOLDER) $(COMPAT)/host $(SYMBOL_LISTS)

include tests/compat/released.mk
