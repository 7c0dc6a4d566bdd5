$(eval $(call ggml_suite,gen/tools/exec,$(LIBGRAMMAR),))

test-gen-tools-exec: $(SOLDER)
