# lab.solder is compiled as a backend would compile it, but each test sets the vector width.
LAB := $(BUILD)/tests/gen/kernel/generated/lab

$(LAB).c: tests/gen/kernel/lab.solder rules/ggml.solder $(BOOT)
	$(BOOT) gen $< -I rules --prefix lab -o $(@D)
	@touch $@

$(LAB)_kernels.c: $(LAB).c ;

$(call objects,$(LAB)_kernels.c): INCLUDES += -include tests/gen/kernel/lanes.h
$(call objects,$(LAB).c): private CFLAGS += -O0
$(call objects,$(LAB)_kernels.c): private CFLAGS += -g0
$(call objects,$(wildcard tests/gen/kernel/*.c)): | $(LAB).c
LINT_NEEDS += $(LAB).c

$(eval $(call suite,gen/kernel,$(call objects,$(LAB).c $(LAB)_kernels.c) $(LIBGEN) $(LIBGRAMMAR) \
                               $(LIBSOLDER),-pthread -lm))
