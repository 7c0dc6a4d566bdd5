/* A host with an IR of its own, which knows nothing of ggml:
 *
 *     solder gen calc.solder --standalone --prefix calc -o .
 *     cc main.c calc.c -lm */
#include "calc.h"

#include <stdio.h>

enum { LANES = 2, STEPS = 6 };

struct step {
    const char *op; /* NULL for an input */
    solder_id operands[2];
    float value[LANES];
};

static bool describe(solder_graph *graph, struct step *program, solder_error *error)
{
    static const int64_t shape[] = {LANES};
    for (struct step *step = program; step < program + STEPS; step++) {
        const solder_tensor_info info = {
            .size = sizeof info,
            .op = step->op ? solder_dialect_find_op(&calc_dialect, step->op) : SOLDER_OP_LEAF,
            .type = CALC_TYPE_F32,
            .flags = step == &program[STEPS - 1] ? SOLDER_OUTPUT : 0,
            .rank = 1,
            .ne = shape,
            .src = step->operands,
            .src_count = step->op ? 2 : 0,
            .host = step,
        };
        if (solder_graph_add(graph, &info, error) != SOLDER_OK)
            return false;
    }
    return true;
}

static void interpret(const struct step *program, struct step *step)
{
    const float *a = program[step->operands[0]].value, *b = program[step->operands[1]].value;
    for (int i = 0; i < LANES; i++)
        step->value[i] = step->op[0] == 'p' ? a[i] + b[i] : a[i] * b[i];
}

static void multiply_add(calc_multiply_add_tensors args)
{
    for (int i = 0; i < LANES; i++)
        args.y->value[i] = args.a->value[i] * args.b->value[i] + args.c->value[i];
}

static void run(const solder_plan *plan, const struct step *program)
{
    for (size_t i = 0; i < solder_plan_count(plan); i++) {
        const solder_command *command = solder_plan_at(plan, i);
        puts(solder_command_kernel_name(command));
        if (solder_command_kernel(command) == CALC_KERNEL_MULTIPLY_ADD)
            multiply_add(calc_multiply_add_args(command));
        else
            interpret(program, solder_command_node(command));
    }
    printf("%g %g\n", program[STEPS - 1].value[0], program[STEPS - 1].value[1]);
}

int main(void)
{
    /* (c + a * b) * a */
    struct step program[STEPS] = {
        {.value = {1, 2}},      {.value = {3, 4}},     {.value = {5, 6}},
        {"times", {0, 1}, {0}}, {"plus", {2, 3}, {0}}, {"times", {4, 0}, {0}},
    };
    solder_error error = {SOLDER_NO_MEMORY, "out of memory"};
    solder_graph *graph = solder_graph_create(&calc_dialect, "program", 0, NULL);
    solder_planner *planner = NULL;
    solder_plan *plan = NULL;
    const bool planned = graph && describe(graph, program, &error) &&
                         solder_planner_create(&calc_rules, NULL, &planner, &error) == SOLDER_OK &&
                         solder_planner_plan(planner, graph, NULL, &plan, &error) == SOLDER_OK;
    if (planned)
        run(plan, program);
    else
        fprintf(stderr, "%s\n", error.message);
    solder_plan_destroy(plan);
    solder_planner_destroy(planner);
    solder_graph_destroy(graph);
    return !planned;
}
