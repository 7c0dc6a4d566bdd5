#include "gen/match/lower/frame.h"

static const char *file_name(Lowering *lowering, const char *role, const Rule *rule)
{
    Arena *arena = lowering->diagnostics->arena;
    return names_claim(&lowering->file_names,
                       arena_format(arena, "%s_%s", role, rule->syntax->name.text));
}

static void lay_out_form(const Frame *frame)
{
    LoweredRule *lowered = frame->lowered;
    const ValueList *values = &frame->rule->values;
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->at[i];
        if (value->kind == VALUE_CHAIN)
            APPEND(frame->arena, &lowered->slots,
                   (Slot){value, frame->values[i].links_name, true, value->most});
        else if (value_is_covered(value))
            APPEND(frame->arena, &lowered->slots, (Slot){value, frame->values[i].name, false, 0});
    }
    lowered->covered_slots = lowered->slots.count;
    for (size_t i = 0; i < values->count; i++) {
        const Value *value = values->at[i];
        const int length = value->kind == VALUE_LIST ? value->most : 0;
        if (value->kind == VALUE_CHAIN || !value_is_covered(value))
            APPEND(frame->arena, &lowered->slots,
                   (Slot){value, frame->values[i].name, false, length});
    }
}

LoweredRule *lower_rule(Lowering *lowering, const Rule *rule)
{
    Arena *arena = lowering->diagnostics->arena;
    LoweredRule *lowered = NEW(arena, LoweredRule);
    lowered->rule = rule;
    lowered->form = file_name(lowering, "form", rule);
    lowered->anchors = file_name(lowering, "anchors", rule);
    lowered->slot_names = file_name(lowering, "slots", rule);
    lowered->descriptor = file_name(lowering, "rule", rule);
    lowered->match = ir_function(arena, "static void", file_name(lowering, "match", rule));
    lowered->plan = ir_function(arena, "static bool", file_name(lowering, "plan", rule));

    Frame match = open_frame(lowering, lowered, lowered->match, "solder_match *", "match");
    lay_out_form(&match);
    if (!lower_match(&match))
        return NULL;
    Frame plan = open_frame(lowering, lowered, lowered->plan, "solder_group *", "group");
    lower_plan(&plan);
    if (rule->logic->exhausted) {
        report_entangled(lowering->diagnostics, rule);
        return NULL;
    }
    ir_place_loads(lowered->match, LOADS_AT_FIRST_USE);
    ir_place_loads(lowered->plan, LOADS_AT_TOP);
    return lowered;
}
