# model.c is compiled against the real protocol.h, and again against copies with one fault each.

PROTOCOL_MUTANTS := claim_before_lock claim_after_lock no_credit
MUTANT_DIR       := $(BUILD)/tests/runtime/sched/protocol

MUTATE_claim_before_lock := /Edge \*claim_announcement/,/^}/{/lock_acquire/{h;d;};/announced = true/G;}
MUTATE_claim_after_lock  := /Edge \*claim_announcement/,/^}/{/announced = true/{h;d;};/lock_release/G;}
MUTATE_no_credit         := /credited +=/d

.SECONDARY: $(PROTOCOL_MUTANTS:%=$(MUTANT_DIR)/%/runtime/sched/protocol.h)
$(MUTANT_DIR)/%/runtime/sched/protocol.h: runtime/sched/protocol.h
	@mkdir -p $(@D)
	sed '$(MUTATE_$*)' $< >$@
	@! cmp -s $< $@

$(MUTANT_DIR)/%.o: tests/runtime/sched/protocol/model.c $(MUTANT_DIR)/%/runtime/sched/protocol.h \
                   $(wildcard runtime/sched/task.h tests/runtime/sched/protocol/*.h)
	$(COMPILE) -iquote $(MUTANT_DIR)/$* -DMODEL=$*_model -c $< -o $@

# The explorer copies stacks, which a sanitizer cannot follow.
$(MUTANT_DIR)/%.o: private SANITIZE :=
$(BUILD)/obj/tests/runtime/sched/protocol/%.o: private SANITIZE :=

$(eval $(call suite,runtime/sched/protocol,$(PROTOCOL_MUTANTS:%=$(MUTANT_DIR)/%.o)))
