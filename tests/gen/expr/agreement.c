/* The evaluator, the generated matchers and the generated kernels give a term the same value. */
#include "gen/expr/evaluate.h"
#include "tests/gen/expr/generated/expr.h"
#include "tests/support/rules.h"
#include "tests/support/test.h"

#include <solder/planner.h>
#include <stdlib.h>

static const float ELEMENTS[] = {-7.5F, -3, -0.5F, 0, 1, 3, 9.25F};
static const int32_t NUMBERS[] = {INT32_MIN, -7, -2, -1, 0,  1,  2,      3,
                                  6,         31, 61, 62, 63, 64, 1 << 30};
static const int64_t NE[RANK] = {COUNT_OF(ELEMENTS), 1, 1, 1};
static const int64_t NB[RANK] = {sizeof(float), sizeof ELEMENTS, sizeof ELEMENTS, sizeof ELEMENTS};
enum { RULES = 8 };

typedef struct {
    int32_t params[2];
    size_t element;
} World;

static Datum read_fact(const void *context, const Term *fact)
{
    const World *world = context;
    switch (fact->kind) {
    case TERM_ATTRIBUTE:
        return integer_datum(world->params[*fact->text == 'b']);
    case TERM_NE:
        return integer_datum(NE[fact->integer]);
    case TERM_COORDINATE:
        return integer_datum((int64_t)world->element);
    default:
        ck_assert_int_eq(fact->kind, TERM_ELEMENT);
        return real_datum(ELEMENTS[world->element]);
    }
}

static Datum value_of(const Term *term, const World *world)
{
    return evaluate_term(&(Facts){read_fact, world}, term);
}

static const Op *op_of(const Rule *rule)
{
    return rule->values.at[rule->values.count - 1]->ops.at[0];
}

static solder_graph *graph_of(const Op *op, const World *world)
{
    solder_graph *graph = solder_graph_create(&expr_dialect, "graph", 0, NULL);
    solder_tensor_info info = {.size = sizeof info,
                               .op = SOLDER_OP_LEAF,
                               .type = EXPR_TYPE_F32,
                               .flags = SOLDER_INPUT,
                               .rank = RANK,
                               .ne = NE};
    ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    const solder_id leaf = 0;
    info.op = solder_dialect_find_op(&expr_dialect, op->name.text);
    info.flags = SOLDER_OUTPUT;
    info.src = &leaf;
    info.src_count = 1;
    info.params = world->params;
    info.param_count = COUNT_OF(world->params);
    ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    return graph;
}

static bool should_fire(const Rule *rule, const Command *command, const World *world)
{
    bool fires = true;
    for (size_t i = 0; i < rule->conditions.count; i++)
        fires &= value_of(rule->conditions.at[i].term, world).integer != 0;
    for (size_t i = 0; i < command->scalars.count; i++)
        fires &= value_of(command->scalars.at[i].term, world).known;
    return fires;
}

static void check_scalars(const Command *command, const solder_command *planned, const World *world)
{
    for (size_t i = 0; i < command->scalars.count; i++) {
        const Datum wanted = value_of(command->scalars.at[i].term, world);
        ck_assert_msg(wanted.is_real ? solder_command_float(planned, i) == wanted.real
                                     : solder_command_int(planned, i) == wanted.integer,
                      "%s of %d and %d", command->scalars.at[i].name, world->params[0],
                      world->params[1]);
    }
}

static void check_kernel(const Op *op, const solder_command *planned, World world)
{
    const solder_cpu_kernel *kernel = expr_cpu_kernels;
    while (strcmp(kernel->name, solder_command_kernel_name(planned)) != 0)
        kernel++;
    float x[COUNT_OF(ELEMENTS)], y[COUNT_OF(ELEMENTS)];
    memcpy(x, ELEMENTS, sizeof x);
    const solder_window windows[] = {{x, NE, NB, RANK, EXPR_TYPE_F32},
                                     {y, NE, NB, RANK, EXPR_TYPE_F32}};
    solder_call call = {sizeof call, planned, windows, .workers = 1};
    if (kernel->temporary_bytes)
        ck_assert_int_eq(posix_memalign(&call.temporary, 64, kernel->temporary_bytes(&call, 1)), 0);
    ck_assert_int_eq(kernel->run(&call, 0, 1), 0);
    free(call.temporary);
    for (world.element = 0; world.element < COUNT_OF(y); world.element++) {
        const double wanted = value_of(op->formula, &world).real;
        ck_assert_msg(y[world.element] == wanted, "%s of %g, %d and %d is %g, not %g",
                      op->name.text, x[world.element], world.params[0], world.params[1],
                      y[world.element], wanted);
    }
}

/* Returns whether the rule fired. */
static bool check_rule(solder_planner *planner, const Rule *rule, const World *world)
{
    const Command *command = rule->variants.at[0]->commands.at[0];
    solder_graph *graph = graph_of(op_of(rule), world);
    solder_plan *plan = NULL;
    ck_assert_int_eq(solder_planner_plan(planner, graph, NULL, &plan, NULL), SOLDER_OK);
    const solder_command *planned = solder_plan_at(plan, 0);
    const bool fired = solder_command_kernel(planned) >= SOLDER_KERNEL_FIRST;
    ck_assert_msg(fired == should_fire(rule, command, world), "%s of %d and %d",
                  rule->syntax->name.text, world->params[0], world->params[1]);
    if (fired)
        check_scalars(command, planned, world);
    if (command->generated)
        check_kernel(op_of(rule), planned, *world);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
    return fired;
}

TEST_EACH(generated_code_agrees_with_the_evaluator, RULES)
{
    const Generated *generated = generate_text(
        new_diagnostics(), file_text("tests/gen/expr/expr.solder"), (GenerateOptions){0});
    ck_assert_uint_eq(generated->program->rules.count, RULES);
    const Rule *rule = generated->program->rules.at[_i];
    solder_planner *planner = NULL;
    ck_assert_int_eq(solder_planner_create(&expr_rules, NULL, &planner, NULL), SOLDER_OK);
    for (size_t i = 0; i < RULES; i++)
        solder_planner_enable(planner, solder_rules_name(&expr_rules, i), false);
    solder_planner_enable(planner, rule->syntax->name.text, true);

    size_t fired = 0;
    const size_t count = COUNT_OF(NUMBERS);
    for (size_t i = 0; i < count * count; i++)
        fired +=
            check_rule(planner, rule, &(World){.params = {NUMBERS[i / count], NUMBERS[i % count]}});
    ck_assert_uint_gt(fired, count);
    ck_assert((fired == count * count) == rule->variants.at[0]->commands.at[0]->generated);
    solder_planner_destroy(planner);
}
END_TEST
