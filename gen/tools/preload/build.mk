# What `solder capture` and `solder run` load into a program. Nothing here links ggml, since the
# program brings its own.

PRELOAD        := $(MODULES)/libsolder-preload.so
CAPTURE_MODULE := $(MODULES)/solder-capture.so
RUN_MODULE     := $(MODULES)/solder-run.so

RUN_CUDA_MODULE  := $(MODULES)/solder-run-cuda.so
RUN_CUDA_SOURCES := $(wildcard gen/tools/run/plugin/cuda/*.c)
RUN_CUDA_OBJECTS := $(call objects,$(RUN_CUDA_SOURCES))

PRELOADED_SOURCES := $(filter-out gen/tools/exec/%,$(PLUGIN_SOURCES))
HOST_CHECK        := $(call objects,gen/tools/preload/plugin/host.c)

$(call objects,$(PRELOADED_SOURCES)): INCLUDES += -D_GNU_SOURCE $(GGML_CFLAGS)
$(PRELOADED_SOURCES:%=$(BUILD)/tidy/%.ok): TIDY_FLAGS += -D_GNU_SOURCE

# A sanitizer's runtime must come first in a process, which it cannot in one that was built without.
$(PRELOAD) $(call objects,gen/tools/preload/plugin/hooks.c): private SANITIZE :=
$(PRELOAD): $(call objects,gen/tools/preload/plugin/hooks.c)
	@mkdir -p $(@D)
	$(LINK) -shared -pthread -ldl

# The program may have a Solder of its own, whose symbols a module must not take.
$(CAPTURE_MODULE): $(call objects_under,gen/tools/capture/plugin) $(HOST_CHECK) $(RULE_LIBRARY) \
                   $(LIBSOLDER_GGML) $(LIBSOLDER_JSON) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic $(JANSSON_LIBS) -pthread -lm

# A user's compiled rules and kernels take the runtime from this one, so it holds it all.
$(RUN_MODULE): $(filter-out $(RUN_CUDA_OBJECTS),$(call objects_under,gen/tools/run/plugin)) \
               $(call objects,gen/tools/exec/cpu/library.c gen/tools/exec/plugin/values.c) \
               $(HOST_CHECK) $(GGML_DOTS) $(RULE_LIBRARY) $(LIBKERNELS) \
               $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -o $@ $(filter-out $(LIBSOLDER),$^) -shared \
	    -Wl,-Bsymbolic,--whole-archive $(LIBSOLDER) -Wl,--no-whole-archive -pthread -ldl -lm

# That loads this one when a graph first reaches a GPU. It holds the rule compiler.
$(RUN_CUDA_OBJECTS): INCLUDES += $(CUDA_CFLAGS) -fvisibility=hidden
$(RUN_CUDA_MODULE): $(RUN_CUDA_OBJECTS) $(call objects,gen/tools/run/plugin/gpu/chain.c) \
                    $(call objects,$(patsubst %,gen/tools/%.c,run/rule_paths system/home \
                        exec/upgrade exec/meaning exec/cpu/library)) \
                    $(CUDA_KERNEL_OBJECTS) $(CUDA_OBJECTS) $(SPECIALIZER) $(LIBSOLDER_GGML) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic,--exclude-libs,ALL $(SPECIALIZER_LIBS)

ifndef HAVE_CUDA
NOT_TIDIED += $(RUN_CUDA_SOURCES)
else ifdef HAVE_GGML
$(SOLDER): | $(RUN_CUDA_MODULE)
endif

ifdef HAVE_GGML
$(SOLDER): | $(PRELOAD) $(CAPTURE_MODULE) $(RUN_MODULE)
endif
