# Where ggml is: what `make setup` installs, or the copy that GGML_PREFIX names. Without one,
# HAVE_GGML is empty and all that needs it is left out.

GGML_PREFIX ?= build/ggml
GGML_ROOT   := $(abspath $(GGML_PREFIX))
HAVE_GGML   := $(if $(wildcard $(GGML_ROOT)/include/ggml-cpu.h),yes)
NO_GGML     := there is no ggml in $(GGML_PREFIX); run make setup, or set GGML_PREFIX

GGML_CFLAGS := -isystem $(GGML_ROOT)/include
GGML_LIBS   := -L$(GGML_ROOT)/lib -Wl,-rpath,$(GGML_ROOT)/lib -lggml-cpu -lggml-base -lm

TIDY_FLAGS += $(GGML_CFLAGS)

# `make setup test` may be about to install ggml. Remaking an included file makes make start
# over, and look again.
ifeq ($(AFTER_SETUP)$(HAVE_GGML)$(MAKE_RESTARTS)$(GGML_PREFIX),setupbuild/ggml)
include build/after-setup.mk
build/after-setup.mk: setup
	@mkdir -p $(@D)
	@touch $@
endif
