# The providers that compile shaders, for a plug-in or a benchmark to link. They hold the kernel
# compiler, and need libsolder-vulkan, libsolder and $(VULKAN_LIBS).

SHADER_COMPILER_SOURCES := $(wildcard gen/tools/compile/plugin/vulkan/*.c)
SHADER_COMPILER         := $(call objects,$(SHADER_COMPILER_SOURCES) \
                               $(patsubst %,gen/tools/%.c,compile/spirv compile/cache system/files system/process)) \
                           $(LIBGEN) $(LIBGRAMMAR)

ifndef HAVE_VULKAN
NOT_TIDIED += $(SHADER_COMPILER_SOURCES)
endif
