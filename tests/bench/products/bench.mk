# `make bench-products TEST_GGML=PREFIX` needs a GPU, and a ggml that was built with CUDA.
PRODUCTS_SOURCES := $(wildcard tests/bench/products/*.c)

$(call objects,$(PRODUCTS_SOURCES)): INCLUDES += $(CUDA_CFLAGS) $(GGML_CFLAGS)
$(call objects,$(PRODUCTS_SOURCES)): $(BUILD)/test-ggml-linked
$(BUILD)/bench/products: $(call objects,$(PRODUCTS_SOURCES)) $(GPU_BENCH) $(RULE_LIBRARY) \
                         $(LIBSOLDER_GGML) $(LIBSOLDER_CUDA) $(LIBSOLDER)
	@mkdir -p $(@D)
	$(LINK) $(SPECIALIZER_LIBS) $(GGML_LIBS) -lggml -Wl,--allow-shlib-undefined

BENCHES += bench-products
.PHONY: bench-products
ifeq ($(HAVE_CUDA)$(HAVE_GGML),yesyes)
test-cuda-builds: $(BUILD)/bench/products
bench-products: $(BUILD)/bench/products
	@$<
else
NOT_TIDIED += $(if $(HAVE_GGML),tests/bench/products/main.c,$(PRODUCTS_SOURCES))
bench-products:
	@echo "products: skipped, since $(if $(HAVE_CUDA),$(NO_GGML),$(NO_CUDA))"
endif
