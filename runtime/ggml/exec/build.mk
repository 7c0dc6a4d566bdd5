# The module that `solder exec` and `solder test` load, so that the command itself needs no ggml.
# It links none either: the command chooses one, and loads that first.

EXEC_MODULE  := $(MODULES)/solder-exec.so
EXEC_OBJECTS := $(call objects,$(wildcard runtime/ggml/exec/*.c))

$(BUILD)/obj/runtime/ggml/exec/%.o: INCLUDES += $(GGML_CFLAGS) -fvisibility=hidden
$(EXEC_OBJECTS): | $(BUILD)/rules/fusion.h

$(EXEC_MODULE): $(EXEC_OBJECTS) $(LIBKERNELS) $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL -pthread -lm

ifdef HAVE_GGML
$(SOLDER): | $(EXEC_MODULE) $(BUILD)/other-ggmls-linked
endif

# The same for `--device cuda`. The kernels that the command compiles find libsolder-cuda in it.
GPU_MODULE  := $(MODULES)/solder-exec-cuda.so
GPU_OBJECTS := $(call objects,$(wildcard runtime/ggml/exec/cuda/*.c))

$(GPU_OBJECTS): INCLUDES += $(CUDA_CFLAGS)

$(GPU_MODULE): $(filter-out %/module.o %/cpu.o,$(EXEC_OBJECTS)) $(GPU_OBJECTS) $(CUDA_OBJECTS) \
               $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $(CUDA_LIBS) -pthread -lm

ifndef HAVE_CUDA
NOT_TIDIED += runtime/ggml/exec/cuda/mirror.c
else ifdef HAVE_GGML
$(SOLDER): | $(GPU_MODULE)
endif
