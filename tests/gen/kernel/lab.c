#include "tests/gen/kernel/lanes.h"

#include "tests/gen/kernel/reference.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <math.h>
#include <solder/sched.h>
#include <solder/tables.h>
#include <solder/verify.h>
#include <solder/width.h>
#include <stdlib.h>

extern const solder_rules lab_rules;
extern const solder_dialect lab_dialect;
extern const solder_cpu_kernel lab_cpu_kernels[];

int lanes_limit = 16;

typedef enum { COMPILED, GENERAL, SPECIALIZED } Runner;
static const char *const RUNNER_NAMES[] = {"compiled C", "the general GPU kernel",
                                           "the specialized GPU kernel"};

static struct {
    Tensor tensors[MAX_TENSORS];
    solder_id count;
    Memory start; /* each storage is a block of its exact size, so that ASan guards its ends */
    uint32_t random;
    const solder_cpu_kernel *kernel;
    size_t blocks, workers;
    const char *refusal;
    Runner runner;
    Mutation mutation;
    const char *fault; /* the interpreter's */
} lab;

/* ---- Building ---- */

static const solder_type_info *type_info(const char *type)
{
    return &lab_dialect.types[solder_dialect_find_type(&lab_dialect, type)];
}

static int64_t bytes_of(const char *type, int64_t elements)
{
    return elements / type_info(type)->block_elements * type_info(type)->block_bytes;
}

static size_t storage_bytes(const Tensor *tensor)
{
    return (size_t)bytes_of(tensor->type, element_count(tensor));
}

static void release(Memory *memory)
{
    for (solder_id i = 0; i < lab.count; i++)
        free(memory->at[i]);
    *memory = (Memory){0};
}

void new_graph(void)
{
    release(&lab.start);
    lab.count = 0;
}

static Tensor *add(Tensor wish)
{
    ck_assert_int_lt(lab.count, MAX_TENSORS);
    Tensor *tensor = &lab.tensors[lab.count];
    *tensor = wish;
    tensor->id = lab.count++;
    for (int axis = 0; axis < 4 && !wish.nb[0]; axis++)
        tensor->nb[axis] = axis == 0   ? type_info(wish.type)->block_bytes
                           : axis == 1 ? bytes_of(wish.type, wish.shape.ne[0])
                                       : tensor->nb[axis - 1] * wish.shape.ne[axis - 1];
    if (!wish.base) {
        tensor->base = tensor;
        lab.start.at[tensor->id] = calloc(storage_bytes(tensor), 1);
    }
    return tensor;
}

void set_element(Tensor *leaf, int64_t index, double value)
{
    write_element(&lab.start, leaf, index, value);
}

Tensor *input(const char *type, Shape shape)
{
    Tensor *leaf = add((Tensor){.type = type, .shape = shape});
    for (int64_t i = 0; i < element_count(leaf); i++) {
        lab.random = lab.random * 1664525U + 1013904223U;
        set_element(leaf, i, (lab.random >> 8) * 0x1p-24 * 6 - 3);
    }
    return leaf;
}

Tensor *indices(const char *type, Shape shape, int64_t limit)
{
    Tensor *leaf = add((Tensor){.type = type, .shape = shape});
    for (int64_t i = 0; i < element_count(leaf); i++)
        set_element(leaf, i, (double)((i * 101 + 2) % limit));
    return leaf;
}

Tensor *node(Tensor wish)
{
    const Tensor *model = wish.base ? wish.base : wish.src[0];
    wish.type = wish.type ? wish.type : model->type;
    wish.shape = wish.shape.ne[0] ? wish.shape : model->shape;
    if (wish.base) {
        memcpy(wish.nb, model->nb, sizeof wish.nb);
        wish.offset = model->offset;
        wish.base = model->base;
    }
    return add(wish);
}

Tensor *view(Tensor *x, Shape shape, const int64_t *nb, int64_t offset)
{
    Tensor wish = {.op = nb ? "view" : "reshape",
                   .type = x->type,
                   .shape = shape,
                   .src = {x},
                   .base = x->base,
                   .offset = x->offset + offset};
    if (nb)
        memcpy(wish.nb, nb, sizeof wish.nb);
    return add(wish);
}

Tensor *reshaped(Tensor *x, Shape shape)
{
    return view(x, shape, NULL, 0);
}

Tensor *padded_input(const char *type, Shape shape)
{
    Shape wider = shape;
    wider.ne[0] += 3;
    Tensor *leaf = input(type, wider);
    return view(leaf, shape, leaf->nb, leaf->nb[0]);
}

Tensor *transposed_input(const char *type, Shape shape)
{
    Tensor *leaf = input(type, SHAPE(shape.ne[1], shape.ne[0], shape.ne[2], shape.ne[3]));
    const int64_t nb[] = {leaf->nb[1], leaf->nb[0], leaf->nb[2], leaf->nb[3]};
    return view(leaf, shape, nb, 0);
}

Tensor *output(Tensor *tensor)
{
    tensor->is_output = true;
    return tensor;
}

/* ---- Planning ---- */

static void describe(solder_graph *graph, const Tensor *tensor)
{
    solder_id src[3];
    size_t src_count = 0;
    for (size_t i = 0; i < COUNT_OF(src); i++) {
        src[i] = tensor->src[i] ? tensor->src[i]->id : SOLDER_NONE;
        src_count = tensor->src[i] ? i + 1 : src_count;
    }
    int32_t params[COUNT_OF(tensor->params)];
    memcpy(params, tensor->params, sizeof params);
    params[1] |= tensor->swapped;
    const solder_tensor_info info = {
        .size = sizeof info,
        .op = tensor->op ? solder_dialect_find_op(&lab_dialect, tensor->op) : SOLDER_OP_LEAF,
        .type = solder_dialect_find_type(&lab_dialect, tensor->type),
        .flags =
            (tensor->base != tensor ? SOLDER_VIEW : 0U) | (tensor->is_output ? SOLDER_OUTPUT : 0U),
        .rank = 4,
        .ne = tensor->shape.ne,
        .nb = tensor->nb,
        .src = src,
        .src_count = src_count,
        .params = params,
        .param_count = COUNT_OF(params),
        .base = tensor->base->id,
        .offset = tensor->offset};
    solder_error error;
    ck_assert_msg(solder_graph_add(graph, &info, &error) == SOLDER_OK, "%s", error.message);
}

static void note_refusal(void *observer, const solder_event *event)
{
    (void)observer;
    if (event->outcome == SOLDER_REFUSED && !*lab.refusal)
        lab.refusal = solder_guard_name(event->guard);
}

/* The newest, unless the graph has the op that it dropped. */
static uint32_t release_of_lab(void)
{
    for (solder_id i = 0; i < lab.count; i++)
        if (lab.tensors[i].op && strcmp(lab.tensors[i].op, "add1") == 0)
            return SOLDER_RELEASE(0, 21, 0);
    return SOLDER_RELEASE(1, 0, 0);
}

static solder_plan *plan_with(const char *rule)
{
    solder_graph *graph = solder_graph_create(&lab_dialect, "lab", release_of_lab(), NULL);
    for (solder_id i = 0; i < lab.count; i++)
        describe(graph, &lab.tensors[i]);
    solder_planner *planner = NULL;
    ck_assert_int_eq(solder_planner_create(&lab_rules, NULL, &planner, NULL), SOLDER_OK);
    for (const solder_cpu_kernel *kernel = lab_cpu_kernels; kernel->name; kernel++) {
        const bool wanted = strcmp(kernel->name, rule) == 0;
        solder_planner_enable(planner, kernel->name, wanted);
        lab.kernel = wanted ? kernel : lab.kernel;
    }
    const solder_plan_options options = {.size = sizeof options, .observe = note_refusal};
    solder_plan *plan = NULL;
    lab.refusal = "";
    ck_assert_int_eq(solder_planner_plan(planner, graph, &options, &plan, NULL), SOLDER_OK);
    ck_assert_int_eq(solder_verify(plan, NULL, NULL, NULL), SOLDER_OK);
    solder_planner_destroy(planner);
    return plan;
}

static void discard(solder_plan *plan)
{
    solder_graph *graph = (solder_graph *)solder_plan_graph(plan);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
}

const char *refusal_of(const char *rule)
{
    discard(plan_with(rule));
    return lab.refusal;
}

/* ---- Running ---- */

static Memory fresh_memory(void)
{
    Memory memory = {0};
    for (solder_id i = 0; i < lab.count; i++)
        if (lab.start.at[i]) {
            const size_t bytes = storage_bytes(&lab.tensors[i]);
            memory.at[i] = memcpy(malloc(bytes), lab.start.at[i], bytes);
        }
    return memory;
}

static void *locate(void *memory, solder_id id)
{
    const Tensor *other = lab.tensors[id].in_place_of;
    return ((Memory *)memory)->at[other ? other->id : id];
}

static size_t split(const solder_call *call, size_t workers)
{
    (void)workers;
    return lab.blocks = lab.workers ? lab.kernel->split(call, lab.workers) : lab.blocks;
}

static int interpret(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    lab.fault = interpret_lab_kernel(call, lab.runner == SPECIALIZED, lab.mutation);
    if (lab.fault && lab.fault != BAD_INDEX && !lab.mutation)
        ck_abort_msg("%s, %s: %s", lab.kernel->name, RUNNER_NAMES[lab.runner], lab.fault);
    return lab.fault ? SOLDER_INVALID : 0;
}

static solder_status run(const solder_plan *plan, Memory *memory, size_t blocks)
{
    solder_cpu_kernel kernel = *lab.kernel;
    kernel.split = split;
    if (lab.runner != COMPILED)
        kernel = (solder_cpu_kernel){kernel.name, .run = interpret};
    lab.blocks = blocks;
    const solder_sched_options options = {.size = sizeof options, .threads = 1};
    const solder_host host = {.size = sizeof host,
                              .kernels = &kernel,
                              .kernel_count = 1,
                              .locate = locate,
                              .context = memory};
    solder_sched *sched = NULL;
    solder_program *program = NULL;
    solder_error error;
    ck_assert_int_eq(solder_sched_create(&options, &sched, NULL), SOLDER_OK);
    ck_assert_msg(solder_program_prepare(sched, plan, &host, &program, &error) == SOLDER_OK,
                  "%s (refused by: %s)", error.message, lab.refusal);
    const solder_status status = solder_program_run(program, NULL);
    solder_program_destroy(program);
    solder_sched_destroy(sched);
    return status;
}

static solder_status status_with(const char *rule, Runner runner)
{
    solder_plan *plan = plan_with(rule);
    lab.runner = runner;
    Memory memory = fresh_memory();
    const solder_status status = run(plan, &memory, 1);
    release(&memory);
    discard(plan);
    lab.runner = COMPILED;
    return status;
}

solder_status run_status(const char *rule)
{
    const solder_status status = status_with(rule, COMPILED);
    ck_assert_int_eq(status_with(rule, GENERAL), status);
    ck_assert_int_eq(status_with(rule, SPECIALIZED), status);
    return status;
}

const char *fault_of_mutant(const char *rule, bool specialized, Mutation mutation)
{
    lab.mutation = mutation;
    status_with(rule, specialized ? SPECIALIZED : GENERAL);
    lab.mutation = NULL;
    return lab.fault ? lab.fault : "";
}

size_t blocks_for(const char *rule, size_t workers)
{
    lab.workers = workers;
    ck_assert_int_eq(status_with(rule, COMPILED), SOLDER_OK);
    lab.workers = 0;
    return lab.blocks;
}

static bool is_overwritten(const Tensor *leaf)
{
    for (solder_id i = 0; i < lab.count; i++)
        if (lab.tensors[i].in_place_of == leaf)
            return true;
    return false;
}

static void compare(const Memory *expected, const Memory *actual, const Tensor *tensor)
{
    const double tolerance = strcmp(tensor->type, "f16") == 0    ? 1e-3
                             : strcmp(tensor->type, "bf16") == 0 ? 8e-3
                                                                 : 1e-5;
    for (int64_t i = 0; i < element_count(tensor); i++) {
        const double wanted = read_element(expected, tensor, i);
        const double got =
            read_element(actual, tensor->in_place_of ? tensor->in_place_of : tensor, i);
        const bool close = isfinite(wanted) && fabs(got - wanted) <= tolerance * (1 + fabs(wanted));
        if (!close && got != wanted && !(isnan(got) && isnan(wanted)))
            ck_abort_msg("%s, %s, %d lanes, %zu blocks: element %d of tensor %d (%s) is %g, not %g",
                         lab.kernel->name, RUNNER_NAMES[lab.runner], lanes_limit, lab.blocks,
                         (int)i, tensor->id, tensor->op ? tensor->op : "a leaf", got, wanted);
    }
}

static void check_run(const solder_plan *plan, const Memory *expected, size_t blocks)
{
    Memory actual = fresh_memory();
    ck_assert_int_eq(run(plan, &actual, blocks), SOLDER_OK);
    for (solder_id i = 0; i < lab.count; i++) {
        const Tensor *tensor = &lab.tensors[i];
        if (tensor->is_output || (!tensor->op && !is_overwritten(tensor)))
            compare(expected, &actual, tensor);
    }
    release(&actual);
}

void expect_agreement(const char *rule)
{
    solder_plan *plan = plan_with(rule);
    ck_assert_msg(solder_plan_count(plan) == 1, "%s leaves %zu commands (refused by: %s)", rule,
                  solder_plan_count(plan), lab.refusal);
    Memory expected = fresh_memory();
    for (solder_id i = 0; i < lab.count; i++)
        if (lab.tensors[i].op && !strstr("view reshape", lab.tensors[i].op))
            compute_reference(&expected, &lab.tensors[i]);
    for (lanes_limit = 4; lanes_limit <= 16 && solder_widest_lanes() == lanes_limit;
         lanes_limit *= 2) {
        check_run(plan, &expected, 1);
        check_run(plan, &expected, 5);
    }
    for (lab.runner = GENERAL; lab.runner <= SPECIALIZED; lab.runner++)
        check_run(plan, &expected, 1);
    lab.runner = COMPILED;
    release(&expected);
    discard(plan);
    new_graph();
}

static void check_bytes(const solder_plan *plan, solder_status status, const char *hex)
{
    const Tensor *storage = lab.tensors[lab.count - 1].base;
    Memory memory = fresh_memory();
    ck_assert_int_eq(run(plan, &memory, 1), status);
    const char *got = "";
    for (size_t i = 0; i < storage_bytes(storage); i++)
        got = TEXT("%s%02x", got, (unsigned char)memory.at[storage->id][i]);
    ck_assert_msg(strcmp(got, hex) == 0, "%s, %d lanes: %s", RUNNER_NAMES[lab.runner], lanes_limit,
                  got);
    release(&memory);
}

void expect_bytes(const char *rule, solder_status status, const char *hex)
{
    solder_plan *plan = plan_with(rule);
    for (lanes_limit = 4; lanes_limit <= 16 && solder_widest_lanes() == lanes_limit;
         lanes_limit *= 2)
        check_bytes(plan, status, hex);
    for (lab.runner = GENERAL; lab.runner <= SPECIALIZED; lab.runner++)
        check_bytes(plan, status, hex);
    lab.runner = COMPILED;
    discard(plan);
    new_graph();
}

void expect_repeats_of_first(const char *rule, int64_t count)
{
    const Tensor *last = &lab.tensors[lab.count - 1];
    solder_plan *plan = plan_with(rule);
    Memory memory = fresh_memory();
    ck_assert_int_eq(run(plan, &memory, 1), SOLDER_OK);
    const float *values = (const float *)(const void *)memory.at[last->id];
    for (int64_t i = 0, end = element_count(last); i < end; i++)
        if (values[i] == 0 || (i >= count && values[i] != values[i - count]))
            ck_abort_msg("element %d is %g", (int)i, values[i]);
    release(&memory);
    discard(plan);
}
