# The library's hand-written CUDA kernels, run on the CPU against ggml. It needs no toolkit. The
# emulator checks memory itself, and its fibers would confuse a sanitizer.

EMULATOR         := $(BUILD)/tests/rules/cuda/emulator.so
EMULATED_KERNELS := $(CUDA_KERNEL_SOURCES:%=$(BUILD)/obj/emulated/%.o)
EMULATOR_OBJECTS := $(patsubst %,$(BUILD)/obj/%.o,$(wildcard tests/rules/cuda/emulator/*.cpp))
EMULATOR_COMPILE  = $(CXX) -std=c++17 -O1 -g1 -fPIC -fvisibility=hidden -fno-exceptions -Wall -Wextra \
                    -Wno-unknown-pragmas $(if $(WERROR),-Werror) $(INCLUDES) -MMD -MP -c -o $@

$(BUILD)/obj/emulated/%.cu.o: %.cu | $(BUILD)/rules/fusion.h
	@mkdir -p $(@D)
	$(EMULATOR_COMPILE) -fsanitize=thread -include tests/rules/cuda/emulator/device.h -x c++ $<

$(EMULATOR_OBJECTS): $(BUILD)/obj/%.o: %
	@mkdir -p $(@D)
	$(EMULATOR_COMPILE) $<

$(EMULATOR): $(EMULATED_KERNELS) $(EMULATOR_OBJECTS)
	@mkdir -p $(@D)
	$(CXX) -shared -o $@ $^

PLAIN_SUITES += rules-cuda
$(eval $(call ggml_suite,rules/cuda,$(LIBGRAMMAR),))
test-rules-cuda: $(SOLDER) $(EMULATOR)
