#include "gen/examples/shape.h"

#include "gen/examples/extent.h"
#include "gen/table/settings.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    Diagnostics *diagnostics;
    const Scope *names; /* the test's */
    TestGraph *graph;
    TestTensor *node;
    const SettingList *settings;
    int64_t ne[TEST_RANK]; /* in place of the stated ones, or 0 */
} Step;

void set_sizes(TestTensor *tensor, const Datum *list)
{
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        tensor->ne[axis] = axis < list->length ? list->list[axis] : 1;
}

void share_window(TestTensor *node, const TestTensor *operand)
{
    node->type = operand->type;
    node->base = operand->base;
    node->offset = operand->offset;
    memcpy(node->ne, operand->ne, sizeof node->ne);
    memcpy(node->nb, operand->nb, sizeof node->nb);
}

bool check_window(Diagnostics *diagnostics, const TestGraph *graph, const TestTensor *tensor)
{
    const char *fault = extent_fault(tensor);
    if (fault) {
        report_error(diagnostics, tensor->span, "%s %s", describe_shape(diagnostics->arena, tensor),
                     fault);
        return false;
    }
    if ((size_t)tensor->base == graph->tensors.count)
        return true;
    const TestTensor *base = graph->tensors.at[tensor->base];
    if (tensor->offset + byte_span(tensor) <= byte_span(base))
        return true;
    report_error(diagnostics, tensor->span,
                 "this view ends at byte %" PRId64 " of a storage of %" PRId64 " bytes",
                 tensor->offset + byte_span(tensor), byte_span(base));
    report_note(diagnostics, base->span, "the storage is this %s",
                describe_shape(diagnostics->arena, base));
    return false;
}

static const TestTensor *operand_at(const Step *step, size_t index)
{
    return test_operand(step->graph, step->node, index);
}

static const Expr *stated(const Step *step, const char *name)
{
    return setting_value(step->diagnostics, step->settings, name);
}

/* Always returns false. */
static bool report_misfit(const Step *step, const char *need, Span place)
{
    Arena *arena = step->diagnostics->arena;
    const Op *op = step->node->op;
    const char *shapes = NULL;
    for (size_t i = 0; i < op->operands.count; i++)
        if (operand_at(step, i))
            shapes = arena_format(arena, "%s%s%s is %s", shapes ? shapes : "", shapes ? ", " : "",
                                  op->operands.at[i].name.text,
                                  describe_shape(arena, operand_at(step, i)));
    report_error(step->diagnostics, step->node->span, "%s needs %s", op->name.text, need);
    if (shapes)
        report_note(step->diagnostics, place, "here %s", shapes);
    return false;
}

static bool check_settings(const Step *step)
{
    static const char *const by_kind[][5] = {[OP_COMPUTES] = {"ne", "type"},
                                             [OP_OPAQUE] = {"ne", "type"},
                                             [OP_FIXED_VIEW] = {"ne"},
                                             [OP_FREE_VIEW] = {"ne", "nb", "offset", "axes"}};
    const Op *op = step->node->op;
    const size_t count = op->attributes.count;
    const size_t errors = step->diagnostics->errors;
    const char **known = arena_alloc(step->diagnostics->arena, count + 5, sizeof *known);
    for (size_t i = 0; i < count; i++)
        known[i] = op->attributes.at[i].name.text;
    memcpy(known + count, by_kind[op->kind], sizeof *by_kind);
    check_setting_names(step->diagnostics, step->settings, known);
    return step->diagnostics->errors == errors;
}

static Datum attribute_value(const Step *step, const Attribute *attribute)
{
    const Sort sort = attribute->is_float ? SORT_DOUBLE : SORT_INT;
    const Expr *given = stated(step, attribute->name.text);
    if (given)
        return evaluate(step->names, given, sort);
    if (attribute->typical && releases_include(attribute_releases(attribute), step->graph->release))
        return evaluate_for_step(step->names, step->node, attribute->typical);
    return attribute->is_float ? real_datum(attribute->default_value)
                               : integer_datum((int64_t)attribute->default_value);
}

static bool bind_attributes(Step *step)
{
    Arena *arena = step->diagnostics->arena;
    const Op *op = step->node->op;
    const double *preset = step->node->attributes;
    double *values = arena_alloc(arena, op->attributes.count, sizeof *values);
    step->node->attributes = values;
    for (size_t i = 0; i < op->attributes.count; i++) {
        const Attribute *attribute = &op->attributes.at[i];
        Datum value = !preset || isnan(preset[i]) ? attribute_value(step, attribute)
                      : attribute->is_float       ? real_datum(preset[i])
                                                  : integer_datum((int64_t)preset[i]);
        if (!value.known)
            return false;
        if (attribute->is_float)
            value = real_datum((float)value.real);
        else if (value.integer < INT32_MIN || value.integer > INT32_MAX) {
            report_error(step->diagnostics, step->node->span, "'%s' does not fit 32 bits",
                         attribute->name.text);
            return false;
        }
        values[i] = value.real;
    }
    return true;
}

static bool all_hold(const Step *step, const TermList *needs)
{
    for (size_t i = 0; i < needs->count; i++) {
        const Term *need = needs->at[i];
        const Datum holds = evaluate_for_step(step->names, step->node, need);
        if (!holds.known)
            return false;
        if (!holds.integer)
            return report_misfit(step, span_text(step->diagnostics->arena, need->span), need->span);
    }
    return true;
}

static bool check_needs(const Step *step)
{
    const Op *op = step->node->op;
    return all_hold(step, &op->needs) &&
           (!step->graph->states_release || all_hold(step, &op->release_needs));
}

static bool repeats_to(const TestTensor *small, const TestTensor *large)
{
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        if (small->ne[axis] ? large->ne[axis] % small->ne[axis] : large->ne[axis])
            return false;
    return true;
}

/* What the table's roles and flags imply for a shaped node. */
static bool check_pairing(const Step *step)
{
    const TestTensor *node = step->node;
    const Op *op = node->op;
    for (size_t i = 0; i < op->operands.count; i++)
        if (op->operands.at[i].broadcast && operand_at(step, i) &&
            !repeats_to(operand_at(step, i), node))
            return report_misfit(step,
                                 arena_format(step->diagnostics->arena,
                                              "each size of %s to divide the result's",
                                              op->operands.at[i].name.text),
                                 NOWHERE);
    const TestTensor *first = operand_at(step, 0);
    if (op->split && first && operand_at(step, 1) &&
        memcmp(first->ne, operand_at(step, 1)->ne, sizeof first->ne) != 0)
        return report_misfit(step, "operands of one shape", NOWHERE);
    if (first && (op->in_order || op->kind == OP_FIXED_VIEW) &&
        element_count(first) != element_count(node))
        return report_misfit(step, "as many elements in its result as in its operand", NOWHERE);
    return true;
}

static bool shape_sizes(const Step *step)
{
    TestTensor *node = step->node;
    const Expr *given = stated(step, "ne");
    const Term *usual = node->op->ne;
    const TestTensor *first = operand_at(step, 0);
    if (!given && (usual ? usual->kind == TERM_UNKNOWN : !first))
        return report_misfit(step, "its shape stated: add ne = [...]", NOWHERE);
    if (!given && !usual) {
        memcpy(node->ne, first->ne, sizeof node->ne);
        if (node->op->split && !operand_at(step, 1))
            node->ne[0] /= 2;
        return true;
    }
    const Datum ne = given ? evaluate(step->names, given, SORT_LIST)
                           : evaluate_for_step(step->names, step->node, usual);
    set_sizes(node, &ne);
    for (size_t axis = 0; given && axis < TEST_RANK; axis++)
        node->ne[axis] = step->ne[axis] > 0 ? step->ne[axis] : node->ne[axis];
    return ne.known;
}

static bool shape_type(const Step *step)
{
    const Expr *given = stated(step, "type");
    const TestTensor *first = operand_at(step, 0);
    const Term *usual = step->node->op->type;
    const OpTable *table = step->names->table;
    if (step->node->type)
        return true;
    if (!given && !usual) {
        step->node->type = first ? first->type : table_find_type(table, "f32");
        return true;
    }
    const Datum type = given ? evaluate(step->names, given, SORT_TYPE)
                             : evaluate_for_step(step->names, step->node, usual);
    step->node->type = &table->types.at[type.integer];
    return type.known;
}

static bool shape_result(const Step *step, bool in_place)
{
    TestTensor *node = step->node;
    const Op *op = node->op;
    const Operand *into = op_into(op, step->graph->release);
    const TestTensor *home = into       ? operand_at(step, (size_t)(into - op->operands.at))
                             : in_place ? operand_at(step, 0)
                                        : NULL;
    const bool fresh = !into || !home;
    if (!fresh && (stated(step, "ne") || stated(step, "type")))
        return report_misfit(step, "no 'ne' or 'type', since it writes into an operand", NOWHERE);
    /* A test that states the shape takes the blame for it. */
    if (!stated(step, "ne") && !check_needs(step))
        return false;
    if (fresh && (!shape_sizes(step) || !shape_type(step)))
        return false;
    if (fresh && in_place &&
        (!home || home->type != node->type || memcmp(home->ne, node->ne, sizeof node->ne) != 0))
        return report_misfit(step, "its first operand's shape and type to work in place", NOWHERE);
    if (home)
        share_window(node, home);
    else
        pack_strides(node, 0);
    return true;
}

static size_t count_unmet(const Scope *scope, const TestTensor *node, const TermList *conditions)
{
    size_t unmet = 0;
    for (size_t i = 0; i < conditions->count; i++) {
        const Datum holds = evaluate_for_step(scope, node, conditions->at[i]);
        unmet += !holds.known || !holds.integer;
    }
    return unmet;
}

static void count_misfits(const Step *step)
{
    const TestTensor *node = step->node;
    const Op *op = node->op;
    Diagnostics unheard = {.arena = step->diagnostics->arena};
    const Scope scope = {&unheard, step->names->table, .graph = step->graph};
    step->graph->misfits +=
        count_unmet(&scope, node, &op->asserts) + count_unmet(&scope, node, &op->release_needs);
    if (op_is_view(op) || !stated(step, "ne"))
        return;
    step->graph->misfits += count_unmet(&scope, node, &op->needs);
    if (op->ne && op->ne->kind == TERM_UNKNOWN)
        return;
    TestTensor usual = *node;
    const Step unstated = {&unheard, &scope, step->graph, &usual, .settings = &(SettingList){0}};
    step->graph->misfits +=
        !shape_sizes(&unstated) || memcmp(usual.ne, node->ne, sizeof usual.ne) != 0;
}

/* Axis i of the operand becomes axis axes[i]. */
static bool permute(const Step *step, const Datum *axes)
{
    const TestTensor *operand = operand_at(step, 0);
    unsigned seen = 0;
    for (size_t from = 0; from < TEST_RANK; from++) {
        const int64_t to = from < axes->length ? axes->list[from] : (int64_t)from;
        if (to < 0 || to >= TEST_RANK || seen >> to & 1U)
            return report_misfit(step, "each of the axes 0 to 3 once", NOWHERE);
        seen |= 1U << to;
        step->node->ne[to] = operand->ne[from];
        step->node->nb[to] = operand->nb[from];
    }
    return true;
}

static bool place_view(const Step *step)
{
    const Expr *strides = stated(step, "nb");
    const Expr *start = stated(step, "offset");
    const Datum nb = strides ? evaluate(step->names, strides, SORT_LIST) : (Datum){.known = true};
    const Datum offset = start ? evaluate(step->names, start, SORT_INT) : integer_datum(0);
    if (!nb.known || !offset.known)
        return false;
    if (offset.integer < 0 || offset.integer > MAX_TEST_BYTES)
        return report_misfit(step, "an offset from 0 to 2^40", NOWHERE);
    memcpy(step->node->nb, nb.list, sizeof nb.list);
    pack_strides(step->node, nb.length);
    step->node->offset += offset.integer;
    return true;
}

static bool shape_view(const Step *step)
{
    const Op *op = step->node->op;
    const Expr *given = stated(step, "axes");
    share_window(step->node, operand_at(step, 0));
    if (given || op->axes) {
        if (step->settings->count > (given ? 1U : 0U))
            return report_misfit(step, "no other setting when it exchanges axes", NOWHERE);
        const Datum axes = given ? evaluate(step->names, given, SORT_LIST)
                                 : evaluate_for_step(step->names, step->node, op->axes);
        return axes.known && permute(step, &axes);
    }
    if (!op->ne && !stated(step, "ne"))
        return report_misfit(step, "axes = [...]", NOWHERE);
    if (op->kind == OP_FIXED_VIEW && !is_contiguous(step->node))
        return report_misfit(step, "a contiguous operand", NOWHERE);
    return shape_sizes(step) && place_view(step);
}

bool shape_node(const Scope *names, TestGraph *graph, TestTensor *node, const SettingList *settings,
                bool in_place)
{
    Step step = {
        .diagnostics = names->diagnostics,
        .names = names,
        .graph = graph,
        .node = node,
        .settings = settings,
    };
    memcpy(step.ne, node->ne, sizeof step.ne);
    const bool is_view = op_is_view(node->op);
    if (is_view && in_place)
        return report_misfit(&step, "no 'inplace', since a view writes nothing", NOWHERE);
    const bool is_shaped = check_settings(&step) && bind_attributes(&step) &&
                           (is_view ? shape_view(&step) : shape_result(&step, in_place)) &&
                           check_window(step.diagnostics, graph, node) && check_pairing(&step);
    if (is_shaped)
        count_misfits(&step);
    return is_shaped;
}
