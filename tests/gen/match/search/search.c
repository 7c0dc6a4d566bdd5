/* Generated matchers find exactly the forms that a naive one does, however a rule's options, sinks
 * and blocks are tangled. SEED=N tries other rules. */
#include "tests/gen/match/search/naive.h"
#include "tests/gen/match/search/random.h"
#include "tests/support/command.h"
#include "tests/support/rules.h"

#include <dlfcn.h>
#include <solder/planner.h>
#include <stdlib.h>

enum { RULES = 50, GRAPHS = 20 };

typedef struct {
    const Program *program;
    Names forms[RULES];
} Offers;

static const char *random_rules(Random *random)
{
    const char *table = "op neg(x) { } op add(a, b) { commutes } op sub(a, b) { }"
                        "op reshape(x) { view = fixed } type f32 { bytes = 4 }"
                        "dialect few { release = \"1.0.0\" }\n";
    const char *all = table;
    for (int count = 0; count < RULES;) {
        const char *rule = random_rule(random, TEXT("r%d", count));
        Diagnostics *diagnostics = new_diagnostics();
        if (generate_text(diagnostics, TEXT("%s%s", table, rule), (GenerateOptions){0})) {
            all = TEXT("%s%s", all, rule);
            count++;
        }
        ck_assert_msg(!strstr(printed(diagnostics), "internal error"), "%s", rule);
    }
    return all;
}

static void *compile_rules(const Generated *generated)
{
    scratch_file(generated->header.name, generated->header.text);
    const char *source = scratch_file(generated->source.name, generated->source.text);
    const char *module = scratch_path("rules.so");
    const char *command =
        "cc -Wall -Wextra -Wconversion -Iruntime/include -shared -fPIC \"$0\" -o \"$1\"";
    output_of(SOLDER_WITH((Setup){.program = "/bin/sh"}, "-c", command, source, module));
    void *handle = dlopen(module, RTLD_NOW);
    ck_assert_msg(handle, "%s", dlerror());
    return handle;
}

static void note_offer(void *observer, const solder_event *event)
{
    Offers *offers = observer;
    const Rule *rule = offers->program->rules.at[event->rule];
    solder_id ids[MAX_VALUES] = {0};
    for (size_t i = 0; i < event->value_count; i++)
        for (size_t k = 0; k < rule->values.count; k++)
            if (strcmp(event->names[i], rule->values.at[k]->name) == 0)
                ids[k] = event->values[i];
    names_claim(&offers->forms[event->rule], form_text(rule, ids));
}

/* A form that was offered twice is in its set under a second spelling, which the other lacks. */
static void assert_subset(const Names *some, const Names *all, const Rule *rule, const char *fault)
{
    for (size_t i = 0; i < some->capacity; i++)
        if (some->slots[i] && !names_contain(all, some->slots[i]))
            ck_abort_msg("%s:%s\n%s", fault, some->slots[i],
                         span_text(test_arena(), rule->syntax->span));
}

/* Returns how many forms there are. */
static size_t compare_on(const solder_graph *graph, const solder_planner *planner,
                         const Program *program)
{
    Offers offers = {.program = program};
    for (size_t i = 0; i < RULES; i++)
        offers.forms[i].arena = test_arena();
    const solder_plan_options options = {
        .size = sizeof options, .observe = note_offer, .observer = &offers};
    solder_plan *plan;
    ck_assert_int_eq(solder_planner_plan(planner, graph, &options, &plan, NULL), SOLDER_OK);
    solder_plan_destroy(plan);
    size_t count = 0;
    for (size_t i = 0; i < RULES; i++) {
        const Names expected = naive_forms(program->rules.at[i], graph);
        assert_subset(&expected, &offers.forms[i], program->rules.at[i], "missed");
        assert_subset(&offers.forms[i], &expected, program->rules.at[i], "wrongly offered");
        count += expected.count;
    }
    return count;
}

TEST(generated_matchers_offer_each_form_once_and_nothing_else)
{
    const char *given = getenv("SEED");
    Random random = {given ? strtoull(given, NULL, 10) : 1};
    const Generated *generated =
        generate_text(new_diagnostics(), random_rules(&random), (GenerateOptions){0});
    void *module = compile_rules(generated);
    const solder_rules *rules = dlsym(module, "fusion_rules");
    solder_planner *planner;
    ck_assert_int_eq(solder_planner_create(rules, NULL, &planner, NULL), SOLDER_OK);
    size_t forms = 0;
    for (int i = 0; i < GRAPHS; i++) {
        solder_graph *graph = random_graph(&random, solder_rules_dialect(rules));
        forms += compare_on(graph, planner, generated->program);
        solder_graph_destroy(graph);
    }
    ck_assert_uint_gt(forms, (size_t)RULES * GRAPHS / 2);
    solder_planner_destroy(planner);
    dlclose(module);
}
END_TEST
