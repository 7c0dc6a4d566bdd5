#include "tests/property/example.h"

#include "runtime/graph/plan.h"
#include "tests/property/machine.h"

#include <solder/memory.h>
#include <solder/verify.h>
#include <stdarg.h>

enum { ORDERS = 2 };

typedef struct {
    const Example *example;
    const solder_graph *graph;
    Reference reference;
    Forms forms;
    Events events;
    Random random;
    Tally *tally;
    Finding *finding;
} Check;

bool violated(Finding *finding, const char *property, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->detail, sizeof finding->detail, format, arguments);
    va_end(arguments);
    finding->property = property;
    return false;
}

void random_example(Example *example, RuleSet *set, uint64_t seed)
{
    Random random = {seed};
    const int first = below(&random, RULES_IN_A_SET);
    const int stride = 1 + below(&random, RULES_IN_A_SET / MAX_ACTIVE);
    example->set = set;
    example->seed = mix(seed, 1);
    example->active.count = 1 + below(&random, MAX_ACTIVE);
    for (int i = 0; i < example->active.count; i++)
        example->active.at[i] = &set->rules[(first + i * stride) % RULES_IN_A_SET];
    random_graph(&example->graph, &example->active, &random);
}

/* Returns NULL after noting why. */
static solder_plan *make_plan(Check *c, bool placed, Events *events)
{
    const solder_plan_options options = {.size = sizeof options,
                                         .placed = placed,
                                         .observe = events ? record_event : NULL,
                                         .observer = events};
    solder_plan *plan;
    solder_error error;
    if (solder_planner_plan(c->example->set->planner, c->graph, &options, &plan, &error) !=
        SOLDER_OK)
        violated(c->finding, "every graph has a plan", "%s", error.message);
    return plan;
}

static const char *mode_of(const solder_plan *plan)
{
    if (solder_plan_is_placed(plan))
        return plan->arena_offsets ? "placed, with scratch in the arena" : "placed";
    return plan->arena_offsets ? "in the arena" : "unplaced";
}

static solder_id run_in_some_orders(Check *c, const solder_plan *plan, Kernels kernels)
{
    solder_id wrong = NONE;
    for (int i = 0; i < ORDERS && wrong == NONE; i++, c->tally->runs++)
        wrong = run_plan(&c->reference, plan, kernels, &c->random);
    return wrong;
}

static bool is_right(Check *c, const solder_plan *plan)
{
    solder_error error;
    const solder_id wrong = run_in_some_orders(c, plan, AS_THE_RULE_SAYS);
    const bool accepted = solder_verify(plan, NULL, NULL, &error) == SOLDER_OK;
    if (wrong != NONE)
        return violated(c->finding, "a plan computes its graph", "%s, tensor %d differs; %s",
                        mode_of(plan), wrong, accepted ? "the verifier accepts it" : error.message);
    return accepted || violated(c->finding, "the verifier accepts the planner's plans", "%s, %s",
                                mode_of(plan), error.message);
}

static uint64_t digest_of(const solder_plan *plan)
{
    uint64_t digest = 0;
    for (const solder_command *command = plan->commands.at;
         command < plan->commands.at + plan->commands.count; command++) {
        digest = mix(mix(digest, command->kernel), (uint64_t)solder_command_node_id(command));
        for (uint32_t i = 0; i < command->deps.count; i++)
            digest = mix(digest, plan->deps.at[command->deps.first + i]);
        for (uint32_t i = 0; i < command->bindings.count; i++) {
            const solder_binding *binding = solder_command_binding(command, i);
            digest = mix(mix(digest, (uint64_t)binding->tensor), (uint64_t)binding->scratch);
        }
    }
    return digest;
}

static void count_encodings(Tally *tally, const solder_plan *plan)
{
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        const bool converts = solder_command_kernel(command) == SOLDER_KERNEL_ENCODE;
        tally->encodes += converts;
        for (size_t k = 0; !converts && k < solder_command_binding_count(command); k++) {
            const solder_binding *out = solder_command_binding(command, k);
            tally->shared_encodings += solder_binding_access(out) == SOLDER_WRITE &&
                                       out->scratch != NONE &&
                                       plan->scratch.at[out->scratch].encodes != NONE;
        }
    }
}

static bool assign_memory(Check *c, solder_plan *plan)
{
    solder_error error;
    return solder_plan_assign_memory(plan, &error) == SOLDER_OK ||
           violated(c->finding, "every plan has an arena", "%s", error.message);
}

static bool check_mutant(Check *c, solder_plan *plan)
{
    if (chance(&c->random, 50) && !assign_memory(c, plan))
        return false;
    const char *mutation = mutate_plan(plan, &c->random);
    if (!mutation)
        return true;
    const bool accepted = solder_verify(plan, NULL, NULL, NULL) == SOLDER_OK;
    const solder_id wrong = run_in_some_orders(c, plan, WHEREVER_IT_CAN);
    c->tally->mutants++;
    c->tally->accepted_mutants += accepted;
    c->tally->wrong_mutants += wrong != NONE;
    return !accepted || wrong == NONE ||
           violated(c->finding, "a plan that the verifier accepts computes its graph",
                    "%s, with %s, tensor %d differs", mode_of(plan), mutation, wrong);
}

static bool check_unobserved(Check *c, bool placed, uint64_t observed)
{
    solder_plan *plan = make_plan(c, placed, NULL);
    const bool fine = plan &&
                      (digest_of(plan) == observed ||
                       violated(c->finding, "observing changes no plan", "%s", mode_of(plan))) &&
                      check_mutant(c, plan);
    solder_plan_destroy(plan);
    return fine;
}

static bool check_mode(Check *c, bool placed)
{
    c->events.count = 0;
    c->events.incomplete = false;
    solder_plan *plan = make_plan(c, placed, &c->events);
    if (!plan)
        return false;
    const uint64_t digest = digest_of(plan);
    count_encodings(c->tally, plan);
    const bool fine =
        is_right(c, plan) &&
        agrees_with_naive(&c->example->graph, &c->forms, &c->events, plan, c->tally, c->finding) &&
        assign_memory(c, plan) && is_right(c, plan);
    solder_plan_destroy(plan);
    return fine && check_unobserved(c, placed, digest);
}

bool check_example(Example *example, Tally *tally, Finding *finding)
{
    static Check c;
    c.example = example;
    c.random = (Random){example->seed};
    c.tally = tally;
    c.finding = finding;
    finding->property = NULL;
    tally->graphs++;
    tally->tensors += example->graph.count;

    graph_place(&example->graph, c.random);
    run_graph(&c.reference, &example->graph);
    c.forms.count = 0;
    c.forms.overflowed = false;
    for (int i = 0; i < example->active.count; i++)
        naive_match(&example->graph, example->active.at[i], &c.forms);

    rule_set_enable(example->set, &example->active);
    solder_graph *graph =
        graph_export(&example->graph, solder_rules_dialect(example->set->compiled));
    c.graph = graph;
    const bool fine = check_mode(&c, false) && check_mode(&c, true);
    solder_graph_destroy(graph);
    return fine;
}
