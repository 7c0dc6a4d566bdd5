#include "gen/tools/suggest/suggest.h"

#include "gen/examples/example.h"
#include "gen/examples/extent.h"
#include "gen/tools/suggest/draft.h"
#include "gen/tools/suggest/proof.h"
#include "grammar/format.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rule, *test;
    Yield yield;
    size_t serial;
} Suggestion;
typedef LIST(Suggestion) SuggestionList;

/* Where the op table is. */
typedef struct {
    Arena *arena;
    const char *use;
    PathList folders;
} Preamble;

static Preamble find_preamble(Arena *arena, const OpTable *table)
{
    const char *path = table->name.span.source->path;
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    Preamble preamble = {arena,
                         .use = arena_format(arena, "use %.*s\n", (int)strcspn(file, "."), file)};
    APPEND(arena, &preamble.folders, slash ? arena_text(arena, path, (size_t)(file - path)) : ".");
    return preamble;
}

static const Source *as_source(const Preamble *preamble, const char *items)
{
    const char *text = arena_format(preamble->arena, "%s%s", preamble->use, items);
    /* No such folder exists, so `use` finds nothing beside it. */
    return source_from_text(preamble->arena, "<suggested>/rules", text, strlen(text));
}

/* Cutting sizes down can leave a view with only a part of its operand. */
static bool has_whole_views(const ExampleList *examples)
{
    for (size_t e = 0; e < examples->count; e++) {
        const TestGraph *graph = examples->at[e].graph;
        for (size_t i = 0; i < graph->tensors.count; i++) {
            const TestTensor *view = graph->tensors.at[i];
            if (view->op && op_reshapes(view->op) &&
                element_count(view) != element_count(graph->tensors.at[view->src.at[0]]))
                return false;
        }
    }
    return true;
}

static const Generated *generate_items(Diagnostics *diagnostics, const Preamble *preamble,
                                       const char *items)
{
    const Library *library =
        load_source(diagnostics, as_source(preamble, items), &preamble->folders);
    const ExampleList *examples = library ? check_examples(diagnostics, library) : NULL;
    return examples && has_whole_views(examples)
               ? generate(diagnostics, library, &(GenerateOptions){0})
               : NULL;
}

static bool compiles(const Preamble *preamble, const char *rule, const char *test)
{
    Arena scratch = {.exhausted = preamble->arena->exhausted};
    Diagnostics unheard = {.arena = &scratch};
    const bool fine =
        generate_items(&unheard, preamble, arena_format(&scratch, "%s%s", rule, test));
    arena_release(&scratch);
    return fine;
}

/* The compiler knows best what it can generate, and which sizes fit together. */
static void add_suggestion(const Preamble *preamble, const Draft *draft, SuggestionList *list)
{
    const char *rule = draft_rule(draft, true), *test = draft_test(draft, true);
    if (!compiles(preamble, rule, ""))
        rule = draft_rule(draft, false);
    if (compiles(preamble, rule, test) || compiles(preamble, rule, test = draft_test(draft, false)))
        APPEND(preamble->arena, list, (Suggestion){rule, test, .serial = list->count});
}

static SuggestionList draft_all(const Preamble *preamble, const Program *in_force,
                                const MotifList *motifs)
{
    Names taken = {.arena = preamble->arena};
    for (size_t i = 0; i < in_force->rules.count; i++)
        names_claim(&taken, in_force->rules.at[i]->syntax->name.text);
    for (size_t i = 0; i < in_force->kernels.count; i++)
        if (!names_contain(&taken, in_force->kernels.at[i]->name))
            names_claim(&taken, in_force->kernels.at[i]->name);
    SuggestionList list = {0};
    for (size_t i = 0; i < motifs->count; i++) {
        const Draft draft = draft_new(preamble->arena, motifs->at[i], &taken);
        add_suggestion(preamble, &draft, &list);
    }
    return list;
}

static int by_yield(const void *left, const void *right)
{
    const Suggestion *a = left, *b = right;
    const int order = yields_more(&b->yield, &a->yield) - yields_more(&a->yield, &b->yield);
    return order ? order : a->serial < b->serial ? -1 : 1;
}

static bool rank(Diagnostics *diagnostics, const Preamble *preamble, const SampleList *samples,
                 size_t most, SuggestionList *list)
{
    const char *rules = "";
    for (size_t i = 0; i < list->count; i++)
        rules = arena_format(preamble->arena, "%s%s", rules, list->at[i].rule);
    const Generated *generated = generate_items(diagnostics, preamble, rules);
    const Yield *yields = generated ? try_rules(diagnostics, generated, samples, most) : NULL;
    for (size_t i = 0; i < list->count && yields; i++)
        list->at[i].yield = yields[i];
    qsort(list->at, list->count, sizeof *list->at, by_yield);
    return yields != NULL;
}

static const char *spell_bytes(Arena *arena, double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 10 * 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        bytes /= 1024;
    return arena_format(arena, "%.0f %s", bytes, units[unit]);
}

static const char *spell_suggestion(Arena *arena, const Suggestion *suggestion)
{
    const Yield *yield = &suggestion->yield;
    return arena_format(
        arena,
        "\n/// Fires %s in %zu graph%s, and saves %zu command%s and %s of memory traffic.\n%s\n%s",
        times(arena, yield->fires), yield->graphs, plural(yield->graphs), yield->commands,
        plural(yield->commands), spell_bytes(arena, yield->bytes), suggestion->rule,
        suggestion->test);
}

const char *suggest_rules(Diagnostics *diagnostics, const Program *in_force,
                          const SampleList *samples, size_t most)
{
    enum { FEWEST_TRIED = 20 }; /* the guards may refuse the most promising */
    Arena *arena = diagnostics->arena;
    const Preamble preamble = find_preamble(arena, in_force->table);
    const MotifList all = find_motifs(arena, samples);
    const MotifList chosen =
        choose_motifs(arena, samples, &all, most > FEWEST_TRIED ? most : FEWEST_TRIED);
    SuggestionList list = draft_all(&preamble, in_force, &chosen);
    if (list.count > 0 && !rank(diagnostics, &preamble, samples, most, &list))
        return NULL;

    const char *items = "";
    for (size_t i = 0; i < list.count && list.at[i].yield.fires > 0; i++)
        items = arena_format(arena, "%s%s", items, spell_suggestion(arena, &list.at[i]));
    if (!*items)
        items = "\n// Nothing that recurs in these graphs is left to fuse.\n";
    return format_source(diagnostics, as_source(&preamble, items));
}
