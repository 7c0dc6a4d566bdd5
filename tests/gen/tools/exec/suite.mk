PLAIN_SUITES += gen-tools-exec
$(eval $(call ggml_suite,gen/tools/exec,$(LIBTOOLS) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER),))

test-gen-tools-exec: $(SOLDER)

# `solder test` compiles them, against the header of a test's own rules.
NOT_TIDIED += $(wildcard tests/gen/tools/exec/kernels/*.c)
