# The library's CPU kernels, hand-written and generated. Link $(GGML_LIBS) after them.

LIBKERNELS     := $(BUILD)/libkernels.a
KERNEL_OBJECTS := $(call objects,$(wildcard rules/kernels/*.c) $(BUILD)/rules/fusion_kernels.c)

$(LIBKERNELS): $(KERNEL_OBJECTS)
$(KERNEL_OBJECTS): INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden
$(KERNEL_OBJECTS): | $(BUILD)/rules/fusion.h
LINT_NEEDS += $(BUILD)/rules/fusion.h
