/* Terms as C expressions. */
#include "gen/match/lower/frame.h"
#include "gen/text/writer.h"

#include <inttypes.h>
#include <string.h>

/* What to make of a part of the pattern that is absent. */
typedef enum { IN_CONDITION, IN_SCALAR } Purpose;

static const Code *term_code(Frame *frame, const Term *term, Purpose purpose);

static bool is_logical(const Term *term)
{
    return term_applies(term, OPERATOR_AND) || term_applies(term, OPERATOR_OR);
}

static const Code *float_code(Frame *frame, float real)
{
    return CODE(frame, "%s", c_float(frame->arena, real));
}

static const Code *constant_code(Frame *frame, const Term *term)
{
    switch (term->sort) {
    case SORT_BOOL:
        return CODE(frame, term->integer ? "true" : "false");
    case SORT_FLOAT:
        return float_code(frame, (float)term->real);
    case SORT_TYPE:
        return type_code(frame, table_find_type(frame->table, term->text));
    case SORT_OP:
        return op_code(frame, table_find_op(frame->table, term->text));
    default:
        break;
    }
    const char *number = arena_format(frame->arena, "%" PRId64, term->integer);
    return term->text ? CODE(frame, "%s /* %s */", number, term->text) : CODE(frame, "%s", number);
}

const Code *default_code(Frame *frame, const Attribute *attribute)
{
    const double value = attribute->has_default ? attribute->default_value : 0;
    return attribute->is_float ? float_code(frame, (float)value) : CODE(frame, "%d", (int)value);
}

static const Code *compare_release(Frame *frame, const char *symbol, uint32_t release)
{
    return CODE(frame, "$->scene.release %s SOLDER_RELEASE(%s)", frame->handle, symbol,
                release_arguments(frame->arena, release));
}

const Code *releases_code(Frame *frame, Releases releases)
{
    return both(frame, releases.since ? compare_release(frame, ">=", releases.since) : NULL,
                releases.until ? compare_release(frame, "<", releases.until) : NULL);
}

const Code *attribute_code(Frame *frame, const Code *id, const Attribute *attribute)
{
    const Code *read =
        CODE(frame, "solder_param_%s(&$[$], %d /* %s */)", attribute->is_float ? "float" : "int",
             frame->t, id, (int)attribute->slot, attribute->name.text);
    const Code *exists = releases_code(frame, attribute_releases(attribute));
    return exists ? CODE(frame, "($ ? $ : $)", exists, read, default_code(frame, attribute)) : read;
}

static const Code *member_attribute(Frame *frame, const Term *term)
{
    const Value *step = term->value;
    const Code *id = id_of(frame, step);
    const Code **arms = arena_alloc(frame->arena, step->ops.count, sizeof *arms);
    for (size_t i = 0; i < step->ops.count; i++) {
        const Attribute *attribute = op_find_attribute(step->ops.at[i], term->text);
        arms[i] = attribute ? attribute_code(frame, id, attribute) : CODE(frame, "0");
        if (attribute && attribute->is_float != (term->sort == SORT_FLOAT))
            arms[i] = CODE(frame, attribute->is_float ? "(int32_t)$" : "(float)$", arms[i]);
    }
    return by_op(frame, step, id, arms);
}

static const Code *field_code(Frame *frame, const Term *term)
{
    const Code *id = id_of(frame, term->value);
    switch (term->kind) {
    case TERM_NE:
        return CODE(frame, "$[$].ne[%d]", frame->t, id, (int)term->integer);
    case TERM_NB:
        return CODE(frame, "$[$].nb[%d]", frame->t, id, (int)term->integer);
    case TERM_TYPE:
        return CODE(frame, "$[$].type", frame->t, id);
    case TERM_BYTES:
        return CODE(frame, "$[$].bytes", frame->t, id);
    case TERM_OP:
        return CODE(frame, "$[$].op", frame->t, id);
    case TERM_OFFSET:
        return CODE(frame, "solder_view_offset($, $)", frame->t, id);
    case TERM_START:
        return CODE(frame, "solder_slice_start(&$->scene, $, %d)", frame->handle, id,
                    term->value->axis);
    default:
        return member_attribute(frame, term);
    }
}

static const Code *extern_code(Frame *frame, const Term *term, Purpose purpose)
{
    const Code *arguments = CODE(frame, "$->scene.host", frame->handle);
    for (size_t i = 0; i < term->operands.count; i++) {
        const Term *operand = term->operands.at[i];
        const Code *argument = term_code(frame, operand, purpose);
        if (operand->sort == SORT_TENSOR)
            argument = CODE(frame, "(const %s *)solder_graph_host($->scene.graph, $)",
                            frame->table->host_type, frame->handle, argument);
        arguments = ir_join(frame->f, arguments, ", ", argument);
    }
    return CODE(frame, "%s($)", term->callee->c_name, arguments);
}

/* Keeps `read` from being computed unless the tensors that the term itself reads are there. */
static const Code *unless_absent(Frame *frame, const Term *term, Purpose purpose, const Code *read)
{
    const Code *there = term->value ? if_there(frame, term->value) : NULL;
    for (size_t i = 0; i < term->operands.count; i++)
        if (term->operands.at[i]->kind == TERM_TENSOR)
            there = both(frame, there, if_there(frame, term->operands.at[i]->value));
    if (!there)
        return read;
    const Code *otherwise = CODE(frame, term->sort == SORT_BOOL ? "false" : "0");
    if (purpose == IN_CONDITION)
        otherwise = CODE(frame, "solder_absent(&$)", frame->eval);
    else if (term->kind == TERM_ATTRIBUTE)
        otherwise = default_code(frame, value_find_attribute(term->value, term->text));
    return CODE(frame, "($ ? $ : $)", there, read, otherwise);
}

static const Code *has_code(Frame *frame, const Value *value)
{
    const Code *there = if_there(frame, value->kind == VALUE_LIST ? value->uses.at[0].user : value);
    return there ? there : CODE(frame, "true");
}

/* The function that does an operator's work and notes a fault; NULL if it cannot have one. */
static const char *checked_function(const Term *term)
{
    static const char *const of_integers[OPERATOR_COUNT] = {
        [OPERATOR_ADD] = "solder_plus",
        [OPERATOR_SUBTRACT] = "solder_minus",
        [OPERATOR_MULTIPLY] = "solder_times",
        [OPERATOR_DIVIDE] = "solder_quotient",
        [OPERATOR_REMAINDER] = "solder_remainder",
        [OPERATOR_SHIFT_LEFT] = "solder_shift_left",
        [OPERATOR_SHIFT_RIGHT] = "solder_shift_right"};
    if (term->sort == SORT_FLOAT)
        return term->op == OPERATOR_DIVIDE ? "solder_ratio" : NULL;
    const Term *last = term->operands.at[term->operands.count - 1];
    const bool divides = term->op == OPERATOR_DIVIDE || term->op == OPERATOR_REMAINDER;
    return divides && last->kind == TERM_CONSTANT && last->integer > 0 ? NULL
                                                                       : of_integers[term->op];
}

/* Parentheses go wherever a reader, or a compiler's warning, would want them. */
static const Code *operand_code(Frame *frame, const Term *parent, size_t index, Purpose purpose)
{
    const Term *term = parent->operands.at[index];
    const Code *code = term_code(frame, term, purpose);
    const bool infix = term->kind == TERM_OPERATOR && !checked_function(term);
    bool bare = !infix && term->kind != TERM_HAS && term->kind != TERM_SAME_STORAGE &&
                term->kind != TERM_PRECEDES;
    if (parent->kind == TERM_CHOICE)
        bare = true;
    else if (is_logical(parent))
        bare = !is_logical(term) || term->op == parent->op;
    else if (infix && parent->sort == SORT_BOOL && term->sort != SORT_BOOL)
        bare = operator_info(term->op)->precedence > operator_info(OPERATOR_LESS)->precedence;
    return bare ? code : CODE(frame, "($)", code);
}

static const Code *binary_code(Frame *frame, const Term *term, Operator op, Purpose purpose)
{
    const char *function = checked_function(term);
    if (function) {
        const Code *left = term_code(frame, term->operands.at[0], purpose);
        return CODE(frame, "%s(&$, $, $)", function, frame->eval, left,
                    term_code(frame, term->operands.at[1], purpose));
    }
    const Code *left = operand_code(frame, term, 0, purpose);
    const Code *right = operand_code(frame, term, 1, purpose);
    /* Compilers warn of a comparison with itself, which a named pattern can make. */
    int64_t holds;
    if (term->sort == SORT_BOOL && !is_logical(term) && term->operands.at[0]->sort != SORT_FLOAT &&
        strcmp(left->text, right->text) == 0 && !ir_reads(left, frame->eval) &&
        apply_to_integers(op, 0, 0, &holds))
        return CODE(frame, holds ? "true" : "false");
    return CODE(frame, "$ %s $", left, operator_info(op)->spelling, right);
}

static const Code *unary_code(Frame *frame, const Term *term, Purpose purpose)
{
    const Code *operand = operand_code(frame, term, 0, purpose);
    if (term->sort == SORT_INT)
        return CODE(frame, "solder_minus(&$, 0, $)", frame->eval, operand);
    return CODE(frame, "%s$", operator_info(term->op)->spelling, operand);
}

static const Code *term_code(Frame *frame, const Term *term, Purpose purpose)
{
    const Code *t = frame->t;
    switch (term->kind) {
    case TERM_CONSTANT:
        return constant_code(frame, term);
    case TERM_TENSOR:
        return id_of(frame, term->value);
    case TERM_HAS:
        return has_code(frame, term->value);
    case TERM_LEN:
        return unless_absent(frame, term, purpose, frame->values[term->value->index].length);
    case TERM_SAME_STORAGE:
        return unless_absent(frame, term, purpose,
                             CODE(frame, "$[$].base == $[$].base", t,
                                  id_of(frame, term->operands.at[0]->value), t,
                                  id_of(frame, term->operands.at[1]->value)));
    case TERM_PRECEDES:
        return unless_absent(frame, term, purpose,
                             CODE(frame, "$ < $", id_of(frame, term->operands.at[0]->value),
                                  id_of(frame, term->operands.at[1]->value)));
    case TERM_IS_WEIGHT:
        return unless_absent(
            frame, term, purpose,
            CODE(frame, "solder_is_weight($, $)", t, id_of(frame, term->operands.at[0]->value)));
    case TERM_SINCE:
        return term->integer
                   ? CODE(frame, "($)", compare_release(frame, ">=", (uint32_t)term->integer))
                   : CODE(frame, "true");
    case TERM_EXTERN:
        return unless_absent(frame, term, purpose, extern_code(frame, term, purpose));
    case TERM_OPERATOR:
        return term->operands.count == 1 ? unary_code(frame, term, purpose)
                                         : binary_code(frame, term, term->op, purpose);
    case TERM_CONVERT:
        return CODE(frame, "(float)$", operand_code(frame, term, 0, purpose));
    case TERM_CHOICE:
        return CODE(frame, "($ ? $ : $)", operand_code(frame, term, 0, purpose),
                    operand_code(frame, term, 1, purpose), operand_code(frame, term, 2, purpose));
    default:
        return unless_absent(frame, term, purpose, field_code(frame, term));
    }
}

const Code *condition_code(Frame *frame, const Term *term, bool verdict)
{
    const Code *code = term_code(frame, term, IN_CONDITION);
    if (ir_reads(code, frame->eval))
        return CODE(frame, "%ssolder_holds(&$, $)", verdict ? "" : "!", frame->eval, code);
    if (verdict)
        return term_applies(term, OPERATOR_OR) ? CODE(frame, "($)", code) : code;
    if (term_applies(term, OPERATOR_EQUAL))
        return binary_code(frame, term, OPERATOR_UNEQUAL, IN_CONDITION);
    if (term_applies(term, OPERATOR_UNEQUAL))
        return binary_code(frame, term, OPERATOR_EQUAL, IN_CONDITION);
    const bool is_call = term->kind == TERM_EXTERN || term->kind == TERM_IS_WEIGHT;
    return CODE(frame, is_call ? "!$" : "!($)", code);
}

const Code *variant_condition(Frame *frame, const Variant *variant)
{
    const Code *all = NULL;
    for (size_t i = 0; i < variant->conditions.count; i++)
        all = both(frame, all, condition_code(frame, variant->conditions.at[i], true));
    return all;
}

const Code *scalar_code(Frame *frame, const Term *term)
{
    return term_code(frame, term, IN_SCALAR);
}
