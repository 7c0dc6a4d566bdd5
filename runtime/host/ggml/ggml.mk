# Where ggml is: what `make setup` installs, or the copy that GGML_PREFIX names. Without one,
# HAVE_GGML is empty and all that needs it is left out.

GGML_PREFIX ?= build/ggml
GGML_ROOT   := $(abspath $(GGML_PREFIX))
HAVE_GGML   := $(if $(wildcard $(GGML_PREFIX)/include/ggml-cpu.h),yes)
NO_GGML     := there is no ggml in $(GGML_PREFIX); run make setup, or set GGML_PREFIX

# Only tests and benchmarks link ggml. TEST_GGML gives them another than Solder is built with, as a
# user's program may have.
TEST_GGML      ?= $(GGML_PREFIX)
TEST_GGML_ROOT := $(abspath $(TEST_GGML))
IS_FOR_TESTS    = $(filter $(BUILD)/obj/tests/% $(BUILD)/tests/% $(BUILD)/examples/% bench-%,$@)

GGML_CFLAGS = -isystem $(if $(IS_FOR_TESTS),$(TEST_GGML),$(GGML_PREFIX))/include
GGML_LIBS  := -L$(TEST_GGML)/lib -lggml-cpu -lggml-base -lm '-Wl,-rpath,$(TEST_GGML_ROOT)/lib'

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

# When a link must change, what was compiled for the ggml before is compiled again.
# $(call ggml_link,STAMP,LINK,PREFIX,SOURCES)
define ggml_link
ifdef HAVE_GGML
$(call objects,$(filter $(4),$(C_FILES))): $(1)
endif
ifneq ($(realpath $(2)),$(realpath $(3)))
.PHONY: $(1)
endif
$(1):
	@mkdir -p $(dir $(2))
	@ln -sfn '$(abspath $(3))' $(2)
	@touch $$@
endef

GGML_USERS := runtime/host/ggml/% rules/kernels/% \
              $(addprefix gen/tools/,exec/plugin/% preload/% capture/% run/%)
$(eval $(call ggml_link,$(BUILD)/ggml-linked,$(MODULES)/ggml,$(GGML_PREFIX),$(GGML_USERS)))
$(eval $(call ggml_link,$(BUILD)/test-ggml-linked,$(BUILD)/tests/ggml,$(TEST_GGML), \
    $(addprefix tests/,$(GGML_USERS) llama/% bench/cache/% bench/decode/% bench/host/% \
        bench/kernels/%)))

TIDY_FLAGS += $(GGML_CFLAGS)

# `make setup test` may be about to install ggml. Remaking an included file makes make start
# over, and look again.
ifeq ($(AFTER_SETUP)$(HAVE_GGML)$(MAKE_RESTARTS)$(GGML_PREFIX),setupbuild/ggml)
include build/after-setup.mk
build/after-setup.mk: setup
	@mkdir -p $(@D)
	@touch $@
endif
