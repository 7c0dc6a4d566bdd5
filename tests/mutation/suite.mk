# Mutants are tried once, not under each sanitizer.
MUTATION_TESTS := $(patsubst tests/mutation/%.txt,test-mutation-%,$(wildcard tests/mutation/*.txt))
MUTANT_LIBRARIES = $(TEST_SUPPORT) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER_JSON) $(LIBSOLDER) \
                   $(JANSSON_LIBS) $(CHECK_LIBS) -lm

.PHONY: test-mutation $(MUTATION_TESTS)
test: test-mutation

# Each place where the verifier reports a fault must have a mutant.
test-mutation: $(MUTATION_TESTS)
	@reports=$$(cat $(filter-out %/report.c,$(wildcard runtime/verify/*.c)) | grep -c solder_report); \
	test $$reports = $$(grep -c solder_report tests/mutation/verifier.txt) || \
	    { echo "tests/mutation/verifier.txt must list all $$reports reports" >&2; exit 1; }

$(MUTATION_TESTS): test-mutation-%: test-runtime-plan test-runtime-verify test-gen-match-language test-gen-match-ir test-gen-target
	@BUILD='$(BUILD)' COMPILE='$(COMPILE)' LINKER='$(CC) $(SANITIZE) $(LDFLAGS) -s' \
	    BOOT_OBJECTS='$(BOOT_OBJECTS)' LIBRARIES='$(MUTANT_LIBRARIES)' \
	    tests/mutation/run.sh tests/mutation/$*.txt

# Takes some minutes, so `make test` leaves it out. MUTANTS are for each target of kernels.py.
.PHONY: mutate-kernels
mutate-kernels: $(SOLDER)
	GGML_CFLAGS='$(GGML_CFLAGS)' SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' \
	    python3 tests/mutation/kernels.py $(SOLDER) $(BUILD)/tests/mutation/kernels \
	    $(or $(MUTANTS),15) $(or $(SEED),1) $(TARGETS)
