# `make test` runs these suites on Mesa's lavapipe, under the validation layer. `make test-vulkan`
# takes every rule and a whole model through whichever device Solder would choose.

LAVAPIPE := $(firstword $(wildcard /usr/share/vulkan/icd.d/lvp_icd.$(shell uname -m).json \
                                   /usr/share/vulkan/icd.d/lvp_icd.json))
VULKAN_LACKS := $(strip $(if $(HAVE_VULKAN),,libvulkan-dev) $(if $(LAVAPIPE),,mesa-vulkan-drivers) \
    $(if $(shell command -v glslangValidator),,glslang-tools) \
    $(if $(shell command -v spirv-val),,spirv-tools) \
    $(if $(wildcard /usr/share/vulkan/explicit_layer.d/*khronos_validation.json),,vulkan-validationlayers))

FORK := $(BUILD)/tests/vulkan/generated/fork

ifeq ($(VULKAN_LACKS),)
$(BUILD)/obj/tests/vulkan/%.o: INCLUDES += -DLAVAPIPE='"$(LAVAPIPE)"'
TIDY_FLAGS += -DLAVAPIPE='""'

$(FORK).c: tests/vulkan/host/fork.solder rules/ggml.solder $(BOOT)
	SOLDER_CACHE='$(abspath build)/tests/cache' $(BOOT) gen $< -I rules --prefix fork --target vulkan -o $(@D)
	@touch $@

$(FORK)_vulkan.c: $(FORK).c ;
$(call objects,$(wildcard tests/vulkan/host/*.c)): | $(FORK).c
LINT_NEEDS += $(FORK).c

$(eval $(call suite,vulkan/host,$(call objects,$(FORK).c $(FORK)_vulkan.c) $(LIBSOLDER_VULKAN) \
                                $(LIBSOLDER_JSON) $(LIBSOLDER) $(LIBGRAMMAR), \
                                -Xlinker --wrap=vkQueueSubmit $(VULKAN_LIBS) $$(JANSSON_LIBS) -lm))

# Nearly all of its time is the driver's, which no sanitizer looks into.
PLAIN_SUITES += vulkan-command
$(BUILD)/obj/tests/property/kernels/%.o: INCLUDES += -DLAVAPIPE='"$(LAVAPIPE)"'
$(eval $(call ggml_suite,vulkan/command,$(LIBGRAMMAR),))
GGML_SUITES := $(filter-out vulkan-command,$(GGML_SUITES))
test-vulkan-command: $(SOLDER)
else
NOT_TIDIED += $(wildcard tests/vulkan/*/*.c)
NO_VULKAN_TESTS := these packages are missing: $(VULKAN_LACKS); run make setup

# `make setup test` is about to install them. Remaking an included file makes make look again.
ifeq ($(AFTER_SETUP)$(MAKE_RESTARTS),setup)
include build/after-vulkan-setup.mk
build/after-vulkan-setup.mk: setup
	@mkdir -p $(@D)
	@touch $@
endif
endif

.PHONY: test-vulkan
test-vulkan: $(SOLDER)
	SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' tests/vulkan/check.sh $(SOLDER)
