# Programs from the files of release 0.1, linked with today's shared libraries. Each is built in
# three ways, in a folder for each: see README.md.

RELEASED := $(COMPAT)/0.1
WAYS     := old-headers new-headers regenerated

$(RELEASED)/unpacked: tests/compat/0.1.tar.gz
	@rm -rf $(@D) && mkdir -p $(@D)
	tar --extract --touch --file=$< --directory=$(@D)
	@touch $@

$(COMPAT)/regenerated/stamp: $(RELEASED)/unpacked $(SOLDER)
	$(SOLDER) gen $(RELEASED)/host/toy.solder --prefix toy -o $(@D)/c/host
	$(SOLDER) gen $(RELEASED)/own_ir/calc.solder --prefix calc -o $(@D)/c/own_ir
	$(SOLDER) gen $(RELEASED)/ggml/my.solder --prefix my -o $(@D)/c/ggml
	$(SOLDER) gen $(RELEASED)/library -o $(@D)/c/library
	$(SOLDER) gen $(RELEASED)/kernels/scaled_sum.solder --tests -o $(@D)/c/kernels
	@touch $@

# $(call released_programs,NAMES): in every way.
released_programs = $(foreach way,$(WAYS),$(addprefix $(COMPAT)/$(way)/,$(1)))

# $(call released_c,FOLDER OF THE ARCHIVE): where the target's way has that folder's generated C.
released_c = $(if $(filter %/regenerated,$(@D)),$(@D)/c/$(1),$(RELEASED)/$(1)/generated)
WAY_HEADERS = $(if $(filter %/old-headers,$(@D)),$(RELEASED),$(BUILD))/include

# $(call link_released,FOLDER OF THE ARCHIVE,SOURCES AND LIBRARIES)
link_released = mkdir -p $(@D) && $(CC) -std=c11 $(WARNINGS) $(SANITIZE) -O0 -I$(WAY_HEADERS) \
    -I$(call released_c,$(1)) -o $@ $(call released_c,$(1))/*.c $(2) \
    -L$(BUILD)/lib '-Wl,-rpath,$$ORIGIN/../../../lib' -lsolder-json -lsolder -lm

RELEASED_PROGRAMS := $(call released_programs,host own_ir library rule_tests ggml cuda_host) \
                     $(COMPAT)/old-headers/ggml_options

# What has the released headers is not linked again when the libraries change, as a user's is not.
$(RELEASED_PROGRAMS): $(RELEASED)/unpacked | $(SHARED) $(SOLDER)
$(filter $(COMPAT)/regenerated/%,$(RELEASED_PROGRAMS)): $(COMPAT)/regenerated/stamp
$(filter-out $(COMPAT)/old-headers/%,$(RELEASED_PROGRAMS)): $(shell find runtime/include -type f)

$(call released_programs,host own_ir):
	$(call link_released,$(@F),$(RELEASED)/$(@F)/main.c)

$(call released_programs,library): tests/compat/programs/library.c
	$(call link_released,library,$<)

# libsolder-testing is static only, and calls internal functions of the core.
$(call released_programs,rule_tests): $(LIBSOLDER_TESTING) $(LIBSOLDER_JSON) $(LIBSOLDER)
	$(call link_released,kernels,$(filter %.a,$^) $(JANSSON_LIBS) $(CHECK_LIBS))

WITH_GGML = $(GGML_CFLAGS) -lsolder-ggml $(GGML_LIBS)

$(call released_programs,ggml): $(BUILD)/test-ggml-linked
	$(call link_released,ggml,-include solder/ggml.h $(RELEASED)/ggml/main.c $(WITH_GGML))

$(COMPAT)/old-headers/ggml_options: tests/compat/programs/ggml_options.c $(BUILD)/test-ggml-linked
	$(call link_released,ggml,$< $(WITH_GGML))

CUDA_HOSTS := $(COMPAT)/old-headers/cuda_host $(COMPAT)/new-headers/cuda_host
$(CUDA_HOSTS): tests/compat/programs/cuda_host.c
	@mkdir -p $(@D)
	$(NVCC) $(CUDA_FLAGS) -arch=compute_90 -I$(WAY_HEADERS) -Xcompiler -fPIC \
	    -c $(RELEASED)/host/generated/toy_kernels.cu -o $@.o
	$(call link_released,host,$< $@.o -lsolder-cuda $(CUDA_LIBS))

test-compat: $(call released_programs,host own_ir library rule_tests)

$(eval $(call ggml_suite,compat/ggml,$(LIBGRAMMAR)))
ifdef HAVE_GGML
test-compat-ggml: $(call released_programs,ggml) $(COMPAT)/old-headers/ggml_options $(SHARED) $(SOLDER)
endif

ifdef HAVE_CUDA
$(eval $(call suite,compat/cuda,$(LIBGRAMMAR)))
test-compat-cuda: $(CUDA_HOSTS) $(SHARED)
endif
