# Each folder of tests is one Check program, which its suite.mk declares:
#
#     $(eval $(call suite,FOLDER,OBJECTS AND ARCHIVES,LIBRARIES))
#
# `make test-runtime-plan` runs tests/runtime/plan alone, and VARIANT=asan does so sanitized. A
# suite that adds its name to THREADED_SUITES also runs under ThreadSanitizer. One that needs
# ggml calls ggml_suite instead, which adds its flags, or skips the suite where there is none.

SUITES          :=
THREADED_SUITES :=
SKIPPED_SUITES  :=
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

define ggml_suite
ifdef HAVE_GGML
$(BUILD)/obj/tests/$(1)/%.o: INCLUDES += $(GGML_CFLAGS)
$(call suite,$(1),$(2),$(3) $(GGML_LIBS))
else
SKIPPED_SUITES += $(subst /,-,$(1))
.PHONY: test-$(subst /,-,$(1))
test-$(subst /,-,$(1)):
	$$(error $(NO_GGML))
endif
endef

include $(sort $(shell find tests -name suite.mk))

.PHONY: test suites threaded-suites
suites: $(SUITES:%=test-%)
threaded-suites: $(THREADED_SUITES:%=test-%)

test: suites
	$(MAKE) VARIANT=asan suites
	$(MAKE) VARIANT=tsan threaded-suites
ifneq ($(SKIPPED_SUITES),)
	@echo "skipped $(strip $(SKIPPED_SUITES)): $(NO_GGML)" >&2
	@test -z "$(NO_SKIPS)"
endif

# Each tests/bench/NAME/bench.mk defines bench-NAME and adds it to BENCHES.
BENCHES :=
include $(sort $(wildcard tests/bench/*/bench.mk))

.PHONY: bench
bench: | $(AFTER_SETUP)
	@for bench in $(BENCHES); do $(MAKE) --no-print-directory $$bench || exit; done

include tests/fuzz/build.mk
