# The module that `solder exec` and `solder test` load, so that the command itself needs no ggml.
# It links none either: the command chooses one, and loads that first.

EXEC_MODULE  := $(MODULES)/solder-exec.so
EXEC_SHARED  := $(call objects,$(wildcard gen/tools/exec/plugin/*.c))
EXEC_OBJECTS := $(EXEC_SHARED) $(call objects_under,gen/tools/exec/plugin/cpu)

$(BUILD)/obj/gen/tools/exec/plugin/%.o: INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden
$(EXEC_OBJECTS): | $(BUILD)/rules/fusion.h

$(EXEC_MODULE): $(EXEC_OBJECTS) $(GGML_DOTS) $(LIBKERNELS) $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL -pthread -lm

ifdef HAVE_GGML
$(SOLDER): | $(EXEC_MODULE) $(BUILD)/other-ggmls-linked
endif

# What the modules for GPUs share.
EXEC_ON_GPU := $(EXEC_SHARED) $(call objects_under,gen/tools/exec/plugin/gpu)

# The same for `--device cuda`. The kernels that the command compiles find libsolder-cuda in it.
GPU_MODULE  := $(MODULES)/solder-exec-cuda.so
GPU_OBJECTS := $(call objects_under,gen/tools/exec/plugin/cuda)

$(GPU_OBJECTS): INCLUDES += $(CUDA_CFLAGS)

$(GPU_MODULE): $(EXEC_ON_GPU) $(GPU_OBJECTS) $(CUDA_KERNEL_OBJECTS) $(CUDA_OBJECTS) $(SPECIALIZER) \
               $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $(SPECIALIZER_LIBS)

ifndef HAVE_CUDA
NOT_TIDIED += gen/tools/exec/plugin/cuda/module.c
else ifdef HAVE_GGML
$(SOLDER): | $(GPU_MODULE)
endif

VULKAN_MODULE := $(MODULES)/solder-exec-vulkan.so

$(VULKAN_MODULE): $(EXEC_ON_GPU) $(call objects_under,gen/tools/exec/plugin/vulkan) $(SHADER_COMPILER) \
                  $(LIBSOLDER_VULKAN) $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $(VULKAN_LIBS) -pthread -lm

ifndef HAVE_VULKAN
NOT_TIDIED += gen/tools/exec/plugin/vulkan/module.c
else ifdef HAVE_GGML
$(SOLDER): | $(VULKAN_MODULE)
endif
