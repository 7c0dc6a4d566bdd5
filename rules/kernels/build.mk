# The library's hand-written CPU kernels. Link $(GGML_LIBS) after them.

LIBKERNELS     := $(BUILD)/libkernels.a
KERNEL_OBJECTS := $(call objects,$(wildcard rules/kernels/*.c))

$(LIBKERNELS): $(KERNEL_OBJECTS)
$(KERNEL_OBJECTS): INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden
$(KERNEL_OBJECTS): | $(BUILD)/rules/fusion.h
LINT_NEEDS += $(BUILD)/rules/fusion.h
