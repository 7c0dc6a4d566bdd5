# Programs that use ggml and llama.cpp as anyone would, for the tests of capture and run; and
# `make test-llama`, which downloads a real model.

LLAMA_TOOLS  := $(BUILD)/tests/llama
RANDOM_MODEL := $(LLAMA_TOOLS)/random_model
LOGITS       := $(LLAMA_TOOLS)/logits

$(BUILD)/obj/tests/llama/%.o: INCLUDES += $(GGML_CFLAGS)
$(RANDOM_MODEL): $(call objects,tests/llama/random_model.c)
	@mkdir -p $(@D)
	$(LINK) $(GGML_LIBS)
$(LOGITS): $(call objects,tests/llama/logits.c)
	@mkdir -p $(@D)
	$(LINK) $(GGML_LIBS) -lllama -pthread
$(call objects,tests/llama/second_backend.c): INCLUDES += -D_GNU_SOURCE
$(BUILD)/tidy/tests/llama/second_backend.%: TIDY_FLAGS += -D_GNU_SOURCE
$(LOGITS)_on_two: $(call objects,tests/llama/logits.c tests/llama/second_backend.c)
	@mkdir -p $(@D)
	$(LINK) -rdynamic $(GGML_LIBS) -lllama -pthread -ldl

SERVER_TEST = SOLDER_CACHE='$(abspath $(BUILD))/tests/cache' python3 tests/llama/server.py $(SOLDER) $(RANDOM_MODEL)
PLAIN_SUITES += llama-server
.PHONY: test-llama-server
ifneq ($(wildcard $(GGML_PREFIX)/bin/llama-server),)
SUITES += llama-server
test-llama-server: $(SOLDER) $(RANDOM_MODEL) $(BUILD)/test-ggml-linked
	$(SERVER_TEST) $(GGML_PREFIX)/bin/llama-server
else
SKIPPED_SUITES += llama-server
endif

# build/models/NAME.TYPE.gguf has random weights.
build/models/%.gguf: | $(RANDOM_MODEL)
	@mkdir -p $(@D)
	$(RANDOM_MODEL) $(basename $*) $(subst .,,$(suffix $*)) $@

$(PYTHON_TOOLS)/ready: tests/llama/requirements.txt | $(AFTER_SETUP)
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@

# It takes minutes to compile, so `make setup` leaves it out. Its multimodal library is not needed.
# pip's cache knows nothing of CMAKE_ARGS or the CPU: it would hand over a wheel that was built
# otherwise, and hand this one to the user's other environments.
.PHONY: python-ggml
python-ggml: $(PYTHON_TOOLS)/has-llama-cpp
$(PYTHON_TOOLS)/has-llama-cpp: | $(PYTHON_TOOLS)/ready
	CMAKE_ARGS='-DLLAVA_BUILD=OFF "-DCMAKE_PROJECT_llama_cpp_INCLUDE=$(CURDIR)/tests/llama/package_build.cmake"' \
	    $(@D)/bin/pip install --quiet --no-cache-dir --no-binary llama-cpp-python llama-cpp-python==0.3.38
	@touch $@

build/smollm2-135m.gguf: tests/llama/convert.py $(PYTHON_TOOLS)/ready
	$(PYTHON_TOOLS)/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $@

.PHONY: test-llama
ifdef HAVE_GGML
test-llama: $(SOLDER) build/smollm2-135m.gguf
	tests/llama/real_model.sh $(SOLDER) $(GGML_PREFIX)/bin build/smollm2-135m.gguf
else
test-llama:
	$(error $(NO_GGML))
endif
