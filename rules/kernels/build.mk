# The library's CPU kernels, hand-written and generated. Link $(GGML_LIBS) after them.

LIBKERNELS     := $(BUILD)/libkernels.a
KERNEL_OBJECTS := $(call objects,$(wildcard rules/kernels/*.c) $(BUILD)/rules/fusion_kernels.c)
GGML_DOTS      := $(call objects,rules/kernels/dots.c)

# The matchers' file has the op table, and so the names by which types are found in ggml.
$(LIBKERNELS): $(KERNEL_OBJECTS) $(call objects,$(BUILD)/rules/fusion.c)
$(KERNEL_OBJECTS): INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden -DSOLDER_FIND_DOT=solder_ggml_find_dot
$(KERNEL_OBJECTS): | $(BUILD)/rules/fusion.h
LINT_NEEDS += $(BUILD)/rules/fusion.h

# Its hand-written CUDA kernels. Link libsolder-cuda and $(CUDA_LIBS) after them.
CUDA_KERNEL_SOURCES := $(wildcard rules/kernels/cuda/*.cu)
CUDA_KERNEL_OBJECTS := $(CUDA_KERNEL_SOURCES:%=$(BUILD)/obj/%.o)

$(CUDA_KERNEL_OBJECTS): CUDA_COMPILE += -I$(BUILD)
$(CUDA_KERNEL_OBJECTS): | $(BUILD)/rules/fusion.h
