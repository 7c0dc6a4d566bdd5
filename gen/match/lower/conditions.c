/* A rule's conditions, as early exits of its `match` function. */
#include "gen/match/lower/frame.h"

#include <ctype.h>

static const Value *first_value(const Term *term)
{
    const Value *value = term->value;
    for (size_t i = 0; i < term->operands.count && !value; i++)
        value = first_value(term->operands.at[i]);
    return value;
}

/* Attributes hold sizes too, as those of `pad` do, and an extern may look at anything. */
const Code *if_sized(const Frame *frame, const Term *term)
{
    switch (term->kind) {
    case TERM_NE:
    case TERM_NB:
    case TERM_BYTES:
    case TERM_COUNT:
    case TERM_OFFSET:
    case TERM_START:
    case TERM_ATTRIBUTE:
    case TERM_EXTERN:
        return frame->sized;
    default:
        for (size_t i = 0; i < term->operands.count; i++)
            if (if_sized(frame, term->operands.at[i]))
                return frame->sized;
        return NULL;
    }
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
    ir_if(frame->f, both(frame, if_sized(frame, condition->term),
                         condition_code(frame, condition->term, false)));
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
        failed = both(frame, if_sized(frame, term), condition_code(frame, term, false));
    }
    miss_if(frame, both(frame, block, failed), tensor, site)->comment = site.claim;
}

/* The host is asked only about matches that are whole. */
static bool is_ready(const Frame *frame, const Term *term)
{
    if (term->kind == TERM_EXTERN)
        return false;
    for (size_t i = 0; i < term->operands.count; i++)
        if (!is_ready(frame, term->operands.at[i]))
            return false;
    if (!term->value)
        return true;
    const Spelled *spelled = &frame->values[term->value->index];
    return term->kind == TERM_LEN || term->value->kind == VALUE_LIST ? spelled->length
                                                                     : spelled->id;
}

void lower_conditions(Frame *frame, bool all)
{
    for (size_t i = 0; i < frame->rule->conditions.count; i++) {
        const Condition *condition = &frame->rule->conditions.at[i];
        const Code *block = condition->region ? frame->blocks[condition->region->index] : NULL;
        const bool ready = (block || !condition->region) && is_ready(frame, condition->term);
        if (frame->checked[i] || !(all || ready))
            continue;
        frame->checked[i] = true;
        check_condition(frame, condition, block);
    }
}
