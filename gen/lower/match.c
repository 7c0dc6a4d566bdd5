/* A rule's `match` function: the search, then the conditions, then the offer. */
#include "gen/lower/frame.h"

#include <ctype.h>

Instruction *miss_if(Frame *frame, const Code *failed, const Code *tensor, Site site)
{
    const bool in_loop = frame->f->current->depth > 0;
    Instruction *check = ir_if(frame->f, failed);
    check->span = site.span;
    ir_do(frame->f,
          CODE(frame, "SOLDER_MISS($, %d, $)", frame->handle, add_site(frame, site), tensor));
    ir_do(frame->f, CODE(frame, in_loop ? "continue" : "return"));
    ir_end(frame->f);
    return check;
}

static bool is_used_in_own_region(const Value *value)
{
    for (size_t i = 0; i < value->uses.count; i++)
        if (value->uses.at[i].user->region == value->region)
            return true;
    return false;
}

/* A step that is used from outside its block is there when its user is, so the block must agree. */
static void check_all_or_none(Frame *frame, const Value *value, const Code *block)
{
    Logic *logic = frame->rule->logic;
    const bool may_stray = !logic_implies(logic, value->present, value->region->present);
    const bool may_lack = !logic_implies(logic, value->region->present, value->present);
    const bool is_top = !is_used_in_own_region(value);
    if (!may_stray && !(may_lack && is_top))
        return;
    const char *claim = arena_format(frame->arena, "%s is there %s its optional block is",
                                     value->name, is_top ? "exactly when" : "only when");
    miss_if(frame, CODE(frame, is_top ? "($) != ($)" : "$ && !($)", if_there(frame, value), block),
            id_of(frame, value),
            (Site){.span = value->region->span, .claim = claim, .value = value});
}

static const Value *first_value(const Term *term)
{
    const Value *value = term->value;
    for (size_t i = 0; i < term->operands.count && !value; i++)
        value = first_value(term->operands.at[i]);
    return value;
}

static const char *on_one_line(Arena *arena, Span span)
{
    char *text = span_text(arena, span);
    char *end = text;
    for (const char *c = text; *c; c++)
        if (!isspace((unsigned char)*c))
            *end++ = *c;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    return text;
}

/* Returns a variable that holds an element for which the condition is false, or SOLDER_NONE. */
static const Code *find_exception(Frame *frame, const Condition *condition)
{
    const Code *exception = ir_define(frame->f, "solder_id", fresh_name(frame, "exception"),
                                      CODE(frame, "SOLDER_NONE"));
    const Code *element = open_each(frame, condition->list);
    ir_if(frame->f, condition_code(frame, condition->term, false));
    ir_do(frame->f, CODE(frame, "$ = $", exception, element));
    ir_end(frame->f);
    ir_end(frame->f);
    return exception;
}

static void check_condition(Frame *frame, const Condition *condition, const Code *block)
{
    const Term *term = condition->term;
    const Site site = {.kind = SITE_CONDITION,
                       .span = term->span,
                       .claim = on_one_line(frame->arena, term->span),
                       .value = condition->list ? condition->list : first_value(term),
                       .term = term};
    const Code *tensor = CODE(frame, "SOLDER_NONE");
    const Code *failed;
    if (condition->list) {
        tensor = find_exception(frame, condition);
        failed = CODE(frame, "$ != SOLDER_NONE", tensor);
    } else {
        if (site.value && site.value->kind != VALUE_LIST)
            tensor = id_of(frame, site.value);
        failed = condition_code(frame, term, false);
    }
    miss_if(frame, both(frame, block, failed), tensor, site)->comment = site.claim;
}

/* Where a `when` has no `else`, the rule does not match. */
static void check_has_variant(Frame *frame, const Code *anchor)
{
    const Code *earlier_fail = NULL;
    for (size_t i = 0; i < frame->rule->variants.count; i++) {
        const Variant *variant = frame->rule->variants.at[i];
        const Code *taken = variant_condition(frame, variant);
        if (variant->commands.count == 0) {
            const Site site = {
                .kind = SITE_CONDITION, .span = variant->span, .claim = "a variant applies"};
            miss_if(frame, both(frame, earlier_fail, taken), anchor, site)->comment = site.claim;
        } else if (taken) {
            earlier_fail = both(frame, earlier_fail, CODE(frame, "!($)", taken));
        }
    }
}

static void offer(Frame *frame)
{
    const LoweredRule *lowered = frame->lowered;
    const Code *fields = NULL;
    bool has_lists = false;
    for (size_t i = 0; i < lowered->slots.count; i++) {
        const Slot *slot = &lowered->slots.at[i];
        has_lists |= slot->length > 0;
        fields = ir_join(frame->f, fields, ", ",
                         slot->length ? CODE(frame, "{0}") : id_of(frame, slot->value));
    }
    const char *type = arena_format(frame->arena, "%s%s", has_lists ? "" : "const ", lowered->form);
    const Code *form = ir_define(frame->f, type, "form", CODE(frame, "{$}", fields));
    for (size_t i = 0; i < lowered->slots.count; i++) {
        const Slot *slot = &lowered->slots.at[i];
        const Spelled *list = &frame->values[slot->value->index];
        if (slot->length)
            ir_do(frame->f, CODE(frame, "solder_store_list($.%s, %d, $, $)", form, slot->name,
                                 slot->length, list->array, list->length));
    }
    ir_do(frame->f, CODE(frame, "solder_offer($, &$)", frame->handle, form));
}

bool lower_match(Frame *frame)
{
    const Rule *rule = frame->rule;
    const Code *anchor = ir_parameter(frame->f, "solder_id", "anchor");
    const Code **blocks = arena_alloc(frame->arena, rule->regions.count, sizeof *blocks);
    if (!lower_search(frame, anchor, blocks))
        return false;
    for (size_t i = 0; i < rule->values.count; i++)
        if (rule->values.at[i]->region)
            check_all_or_none(frame, rule->values.at[i], blocks[rule->values.at[i]->region->index]);
    for (size_t i = 0; i < rule->conditions.count; i++) {
        const Condition *condition = &rule->conditions.at[i];
        check_condition(frame, condition,
                        condition->region ? blocks[condition->region->index] : NULL);
    }
    check_has_variant(frame, anchor);
    offer(frame);
    return true;
}
