#include "gen/examples/evaluate.h"

#include "gen/examples/extent.h"
#include "gen/table/formula.h"

#include <string.h>

/* ---- Names ---- */

const Symbol *find_symbol(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->symbols.count; i++)
        if (!strcmp(scope->symbols.at[i].name, name))
            return &scope->symbols.at[i];
    return NULL;
}

static void report_unknown(const Scope *scope, Name name)
{
    const OpTable *table = scope->table;
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < scope->symbols.count; i++)
        spelling_consider(&spelling, scope->symbols.at[i].name);
    table_suggest_types(table, &spelling);
    for (size_t i = 0; i < table->enums.count; i++)
        for (size_t j = 0; j < table->enums.at[i]->constants.count; j++)
            spelling_consider(&spelling, table->enums.at[i]->constants.at[j].name.text);
    report_error(scope->diagnostics, name.span, "'%s' is not defined above", name.text);
    if (spelling.best)
        report_spelling(scope->diagnostics, &spelling);
    else
        report_note(scope->diagnostics, NOWHERE,
                    "a test declares its leaves: %s = input f32[64, 4]", name.text);
}

static const Term *name_in_test(const Typer *t, Name name, const Term *like)
{
    (void)like;
    const Scope *scope = t->context;
    const Symbol *symbol = find_symbol(scope, name.text);
    if (symbol && symbol->id < 0)
        return NULL;
    if (symbol)
        return new_term(t->diagnostics->arena,
                        (Term){TERM_TENSOR, SORT_TENSOR, name.span, .index = (size_t)symbol->id});
    const Term *constant = find_shape_constant(t, scope->table, name);
    if (!constant)
        report_unknown(scope, name);
    return constant;
}

static int find_tensor(const Typer *t, const Expr *expr)
{
    const Datum id = evaluate(t->context, expr, SORT_TENSOR);
    return id.known ? (int)id.integer : -1;
}

static const Term *field_in_test(const Typer *t, const Expr *field)
{
    return check_shape_field(t, field, find_tensor);
}

static const Term *call_in_test(const Typer *t, const Expr *call)
{
    return check_shape_call(t, call, find_tensor);
}

static Typer test_typer(const Scope *scope)
{
    return (Typer){scope->diagnostics, TYPING_SHAPE, name_in_test,
                   field_in_test,      call_in_test, .context = scope};
}

const Term *look_up(const Scope *scope, Name name)
{
    const Typer t = test_typer(scope);
    return name_in_test(&t, name, NULL);
}

/* ---- Facts ---- */

typedef struct {
    const Scope *scope;
    const TestTensor *node; /* whose op the term belongs to, or NULL for a term of the test */
} EvalContext;

const TestTensor *test_operand(const TestGraph *graph, const TestTensor *node, size_t index)
{
    const int32_t id = index < node->src.count ? node->src.at[index] : NO_TENSOR;
    return id >= 0 && (size_t)id < graph->tensors.count ? graph->tensors.at[id] : NULL;
}

static Datum read_tensor(const OpTable *table, const TestTensor *tensor, const Term *fact)
{
    if (fact->kind == TERM_HAS)
        return integer_datum(tensor != NULL);
    if (!tensor)
        return (Datum){.fault = "this operand is absent", .culprit = fact};
    switch (fact->kind) {
    case TERM_NE:
        return integer_datum(tensor->ne[fact->integer]);
    case TERM_NB:
        return integer_datum(tensor->nb[fact->integer]);
    case TERM_TYPE:
        return integer_datum(tensor->type - table->types.at);
    case TERM_BYTES:
        return integer_datum(byte_span(tensor));
    case TERM_COUNT:
        return integer_datum(element_count(tensor));
    default:
        return integer_datum((int64_t)fact->index);
    }
}

static Datum read_fact(const void *context, const Term *fact)
{
    const EvalContext *eval = context;
    const TestGraph *graph = eval->scope->graph;
    if (!eval->node)
        return read_tensor(eval->scope->table, graph->tensors.at[fact->index], fact);
    if (fact->kind == TERM_SINCE)
        return integer_datum(graph->release >= fact->integer);
    if (fact->kind != TERM_ATTRIBUTE)
        return read_tensor(eval->scope->table,
                           fact->index == eval->node->op->operands.count
                               ? eval->node
                               : test_operand(graph, eval->node, fact->index),
                           fact);
    const double value = eval->node->attributes[fact->index];
    return fact->sort == SORT_INT ? integer_datum((int64_t)value) : real_datum(value);
}

Datum evaluate_for_step(const Scope *scope, const TestTensor *node, const Term *term)
{
    const Datum datum = evaluate_term(&(Facts){read_fact, &(EvalContext){scope, node}}, term);
    if (datum.fault) {
        report_error(scope->diagnostics, node->span, "cannot shape this step: %s", datum.fault);
        report_note(scope->diagnostics, datum.culprit->span, "in this part of the op table");
    }
    return datum;
}

Datum evaluate(const Scope *scope, const Expr *expr, Sort sort)
{
    const Typer t = test_typer(scope);
    const Term *term = type_as(&t, expr, sort);
    const Datum datum =
        term ? evaluate_term(&(Facts){read_fact, &(EvalContext){scope, NULL}}, term) : (Datum){0};
    if (datum.fault)
        report_error(scope->diagnostics, datum.culprit->span, "%s", datum.fault);
    return datum;
}

Datum evaluate_list(const Scope *scope, const ExprList *elements, Span span)
{
    return evaluate(scope, &(Expr){EXPR_LIST, span, .operands = *elements}, SORT_LIST);
}
