PLAIN_SUITES += property-kernels
$(eval $(call ggml_suite,property/kernels,$(LIBGRAMMAR),))

test-property-kernels: $(SOLDER)
