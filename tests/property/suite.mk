# Random rules are loaded into the test and call its runtime, so it holds and exports all of that.
PLANNING_OBJECTS := $(call objects,$(wildcard $(patsubst %,runtime/%/*.c,base graph plan verify)))
$(eval $(call suite,property,$(PLANNING_OBJECTS) $(LIBTOOLS) $(LIBGEN) $(LIBGRAMMAR),-rdynamic -ldl -lm))

.PHONY: soak
soak: $(BUILD)/tests/property/run
	FIRST_SET=$(or $(FIRST_SET),1000) SETS=$(or $(SETS),200) GRAPHS=$(or $(GRAPHS),5000) \
	    CK_TIMEOUT_MULTIPLIER=0 $<
