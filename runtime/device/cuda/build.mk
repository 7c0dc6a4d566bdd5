# libsolder-cuda, where there is a toolkit: the one that holds $(NVCC). Without one, HAVE_CUDA is
# empty and all that needs it is left out. A sanitized build also goes without, since the sanitizers
# cannot look into a GPU's code.

NVCC      ?= nvcc
CUDA_ROOT := $(patsubst %/bin/nvcc,%,$(realpath $(shell command -v $(NVCC))))
HAVE_CUDA := $(if $(VARIANT),,$(if $(wildcard $(CUDA_ROOT)/include/cublas_v2.h),yes))
NO_CUDA   := there is no CUDA toolkit with cuBLAS; put nvcc on PATH, or set NVCC

# Code for Hopper, and PTX from which the driver makes it for earlier and later GPUs.
CUDA_ARCH   ?= -gencode arch=compute_75,code=compute_75 -gencode 'arch=compute_90,code=[sm_90,compute_90]'
CUDA_CFLAGS := $(if $(HAVE_CUDA),-isystem $(CUDA_ROOT)/include)
CUDA_LIBS   := -L$(CUDA_ROOT)/lib64 -Wl,-rpath,$(CUDA_ROOT)/lib64 -lcublas -lcudart -lstdc++
CUDA_FLAGS  := -std=c++17 -ftz=true -prec-div=false -prec-sqrt=false
CUDA_COMPILE = $(NVCC) $(CUDA_FLAGS) $(CUDA_ARCH) -I. -Iruntime/include -MMD -MP \
               -Xcompiler -fPIC,-Wall,-Wextra $(if $(WERROR),-Werror all-warnings -Xcompiler -Werror)

LIBSOLDER_CUDA := $(BUILD)/libsolder-cuda.a
CUDA_OBJECTS   := $(call objects,$(wildcard runtime/device/cuda/*.c)) $(BUILD)/obj/runtime/device/cuda/convert.cu.o

$(LIBSOLDER_CUDA): $(CUDA_OBJECTS)
$(CUDA_OBJECTS): INCLUDES += $(CUDA_CFLAGS)
TIDY_FLAGS += $(CUDA_CFLAGS) -DCUDA_FLAGS='""'

$(BUILD)/obj/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(CUDA_COMPILE) -c $< -o $@

$(BUILD)/obj/%.cu.o: $(BUILD)/%.cu
	@mkdir -p $(@D)
	$(CUDA_COMPILE) -c $< -o $@

# The command compiles kernels when it needs them, for the GPU at hand.
$(BUILD)/obj/gen/tools/exec/cuda/kernels.o: INCLUDES += -DCUDA_FLAGS='"$(CUDA_FLAGS)"'
$(LIBTOOLS): $(call objects,runtime/device/cuda/table.c)
$(SOLDER): | $(patsubst runtime/%,$(BUILD)/%,$(wildcard runtime/include/solder/*.cuh runtime/include/solder/*/*.cuh))

$(BUILD)/include/%.cuh: runtime/include/%.cuh
	@mkdir -p $(@D)
	@cp $< $@

ifdef HAVE_CUDA
all: $(BUILD)/lib/libsolder-cuda.a
else
NOT_TIDIED += $(patsubst %,runtime/device/cuda/%.c,device launch product program record walk)
endif
