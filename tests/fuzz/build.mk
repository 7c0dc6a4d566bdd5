# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS, and `make fuzz-graph` runs one. It needs
# clang. What a run finds stays in build/fuzz/corpus for the next; an input that fails is saved as
# build/fuzz/NAME-crash-*, and `build/fuzz/fuzz-NAME FILE` replays it.
#
#     $(eval $(call fuzzer,NAME,OBJECTS AND ARCHIVES,LIBRARIES,SEED FOLDERS AND FLAGS))

FUZZ_SECONDS  ?= 600
SANITIZE_fuzz := $(SANITIZE_asan) -fsanitize=fuzzer-no-link

define fuzzer
$(BUILD)/fuzz-$(1): $(call objects,tests/fuzz/$(1).c) $(2)
	$$(LINK) -fsanitize=fuzzer $(3)
.PHONY: fuzz fuzz-$(1)
fuzz: fuzz-$(1)
fuzz-$(1):
	$$(MAKE) VARIANT=fuzz BUILD=build/fuzz CC=clang build/fuzz/fuzz-$(1)
	@mkdir -p build/fuzz/corpus/$(1)
	build/fuzz/fuzz-$(1) -max_total_time=$$(FUZZ_SECONDS) -timeout=10 \
	    -artifact_prefix=build/fuzz/$(1)- build/fuzz/corpus/$(1) $(4)
endef

FUZZ_JSON       := $(call objects,tests/fuzz/round_trip.c) $(LIBSOLDER_JSON) $(LIBSOLDER)
FUZZ_JSON_FLAGS := -dict=tests/fuzz/json.dict -max_len=8192 -verbosity=0 -print_final_stats=1

$(eval $(call fuzzer,graph,$(RULE_LIBRARY) $(FUZZ_JSON),$$(JANSSON_LIBS) -lm,tests/cases $(FUZZ_JSON_FLAGS)))
$(eval $(call fuzzer,plan,$(call objects,tests/support/toy_dialect.c) $(FUZZ_JSON),$$(JANSSON_LIBS),\
    build/fuzz/plans $(FUZZ_JSON_FLAGS)))

# The plan reader starts from the plans of tests/cases.
fuzz-plan: $(patsubst tests/cases/%,build/fuzz/plans/%,$(wildcard tests/cases/*.json))

build/fuzz/plans/%: tests/cases/% | $(SOLDER)
	@mkdir -p $(@D)
	@$(SOLDER) plan $< --rules tests/cases/cases.solder --json >$@

$(eval $(call fuzzer,rules,$(LIBGEN) $(LIBGRAMMAR),-lm,\
    build/fuzz/rules -dict=tests/fuzz/rules.dict -max_len=2048 -verbosity=0 -print_final_stats=1))

# The rule compiler starts from the manual's examples, and from each rule after its file's patterns.
fuzz-rules: build/fuzz/rules

build/fuzz/rules: tests/fuzz/rule_seeds.sh $(RULE_FILES) tests/cases/cases.solder \
                  grammar/README.md rules/TABLE.md
	@rm -rf $@ && mkdir -p $@
	@$< $@ $(filter-out $<,$^)

FUZZ_LSP := $(foreach folder,lsp ops check,$(call objects_under,gen/tools/$(folder))) \
            $(call objects,gen/tools/plan/phrases.c) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER)
$(eval $(call fuzzer,lsp,$(FUZZ_LSP),$$(JANSSON_LIBS) -lm,build/fuzz/lsp build/fuzz/rules \
    -dict=tests/fuzz/rules.dict -max_len=2048 -verbosity=0 -print_final_stats=1))

# The language server starts from the same rules, and from one whole session.
fuzz-lsp: build/fuzz/rules build/fuzz/lsp/session

build/fuzz/lsp/session: tests/fuzz/lsp_seed.sh
	@mkdir -p $(@D)
	@$< >$@
