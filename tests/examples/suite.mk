# Each example is built as its first lines say, with the project's warnings and nothing else of it.
# The suites gen/tools/gen and runtime/host/ggml run them.

EXAMPLES := $(BUILD)/examples

# $(call example,FOLDER,PREFIX,FLAGS OF SOLDER,FLAGS OF THE COMPILER)
define example
$(EXAMPLES)/$(1)/$(2).c: tests/examples/$(1)/$(2).solder $(SOLDER) $(BUILD)/src/solder
	$(SOLDER) gen $$< --standalone $(3) --prefix $(2) -o $$(@D)
	@touch $$@
$(EXAMPLES)/$(1)/main: tests/examples/$(1)/main.c $(EXAMPLES)/$(1)/$(2).c
	$(CC) -std=c11 $(WARNINGS) $(SANITIZE) -O0 -I$$(@D) -o $$@ $$(filter %.c,$$^) $(4)
LINT_NEEDS += $(EXAMPLES)/$(1)/$(2).c
$(BUILD)/tidy/tests/examples/$(1)/%.ok: TIDY_FLAGS += -isystem $(EXAMPLES)/$(1)
endef

$(eval $(call example,own_ir,calc,,-lm))
$(eval $(call example,ggml,my,--with-ggml,$$(GGML_CFLAGS) $$(GGML_LIBS)))

test-gen-tools-gen: $(EXAMPLES)/own_ir/main
ifdef HAVE_GGML
$(EXAMPLES)/ggml/main: $(BUILD)/test-ggml-linked
test-runtime-host-ggml: $(EXAMPLES)/ggml/main
endif
