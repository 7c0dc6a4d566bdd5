$(eval $(call ggml_suite,gen/exec,$(LIBGRAMMAR),))

test-gen-exec: $(SOLDER)
