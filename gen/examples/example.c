#include "gen/examples/example.h"

#include "gen/examples/evaluate.h"
#include "gen/examples/release.h"
#include "gen/table/settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Diagnostics *diagnostics;
    const OpTable *table;
    const Unit *unit;
    Example *example;
} Reader;

static void check_known(const Reader *r, const ItemList *items, ItemKind kind, Name name)
{
    Spelling spelling = {.word = name.text};
    for (size_t i = 0; i < items->count; i++) {
        if (items->at[i]->kind != kind)
            continue;
        if (!strcmp(items->at[i]->name.text, name.text))
            return;
        spelling_consider(&spelling, items->at[i]->name.text);
    }
    report_error(r->diagnostics, name.span, "this file has no %s '%s'",
                 kind == ITEM_RULE ? "rule" : "extern", name.text);
    report_spelling(r->diagnostics, &spelling);
}

static void read_expectation(const Reader *r, const Statement *statement)
{
    static const char *const guards[] = {"outside-reader", "lost-write", "wiring", "coverage",
                                         "ordering",       "overlap",    "domain", NULL};
    Expectation expectation = {
        .kind = EXPECT_FIRES, .span = statement->span, .rule = statement->name.text};
    check_known(r, &r->unit->file->items, ITEM_RULE, statement->name);
    if (!strcmp(statement->word.text, "absent"))
        expectation.kind = EXPECT_ABSENT;
    else if (statement->guard.text) {
        expectation.kind = EXPECT_REFUSED;
        expectation.guard = statement->guard.text;
        if (!is_one_of(expectation.guard, guards))
            report_stranger(r->diagnostics, statement->guard, "a guard", guards);
    } else if (statement->values.count) {
        expectation.kind = EXPECT_COUNT;
        expectation.count = read_integer(r->diagnostics, statement->values.at[0], 0, INT32_MAX);
    }
    APPEND(r->diagnostics->arena, &r->example->expectations, expectation);
}

static void read_extern(const Reader *r, const Setting *setting)
{
    const Scope constants = {.diagnostics = r->diagnostics, .table = r->table};
    const ExternValue value = {setting->name.text,
                               evaluate(&constants, setting->value, SORT_INT).integer};
    check_known(r, &r->unit->visible, ITEM_EXTERN, setting->name);
    for (size_t i = 0; i < r->example->externs.count; i++)
        if (!strcmp(r->example->externs.at[i].name, value.name))
            report_error(r->diagnostics, setting->name.span, "'%s' is given twice", value.name);
    APPEND(r->diagnostics->arena, &r->example->externs, value);
}

static void read_captured(const Reader *r, Name file)
{
    const char *beside = r->unit->file->source->path;
    const char *slash = strrchr(beside, '/');
    const int folder = slash && *file.text != '/' ? (int)(slash + 1 - beside) : 0;
    const char *path = arena_format(r->diagnostics->arena, "%.*s%s", folder, beside, file.text);
    if (r->example->captured)
        report_error(r->diagnostics, file.span, "a test has only one graph");
    else if (access(path, R_OK) != 0) {
        report_error(r->diagnostics, file.span, "cannot read '%s': %s", path, strerror(errno));
        report_note(r->diagnostics, NOWHERE, "a graph is found beside the rule file");
    }
    r->example->captured = path;
}

static void read_statement(const Reader *r, const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_STEP:
    case STATEMENT_OUTPUT:
    case STATEMENT_PLACE:
        break;
    case STATEMENT_GRAPH:
        read_captured(r, statement->name);
        break;
    case STATEMENT_RELEASE:
        if (statement != stated_release(r->example->syntax))
            report_error(r->diagnostics, statement->span, "a test has only one release");
        break;
    case STATEMENT_EXTERN:
        for (size_t i = 0; i < statement->settings.count; i++)
            read_extern(r, &statement->settings.at[i]);
        break;
    case STATEMENT_EXPECT:
        read_expectation(r, statement);
        break;
    default:
        report_error(r->diagnostics, statement->span, "this statement belongs in a rule");
        report_note(r->diagnostics, NOWHERE,
                    "a test has steps, output, place, graph, release, extern and expect");
    }
}

static Example read_example(Diagnostics *diagnostics, const OpTable *table, const Unit *unit,
                            const Item *test)
{
    Example example = {.syntax = test};
    const Reader reader = {diagnostics, table, unit, &example};
    for (size_t i = 0; i < test->body.count; i++)
        read_statement(&reader, test->body.at[i]);

    const TestGraph *graph = build_test_graph(diagnostics, table, test, NULL);
    if (graph && (graph->tensors.count > 0) == (example.captured != NULL))
        report_error(diagnostics, test->name.span,
                     "a test needs either steps or graph \"FILE\", and not both");
    else if (example.captured && stated_release(test))
        report_error(diagnostics, stated_release(test)->span,
                     "a captured graph states its own release");
    else if (example.expectations.count == 0) {
        report_warning(diagnostics, test->name.span, "this test expects nothing");
        report_note(diagnostics, NOWHERE, "add 'expect RULE fires', 'refused GUARD' or 'absent'");
    }
    example.graph = example.captured ? NULL : graph;
    return example;
}

const ExampleList *check_examples(Diagnostics *diagnostics, const Library *library)
{
    const size_t errors = diagnostics->errors;
    ExampleList *examples = NEW(diagnostics->arena, ExampleList);
    for (size_t i = 0; i < library->units.count; i++) {
        const Unit *unit = &library->units.at[i];
        for (size_t j = 0; j < unit->file->items.count; j++) {
            const Item *item = unit->file->items.at[j];
            if (item->kind == ITEM_TEST && !item->broken) {
                const Example example = read_example(diagnostics, library->table, unit, item);
                APPEND(diagnostics->arena, examples, example);
            }
        }
    }
    return diagnostics->errors == errors ? examples : NULL;
}
