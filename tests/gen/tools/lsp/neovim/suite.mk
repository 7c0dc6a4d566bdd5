ifneq ($(AFTER_SETUP)$(shell command -v nvim),)
$(eval $(call suite,gen/tools/lsp/neovim,$(LIBGRAMMAR)))
test-gen-tools-lsp-neovim: $(SOLDER)
else
.PHONY: skip-neovim
test: skip-neovim
skip-neovim:
	@echo "skipped gen-tools-lsp-neovim: there is no nvim; make setup installs it" >&2
	@test -z "$(NO_SKIPS)"
endif
