# `make bench-vulkan` needs a GPU, and a ggml that was built with Vulkan, as conda-forge's is.
VULKAN_BENCH_SOURCES := $(wildcard tests/bench/vulkan/*.c)

$(call objects,$(VULKAN_BENCH_SOURCES)): INCLUDES += $(GGML_CFLAGS)
$(call objects,$(VULKAN_BENCH_SOURCES)): $(BUILD)/test-ggml-linked
$(BUILD)/bench/vulkan: $(call objects,$(VULKAN_BENCH_SOURCES) tests/bench/products/layer.c \
                                      tests/bench/gpu/common.c) $(SHADER_COMPILER) \
                       $(RULE_LIBRARY) $(LIBSOLDER_GGML) $(LIBSOLDER_VULKAN) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) $(VULKAN_LIBS) -L$(TEST_GGML)/lib -lggml-vulkan $(GGML_LIBS) -pthread \
	    -Wl,--allow-shlib-undefined

BENCHES += bench-vulkan
.PHONY: bench-vulkan
ifneq ($(and $(HAVE_VULKAN),$(HAVE_GGML),$(wildcard $(TEST_GGML)/lib/libggml-vulkan.so)),)
test-vulkan-command: $(BUILD)/bench/vulkan
bench-vulkan: $(BUILD)/bench/vulkan
	@$<
else
NOT_TIDIED += $(VULKAN_BENCH_SOURCES)
bench-vulkan:
	@echo "vulkan: skipped, since $(if $(HAVE_VULKAN),$(TEST_GGML) has no ggml with Vulkan,$(NO_VULKAN))"
endif
