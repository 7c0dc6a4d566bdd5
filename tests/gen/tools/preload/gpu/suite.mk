# Taking over a GPU's graphs, with the CPU in its place. It needs no toolkit.

PRETEND         := $(BUILD)/tests/gen/tools/preload/gpu/pretend.so
PRETEND_OBJECTS := $(call objects,$(wildcard tests/gen/tools/preload/gpu/pretend/*.c))

# It is preloaded into the shell's children, as Solder's own library is.
$(PRETEND) $(PRETEND_OBJECTS): private SANITIZE :=
$(PRETEND): $(PRETEND_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -ldl

ifneq ($(wildcard $(TEST_GGML)/include/llama.h),)
$(eval $(call ggml_suite,gen/tools/preload/gpu, \
    $(call objects,$(addprefix gen/tools/run/plugin/gpu/,chain.c relocate.c) \
        tests/gen/tools/preload/llama/planted.c) \
    $(LIBSOLDER) $(LIBGRAMMAR),))
test-gen-tools-preload-gpu: $(SOLDER) $(addprefix $(BUILD)/tests/llama/,random_model logits) $(PRETEND) $(BUILD)/tests/gen/tools/preload/impostor.so
else
SKIPPED_SUITES += gen-tools-preload-gpu
endif
