$(BUILD)/tests/rules/released/router: $(call objects,tests/rules/released/programs/router.c)
	@mkdir -p $(@D)
	$(LINK) $(GGML_LIBS)

PLAIN_SUITES += rules-released
$(eval $(call ggml_suite,rules/released,$(LIBGRAMMAR)))

ifdef HAVE_GGML
test-rules-released: $(SOLDER) $(BUILD)/tests/rules/released/router
endif
