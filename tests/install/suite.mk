# Solder is built and installed twice more, and then used as a stranger would.
PLAIN_SUITES += install install-ggml

INSTALLED := $(BUILD)/tests/install/from
PREPARE    = GGML_ROOT='$(if $(HAVE_GGML),$(GGML_ROOT))' tests/install/prepare.sh

.PHONY: installations installed-from-tarball installed-from-clone
installations: installed-from-tarball installed-from-clone

installed-from-tarball: dist
	$(PREPARE) tarball $(INSTALLED)-tarball $(TARBALL)

installed-from-clone: | $(AFTER_SETUP)
	$(PREPARE) clone $(INSTALLED)-clone

$(eval $(call suite,install,$(LIBGRAMMAR)))
test-install: installations

ifeq ($(wildcard $(GGML_PREFIX)/include/llama.h),)
SKIPPED_SUITES += install-ggml
else
$(eval $(call suite,install/ggml,$(LIBGRAMMAR)))
test-install-ggml: installations $(addprefix $(BUILD)/tests/llama/,random_model logits)
endif
