$(eval $(call suite,grammar,$(LIBGRAMMAR)))

$(call objects,$(wildcard tests/grammar/*.c) tests/fuzz/rules.c): | $(BUILD)/grammar/parser.h
