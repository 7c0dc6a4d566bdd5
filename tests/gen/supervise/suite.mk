PUPPET := $(BUILD)/tests/gen/supervise/puppet

$(PUPPET): $(call objects,tests/gen/supervise/programs/puppet.c)
	@mkdir -p $(@D)
	$(LINK)

$(eval $(call ggml_suite,gen/supervise,$(LIBGRAMMAR)))

ifdef HAVE_GGML
test-gen-supervise: $(SOLDER) $(PUPPET)
endif
