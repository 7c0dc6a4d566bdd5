$(eval $(call suite,gen/match/emit,$(LIBGEN) $(LIBGRAMMAR),-lm))

# `make golden` writes the golden copies again, after a change to the generator that is meant.
.PHONY: golden
golden: $(BOOT)
	$(BOOT) gen tests/gen/golden/example.solder --prefix example -o tests/gen/golden
