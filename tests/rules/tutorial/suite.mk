$(eval $(call ggml_suite,rules/tutorial,$(LIBGRAMMAR)))

$(BUILD)/obj/tests/rules/tutorial/%.o: INCLUDES += -DLLAMA_PROGRAMS='"$(GGML_ROOT)/bin"'
TIDY_FLAGS += -DLLAMA_PROGRAMS='""'

ifdef HAVE_GGML
test-rules-tutorial: $(SOLDER) $(RANDOM_MODEL)
endif
