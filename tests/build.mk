# Each folder of tests is one Check program, which its suite.mk declares:
#
#     $(eval $(call suite,FOLDER,OBJECTS AND ARCHIVES,LIBRARIES))
#
# `make test-runtime-plan` runs tests/runtime/plan alone, and VARIANT=asan does so sanitized. A
# suite that adds its name to THREADED_SUITES also runs under ThreadSanitizer.

SUITES          :=
THREADED_SUITES :=
TEST_SUPPORT    := $(BUILD)/tests/libsupport.a

$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c))
$(BUILD)/obj/tests/%.o: INCLUDES += -DBUILD_DIR='"$(BUILD)"'

define suite
SUITES += $(subst /,-,$(1))
$(BUILD)/tests/$(1)/run: $(call objects,$(wildcard tests/$(1)/*.c)) $(TEST_SUPPORT) $(2)
	@mkdir -p $$(@D)
	$$(LINK) $(3) $$(CHECK_LIBS)
.PHONY: test-$(subst /,-,$(1))
test-$(subst /,-,$(1)): $(BUILD)/tests/$(1)/run
	$$<
endef

include $(sort $(shell find tests -name suite.mk))

.PHONY: test suites threaded-suites
suites: $(SUITES:%=test-%)
threaded-suites: $(THREADED_SUITES:%=test-%)

test: suites
	$(MAKE) VARIANT=asan suites
	$(MAKE) VARIANT=tsan threaded-suites

# Each tests/bench/NAME/bench.mk defines bench-NAME and adds it to BENCHES.
BENCHES :=
include $(wildcard tests/bench/*/bench.mk)

.PHONY: bench
bench: | $(AFTER_SETUP)
	@for bench in $(BENCHES); do $(MAKE) --no-print-directory $$bench || exit; done
