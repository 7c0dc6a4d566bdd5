# The provider that specializes CUDA kernels, for a plug-in or a benchmark to link. It holds the
# kernel compiler, and needs libsolder-cuda, libsolder and $(SPECIALIZER_LIBS).

SPECIALIZER_SOURCES := $(wildcard gen/tools/compile/plugin/cuda/*.c)
SPECIALIZER         := $(call objects,$(SPECIALIZER_SOURCES) $(BUILD)/gen/cuda_headers.c \
                                      gen/tools/compile/cache.c gen/tools/system/files.c) \
                       $(LIBGEN) $(LIBGRAMMAR)
SPECIALIZER_LIBS    := $(CUDA_LIBS) -lnvrtc -pthread -lm

$(call objects,$(SPECIALIZER_SOURCES)): INCLUDES += $(CUDA_CFLAGS)

$(BUILD)/gen/cuda_headers.c: $(addprefix runtime/include/solder/generated/,cuda_device.cuh arguments.h)
	@mkdir -p $(@D)
	{ $(call text_as_c,CUDA_DEVICE_HEADER,$<); $(call text_as_c,ARGUMENTS_HEADER,$(word 2,$^)); } >$@

ifndef HAVE_CUDA
NOT_TIDIED += $(SPECIALIZER_SOURCES)
endif
