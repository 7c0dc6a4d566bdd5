PUPPET := $(BUILD)/tests/gen/tools/preload/supervise/puppet

$(PUPPET): $(call objects,tests/gen/tools/preload/supervise/programs/puppet.c)
	@mkdir -p $(@D)
	$(LINK)

$(eval $(call ggml_suite,gen/tools/preload/supervise,$(LIBGRAMMAR)))

ifdef HAVE_GGML
test-gen-tools-preload-supervise: $(SOLDER) $(PUPPET)
endif
