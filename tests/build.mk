# Each folder of tests is one Check program, which its suite.mk declares:
#
#     $(eval $(call suite,FOLDER,OBJECTS AND ARCHIVES,LIBRARIES))
#
# `make test-runtime-plan` runs tests/runtime/plan alone, and VARIANT=asan does so sanitized. A
# suite that adds its name to THREADED_SUITES also runs under ThreadSanitizer, and one in
# PLAIN_SUITES is not repeated under a sanitizer. One that needs ggml calls ggml_suite instead,
# which adds its flags, or skips the suite where there is none.
# `make ggml-suites TEST_GGML=PREFIX` runs those in GGML_SUITES on another ggml.

SUITES          :=
THREADED_SUITES :=
PLAIN_SUITES    :=
GGML_SUITES     :=
SKIPPED_SUITES  :=
TEST_SUPPORT    := $(BUILD)/tests/libsupport.a

$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c))
$(BUILD)/obj/tests/%.o: INCLUDES += -DBUILD_DIR='"$(BUILD)"'

export LSAN_OPTIONS := suppressions="$(CURDIR)/tests/support/known_leaks.txt":print_suppressions=0

define suite
SUITES += $(subst /,-,$(1))
$(BUILD)/tests/$(1)/run: $(call objects,$(wildcard tests/$(1)/*.c)) $(TEST_SUPPORT) $(2)
	@mkdir -p $$(@D)
	$$(LINK) $(3) $$(CHECK_LIBS)
.PHONY: test-$(subst /,-,$(1))
test-$(subst /,-,$(1)): $(BUILD)/tests/$(1)/run $(if $(HAVE_GGML),$(BUILD)/test-ggml-linked)
	$$<
endef

define ggml_suite
ifdef HAVE_GGML
GGML_SUITES += $(subst /,-,$(1))
$(BUILD)/obj/tests/$(1)/%.o: INCLUDES += $$(GGML_CFLAGS)
$(call objects,$(wildcard tests/$(1)/*.c)): $(BUILD)/test-ggml-linked
$(call suite,$(1),$(2),$(3) $(GGML_LIBS))
else
SKIPPED_SUITES += $(subst /,-,$(1))
.PHONY: test-$(subst /,-,$(1))
test-$(subst /,-,$(1)):
	$$(error $(NO_GGML))
endif
endef

include $(sort $(shell find tests -name suite.mk))

.PHONY: test suites threaded-suites ggml-suites test-python-ggml
suites: $(addprefix test-,$(filter-out $(if $(VARIANT),$(PLAIN_SUITES)),$(SUITES)))
threaded-suites: $(THREADED_SUITES:%=test-%)
ggml-suites: $(addprefix test-,$(sort $(GGML_SUITES)))

# The same build of Solder, on the ggml 1.0 of llama-cpp-python.
test-python-ggml: python-ggml
	$(MAKE) ggml-suites TEST_GGML="$$(echo $(PYTHON_TOOLS)/lib/python*/site-packages)"

test: suites
	$(MAKE) VARIANT=asan suites
	$(MAKE) VARIANT=tsan threaded-suites
ifneq ($(SKIPPED_SUITES),)
	@echo "skipped $(strip $(SKIPPED_SUITES)):" \
	    "$(if $(HAVE_GGML),$(GGML_PREFIX) lacks the parts of llama.cpp that they run,$(NO_GGML))" >&2
	@test -z "$(NO_SKIPS)"
endif
ifdef NO_VULKAN_TESTS
	@echo "skipped vulkan-host vulkan-command: $(NO_VULKAN_TESTS)" >&2
	@test -z "$(NO_SKIPS)"
endif

# Each tests/bench/NAME/bench.mk defines bench-NAME and adds it to BENCHES.
BENCHES :=
include $(sort $(wildcard tests/bench/*/bench.mk))

.PHONY: bench
bench: | $(AFTER_SETUP)
	@for bench in $(BENCHES); do $(MAKE) --no-print-directory $$bench || exit; done

include tests/fuzz/build.mk
