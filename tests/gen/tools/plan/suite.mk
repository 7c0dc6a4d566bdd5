$(eval $(call suite,gen/tools/plan,$(LIBTOOLS) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER),-lm))

test-gen-tools-plan: $(SOLDER)

# Needs Chromium, which is too large for `make setup`.
.PHONY: test-browser
test-browser: $(SOLDER)
	tests/gen/tools/plan/browser.sh $(SOLDER) $(BUILD)/tests/browser
