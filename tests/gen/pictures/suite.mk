$(eval $(call suite,gen/pictures,$(LIBTOOLS) $(LIBGEN) $(LIBGRAMMAR) $(LIBSOLDER),-lm))

test-gen-pictures: $(SOLDER)

# Needs Chromium, which is too large for `make setup`.
.PHONY: test-browser
test-browser: $(SOLDER)
	tests/gen/pictures/browser.sh $(SOLDER) $(BUILD)/tests/browser
