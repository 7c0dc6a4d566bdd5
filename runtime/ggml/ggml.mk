# Where ggml is: what `make setup` installs, or the copy that GGML_PREFIX names. Without one,
# HAVE_GGML is empty and all that needs it is left out.

GGML_PREFIX ?= build/ggml
GGML_ROOT   := $(abspath $(GGML_PREFIX))
HAVE_GGML   := $(if $(wildcard $(GGML_PREFIX)/include/ggml-cpu.h),yes)
NO_GGML     := there is no ggml in $(GGML_PREFIX); run make setup, or set GGML_PREFIX

GGML_CFLAGS := -isystem $(GGML_PREFIX)/include
GGML_LINK   := -L$(GGML_PREFIX)/lib -lggml-cpu -lggml-base -lm
GGML_LIBS   := $(GGML_LINK) '-Wl,-rpath,$(GGML_ROOT)/lib'

# The build's virtual environment, for the linters and llama-cpp-python. With that package, its
# site-packages is a prefix of a second ggml.
PYTHON_TOOLS := build/python
PYTHON_GGML   = $(patsubst %/include/ggml-cpu.h,%,$(firstword \
                    $(wildcard $(PYTHON_TOOLS)/lib/python*/site-packages/include/ggml-cpu.h)))

# The command finds a ggml by a link beside its modules: `ggml` for the one that they were built
# with, and `ggml-NAME` for each other that the build has installed.
# $(call link_other_ggml,NAME,PREFIX)
link_other_ggml = rm -f $(MODULES)/ggml-$(1); \
    [ ! -e '$(2)/include/ggml-cpu.h' ] || [ '$(2)' -ef '$(GGML_ROOT)' ] || \
    ln -s '$(abspath $(2))' $(MODULES)/ggml-$(1)
$(BUILD)/other-ggmls-linked: $(BUILD)/ggml-linked $(wildcard $(PYTHON_TOOLS)/has-llama-cpp \
                                                             build/ggml/conda-meta/history)
	@$(call link_other_ggml,conda,build/ggml)
	@$(call link_other_ggml,python,$(or $(PYTHON_GGML),none))
	@touch $@

# When that link must change, what was compiled for the other ggml is compiled again.
GGML_USERS := runtime/ggml/% runtime/preload/% rules/kernels/%
ifdef HAVE_GGML
$(call objects,$(filter $(GGML_USERS) $(addprefix tests/,$(GGML_USERS) llama/%),$(C_FILES))): \
    $(BUILD)/ggml-linked
endif
ifneq ($(realpath $(MODULES)/ggml),$(realpath $(GGML_PREFIX)))
.PHONY: $(BUILD)/ggml-linked
endif
$(BUILD)/ggml-linked:
	@mkdir -p $(MODULES)
	@ln -sfn '$(GGML_ROOT)' $(MODULES)/ggml
	@touch $@

TIDY_FLAGS += $(GGML_CFLAGS)

# `make setup test` may be about to install ggml. Remaking an included file makes make start
# over, and look again.
ifeq ($(AFTER_SETUP)$(HAVE_GGML)$(MAKE_RESTARTS)$(GGML_PREFIX),setupbuild/ggml)
include build/after-setup.mk
build/after-setup.mk: setup
	@mkdir -p $(@D)
	@touch $@
endif
