/* A rule's `match` function: the search, then the conditions, then the offer. */
#include "gen/match/lower/frame.h"

/* A step that is used from outside its block is there when its user is, so the block must agree. */
static void check_all_or_none(Frame *frame, const Value *value, const Code *block)
{
    Logic *logic = frame->rule->logic;
    const bool may_stray = !logic_implies(logic, value->present, value->region->present);
    const bool may_lack = !logic_implies(logic, value->region->present, value->present);
    const bool is_top = value_ends_region(value);
    if (!may_stray && !(may_lack && is_top))
        return;
    const char *claim = arena_format(frame->arena, "%s is there %s its optional block is",
                                     value->name, is_top ? "exactly when" : "only when");
    miss_if(frame, CODE(frame, is_top ? "($) != ($)" : "$ && !($)", if_there(frame, value), block),
            id_of(frame, value),
            (Site){.span = value->region->span, .claim = claim, .value = value});
}

/* Where a `when` has no `else`, the rule does not match. */
static void check_has_variant(Frame *frame, const Code *anchor)
{
    const Code *earlier_fail = NULL, *sized = NULL;
    for (size_t i = 0; i < frame->rule->variants.count; i++) {
        const Variant *variant = frame->rule->variants.at[i];
        const Code *taken = variant_condition(frame, variant);
        for (size_t k = 0; k < variant->conditions.count && !sized; k++)
            sized = if_sized(frame, variant->conditions.at[k]);
        if (variant->commands.count == 0) {
            const Site site = {
                .kind = SITE_CONDITION, .span = variant->span, .claim = "a variant applies"};
            const Code *failed = both(frame, sized, both(frame, earlier_fail, taken));
            miss_if(frame, failed, anchor, site)->comment = site.claim;
        } else if (taken) {
            earlier_fail = both(frame, earlier_fail, CODE(frame, "!($)", taken));
        }
    }
}

bool lower_match(Frame *frame)
{
    const Rule *rule = frame->rule;
    const Code *anchor = ir_parameter(frame->f, "solder_id", "anchor");
    frame->sized = CODE(frame, "$->sized", frame->handle);
    frame->blocks = arena_alloc(frame->arena, rule->regions.count, sizeof *frame->blocks);
    frame->checked = arena_alloc(frame->arena, rule->conditions.count, sizeof *frame->checked);
    if (!lower_search(frame, anchor))
        return false;
    for (size_t i = 0; i < rule->values.count; i++)
        if (rule->values.at[i]->region)
            check_all_or_none(frame, rule->values.at[i],
                              frame->blocks[rule->values.at[i]->region->index]);
    lower_conditions(frame, true);
    check_has_variant(frame, anchor);
    ir_do(frame->f, CODE(frame, "solder_offer($, &$)", frame->handle, define_form(frame)));
    if (frame->f->current->owner)
        ir_do(frame->f, CODE(frame, "%s", ir_backtrack(frame->arena, frame->f->current)));
    return true;
}
