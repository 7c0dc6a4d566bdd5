# The linters, over everything written by hand. Golden copies are generated, so they are left out.
# `make lint FILES="a.c b.h"` looks at those files alone.

FILES   ?= $(shell find grammar gen rules runtime tests -type f -not -path '*/golden/*')
SCRIPTS  = .ci/run .ci/setup .ci/setup-ggml .ci/layers $(wildcard .package/*.sh) \
           $(filter %.sh,$(FILES))
PYTHON   = $(filter %.py,$(FILES))
SOURCES  = $(filter %.c %.h %.cpp %.cu %.cuh,$(FILES))

# A folder adds the generated headers that its sources include, and any flags that they need.
LINT_NEEDS +=
TIDY_FLAGS += $(WARNINGS) $(INCLUDES) -DBUILD_DIR='"$(BUILD)"'

# The analyzer's default depth costs twenty times as much, which would not fit in CI.
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=10000

# A folder names in NOT_TIDIED any source whose headers only a benchmark installs.
TIDIED = $(filter-out $(NOT_TIDIED),$(filter %.c %.cpp,$(FILES)))

.PHONY: lint lint-layers lint-format lint-scripts lint-rules lint-python format
lint: lint-layers lint-format lint-scripts lint-rules $(if $(PYTHON),lint-python) \
      $(patsubst %,$(BUILD)/tidy/%.ok,$(TIDIED))

lint-format:
	@clang-format --dry-run --Werror $(SOURCES)

lint-scripts:
	shellcheck $(SCRIPTS)

lint-rules: $(SOLDER)
	$(SOLDER) fmt --check rules
	$(SOLDER) check rules

lint-layers:
	.ci/layers

RUFF = $(PYTHON_TOOLS)/bin/ruff --config line-length=100
lint-python: $(PYTHON_TOOLS)/ready
	$(RUFF) format --no-cache --quiet --diff $(PYTHON)
	$(RUFF) check --no-cache --quiet --select E,F,W,I,B,UP,ANN $(PYTHON)
	$(PYTHON_TOOLS)/bin/mypy --strict --no-error-summary --cache-dir build/mypy $(PYTHON)

format:
	@clang-format -i $(SOURCES)

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(FILES)) | $(LINT_NEEDS)
	@mkdir -p $(@D)
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(if $(filter %.c,$<),-std=c11,-std=c++17) $(TIDY_FLAGS) \
	    >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@
