# `make test-rules-blocks` compares each kernel with ggml. This is what that cannot see.
$(eval $(call ggml_suite,rules/kernels,$(LIBKERNELS) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER),))

test-rules-kernels: $(SOLDER)
$(call objects,$(wildcard tests/rules/kernels/*.c)): | $(BUILD)/rules/fusion.h
