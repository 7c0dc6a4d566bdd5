# The matchers that this suite compiles and loads call its runtime, so it holds and exports it all.
SEARCH_RUNTIME := $(call objects,$(wildcard $(patsubst %,runtime/%/*.c,base graph plan)))

$(eval $(call suite,gen/match/search,$(SEARCH_RUNTIME) $(LIBGEN) $(LIBGRAMMAR),-rdynamic -ldl -lm))
