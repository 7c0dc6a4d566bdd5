# The lexer and the parser are generated; the rest of the folder is written by hand.

LIBGRAMMAR      := $(BUILD)/libgrammar.a
GRAMMAR_OBJECTS := $(call objects,$(wildcard grammar/*.c) grammar/lexer.c grammar/parser.c)

$(LIBGRAMMAR): $(GRAMMAR_OBJECTS)

# $(call shipped,SOURCE,OUTPUTS): copies what a release tarball has of it, unless it was edited.
shipped = cmp -s $(1) .package/generated/$(notdir $(1)) && cp $(2:%=.package/generated/%) $(@D)

$(BUILD)/grammar/lexer.c: grammar/lexer.re | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(call shipped,$<,lexer.c) || \
	    re2c -W -Werror --no-generation-date -o $@ $<

# lemon also writes parser.h, with the kinds of token, but leaves its date if they are the same.
$(BUILD)/grammar/parser.c: grammar/parser.y | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(call shipped,$<,parser.c parser.h) || \
	    lemon -q -d$(@D) $<
	@touch $(@:.c=.h)

$(BUILD)/grammar/parser.h: $(BUILD)/grammar/parser.c ;

# Whatever may include the lexer's header waits for it.
$(GRAMMAR_OBJECTS) $(call objects,$(filter gen/% tests/%,$(C_FILES))): | $(BUILD)/grammar/parser.h
LINT_NEEDS += $(BUILD)/grammar/parser.h

# Lemon's own template narrows integers.
$(BUILD)/obj/grammar/parser.o: private WARNINGS += -Wno-conversion

all: $(LIBGRAMMAR)
