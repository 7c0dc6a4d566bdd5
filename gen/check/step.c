/* Checks one step against the op table. */
#include "gen/check/checker.h"
#include "grammar/text.h"

static void report_unknown_op(Checker *c, Name name)
{
    report_error(c->diagnostics, name.span, "unknown op '%s'", name.text);
    Spelling spelling = {.word = name.text};
    table_suggest_ops(c->table, &spelling);
    for (size_t i = 0; i < c->unit->visible.count; i++)
        if (c->unit->visible.at[i]->kind == ITEM_PATTERN)
            spelling_consider(&spelling, c->unit->visible.at[i]->name.text);
    report_spelling(c->diagnostics, &spelling);
    if (!spelling.best)
        report_note(c->diagnostics, NOWHERE, "`solder ops` lists the ops of the table");
}

static bool check_fusable(Checker *c, Name name, const Op *op, const Value *step)
{
    if (op->kind == OP_OPAQUE) {
        report_error(c->diagnostics, name.span, "%s is a custom op, which no rule can match",
                     name.text);
        return false;
    }
    for (size_t i = 0; i < op->operands.count && !step->context; i++)
        if (op->operands.at[i].written) {
            report_error(c->diagnostics, name.span,
                         "%s writes its operand '%s', so no rule can cover it", name.text,
                         op->operands.at[i].name.text);
            return false;
        }
    return true;
}

static bool add_op(Checker *c, Name name, Value *step)
{
    const Op *op = table_find_op(c->table, name.text);
    if (!op) {
        report_unknown_op(c, name);
        return false;
    }
    for (size_t i = 0; i < step->ops.count; i++) {
        if (step->ops.at[i] == op) {
            report_error(c->diagnostics, name.span, "%s is in this set twice", name.text);
            return false;
        }
        if (op_is_view(step->ops.at[i]) != op_is_view(op)) {
            report_error(c->diagnostics, name.span, "a set cannot mix views with ops that compute");
            report_note(c->diagnostics, NOWHERE, "write two alternatives with 'or'");
            return false;
        }
    }
    APPEND(c->arena, &step->ops, op);
    return check_fusable(c, name, op, step);
}

static bool check_operand_count(Checker *c, const Pattern *pattern, const Op *op)
{
    const size_t most = op->operands.count;
    size_t fewest = most;
    while (fewest > 0 && op->operands.at[fewest - 1].optional)
        fewest--;
    const size_t given = pattern->operands.count;
    if (given >= fewest && given <= most)
        return true;
    const char *range = fewest == most ? "" : arena_format(c->arena, "%zu to ", fewest);
    report_error(c->diagnostics, pattern->span, "%s takes %s%zu operand%s, not %zu", op->name.text,
                 range, most, plural(most), given);
    report_note(c->diagnostics, NOWHERE, "the op table has %s", op_signature(c->arena, op));
    return false;
}

static bool check_repeat(Checker *c, const Pattern *pattern, const Value *step)
{
    const Op *op = step->ops.at[0];
    const char *fault = NULL;
    if (pattern->repeat == REPEAT_ANY && !op_is_view(op))
        fault = "only views can be repeated with '*'; a chain of nodes is written add{2,8}";
    else if (pattern->repeat == REPEAT_CHAIN && (step->ops.count > 1 || op->operands.count != 2))
        fault = "a chain is made of one op that has two operands";
    else if (pattern->repeat >= REPEAT_ANY && pattern->settings.count > (size_t)step->as_written)
        fault = "a repeated step takes no attributes";
    if (fault)
        report_error(c->diagnostics, pattern->span, "%s", fault);
    return !fault;
}

bool is_order_setting(const Setting *setting)
{
    return same_text(setting->name.text, "commutes");
}

static void check_order(Checker *c, const Setting *setting, Value *step)
{
    bool commutes = false;
    for (size_t i = 0; i < step->ops.count; i++)
        commutes |= step->ops.at[i]->commutes;
    if (setting->value->kind != EXPR_NAME || !same_text(setting->value->name.text, "false"))
        report_error(c->diagnostics, setting->value->span,
                     "a rule can only forbid commuting, with 'commutes = false'");
    else if (!commutes)
        report_error(c->diagnostics, setting->name.span, "the operands of %s never commute",
                     value_op_names(c->arena, step));
    step->as_written = true;
}

bool check_ops(Checker *c, const Pattern *pattern, Value *step)
{
    bool fine = true;
    for (size_t i = 0; i < pattern->names.count; i++)
        fine &= add_op(c, pattern->names.at[i], step);
    for (size_t i = 0; fine && i < pattern->settings.count; i++)
        if (is_order_setting(&pattern->settings.at[i]))
            check_order(c, &pattern->settings.at[i], step);
    fine = fine && check_repeat(c, pattern, step);
    for (size_t i = 0; fine && pattern->repeat != REPEAT_CHAIN && i < step->ops.count; i++)
        fine = check_operand_count(c, pattern, step->ops.at[i]);

    if (!fine)
        step->ops.count = 0;
    else if (op_is_view(step->ops.at[0]))
        step->kind = pattern->repeat == REPEAT_ANY ? VALUE_VIEWS : VALUE_VIEW;
    return fine;
}

static void check_edge(Checker *c, const Op *op, size_t index, const Edge *edge)
{
    const Operand *operand = &op->operands.at[index];
    if (edge->optional && !operand->optional) {
        report_error(c->diagnostics, edge->span, "the operand '%s' of %s is not optional",
                     operand->name.text, op->name.text);
        report_note(c->diagnostics, NOWHERE, "to make the whole step optional, write %s?(...)",
                    op->name.text);
    }
    if (edge->broadcast && !operand_may_repeat(op, index))
        report_error(c->diagnostics, edge->span, "%s never repeats its operand '%s'", op->name.text,
                     operand->name.text);
}

void check_operands(Checker *c, const Pattern *pattern, Value *step)
{
    for (size_t i = 0; i < step->operands.count; i++) {
        const Pattern *operand = pattern->operands.at[i];
        bool left_out = operand->kind == PATTERN_NAME && same_text(operand->names.at[0].text, "_");
        for (size_t k = 0; k < step->ops.count; k++) {
            check_edge(c, step->ops.at[k], i, &step->operands.at[i]);
            left_out &= step->ops.at[k]->operands.at[i].optional;
        }
        if (left_out)
            step->operands.at[i].value = NULL;
    }
}
