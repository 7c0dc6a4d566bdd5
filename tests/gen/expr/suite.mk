EXPR_RULES := $(BUILD)/tests/gen/expr/generated/expr

$(EXPR_RULES).c: tests/gen/expr/expr.solder $(BOOT)
	$(BOOT) gen $< --prefix expr -o $(@D)
	@touch $@

$(EXPR_RULES)_kernels.c: $(EXPR_RULES).c ;

$(call objects,$(wildcard tests/gen/expr/*.c)): | $(EXPR_RULES).c
LINT_NEEDS += $(EXPR_RULES).c

$(eval $(call suite,gen/expr,$(call objects,$(EXPR_RULES).c $(EXPR_RULES)_kernels.c) $(LIBGEN) \
                             $(LIBGRAMMAR) $(LIBSOLDER),-pthread -lm))
