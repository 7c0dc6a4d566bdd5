# The scheduler beside oneTBB, Taskflow and OpenMP. Taskflow comes from conda-forge on first use.

SCHED_BENCH     := $(BUILD)/tests/bench/sched
TASKFLOW        := build/taskflow
TASKFLOW_HEADER := $(TASKFLOW)/include/taskflow/taskflow.hpp
CONDA            = $(shell command -v micromamba || command -v mamba || command -v conda)
SCHED_PLANS     := $(patsubst %,$(SCHED_BENCH)/%.decode.plan.json,qwen3-0.6b qwen3.5-0.8b gpt-oss-20b)

$(TASKFLOW_HEADER):
	$(or $(CONDA),$(error Taskflow needs micromamba or mamba or conda)) \
	    create --yes --quiet --prefix $(abspath $(TASKFLOW)) --override-channels \
	    --channel conda-forge taskflow=4.0

$(SCHED_BENCH)/%.o: tests/bench/sched/%.cpp $(wildcard tests/bench/sched/*.h) | $(TASKFLOW_HEADER)
	@mkdir -p $(@D)
	$(CXX) -std=c++20 -O2 -DNDEBUG -Wall -Wextra -I. -isystem $(TASKFLOW)/include -c $< -o $@

$(call objects,tests/bench/sched/openmp.c): private CFLAGS += -fopenmp

$(SCHED_BENCH)/run: $(call objects,$(wildcard tests/bench/sched/*.c)) $(SCHED_BENCH)/tbb.o \
                    $(SCHED_BENCH)/taskflow.o $(LIBSOLDER)
	$(LINK) -fopenmp -pthread -ltbb -lstdc++ -lm $(JANSSON_LIBS)

$(SCHED_BENCH)/%.plan.json: tests/graphs/%.json $(BUILD)/solder
	@mkdir -p $(@D)
	$(BUILD)/solder plan --arena --json $< >$@

NOT_TIDIED += $(if $(wildcard $(TASKFLOW_HEADER)),,tests/bench/sched/taskflow.cpp)
$(BUILD)/tidy/tests/bench/sched/taskflow.cpp.ok: TIDY_FLAGS += -std=c++20 -isystem $(TASKFLOW)/include
$(BUILD)/tidy/tests/bench/sched/openmp.c.ok: TIDY_FLAGS += -fopenmp

BENCHES += $(if $(CONDA)$(wildcard $(TASKFLOW_HEADER)),bench-sched)
.PHONY: bench-sched
bench-sched: $(SCHED_BENCH)/run $(SCHED_PLANS)
	$^
