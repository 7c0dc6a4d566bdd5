# make setup demo    turn the rule library into C, plan a real model with it, verify the plan
# make setup test    run every suite, and most again under the sanitizers
# make install       into PREFIX (/usr/local); see .package/README.md
# make bench         run every benchmark that this machine can
# make lint          clang-format, clang-tidy and the other linters; `make format` mends the first
#
# Each folder's build.mk says what is built from it.

# A variant (asan, tsan, fuzz) is the same build with other flags, in a folder of its own.
VARIANT ?=
BUILD   ?= build$(if $(VARIANT),/$(VARIANT))
MODULES  = $(BUILD)/lib/solder

CFLAGS   ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
            -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
INCLUDES  = -D_XOPEN_SOURCE=700 -I. -Iruntime/include -I$(BUILD)

SANITIZE_asan := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZE_tsan := -O1 -g1 -fsanitize=thread
SANITIZE       = $(SANITIZE_$(VARIANT))

COMPILE = $(CC) -std=c11 -fPIC -fno-semantic-interposition $(WARNINGS) $(INCLUDES) $(CPPFLAGS) \
          $(CFLAGS) $(SANITIZE) -MMD -MP
LINK    = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

# $(call objects,SOURCES): where their objects go, be the sources written or generated.
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1:$(BUILD)/%=%))

# Asked for only when needed, since `make setup` may be about to install them.
JANSSON_LIBS = $(shell pkg-config --libs jansson)
CHECK_LIBS   = $(shell pkg-config --libs check)

.PHONY: all setup clean
.DELETE_ON_ERROR:
.SUFFIXES:

all:

# `make -j setup test` must not start compiling before the packages are there.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

# When make has started over, as runtime/host/ggml/ggml.mk can make it, this has just been done.
setup:
	@[ -n "$(MAKE_RESTARTS)" ] || { .ci/setup && .ci/setup-ggml; }

clean:
	rm -rf build

$(BUILD)/obj/%.o: %.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/obj/%.o: $(BUILD)/%.c | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# Deleting a source makes nothing newer, so archives also depend on a list of them all.
C_FILES := $(sort $(shell find grammar gen rules runtime tests -name '*.c'))
ifneq ($(C_FILES),$(strip $(file <$(BUILD)/c-files)))
.PHONY: $(BUILD)/c-files
endif
$(BUILD)/c-files:
	@mkdir -p $(@D)
	@echo $(C_FILES) >$@

$(BUILD)/%.a: $(BUILD)/c-files
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) rcs $@ $(filter %.o,$^)

include runtime/host/ggml/ggml.mk
include $(wildcard runtime/build.mk grammar/build.mk gen/build.mk rules/build.mk)
include rules/kernels/build.mk runtime/device/cuda/build.mk runtime/device/vulkan/build.mk
include runtime/host/ggml/build.mk
include gen/tools/compile/plugin/cuda/build.mk gen/tools/compile/plugin/vulkan/build.mk
include gen/tools/exec/build.mk gen/tools/preload/build.mk
include .package/build.mk tests/build.mk .ci/lint.mk

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
