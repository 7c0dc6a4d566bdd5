#include "gen/tools/run/plugin/check.h"

#include "gen/tools/exec/plugin/values.h"
#include "gen/tools/run/plugin/moves.h"
#include "gen/tools/run/plugin/policy.h"
#include "runtime/graph/plan.h"

#include <math.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 };

/* Some bytes of the device, copied to the host. */
typedef struct {
    struct ggml_tensor window;
    char *bytes;
} Saved;

typedef struct {
    Checker *checker;
    const CheckedRun *run;
    const solder_graph *graph;
    Range commands;
    const solder_id *covers;
    size_t cover_count;
    Pool pool;
    Moves moves;                    /* of the group's own results, to the checker's buffer */
    VECTOR(Saved) former, expected; /* of what ggml overwrites; of what the kernels write */
} GroupCheck;

/* ---- The device's memory ---- */

/* ggml copies only tensors, and finds the device by a tensor's buffer. */
static void transfer(const Checker *checker, const void *device, void *host, size_t bytes,
                     bool to_device)
{
    const size_t floats = (bytes + sizeof(float) - 1) / sizeof(float);
    const size_t row = floats * sizeof(float);
    struct ggml_tensor span = {.type = GGML_TYPE_F32,
                               .buffer = checker->buffer,
                               .ne = {(int64_t)floats, 1, 1, 1},
                               .nb = {sizeof(float), row, row, row},
                               .data = (void *)device};
    if (checker->backend)
        ggml_backend_synchronize(checker->backend);
    if (to_device)
        ggml_backend_tensor_set(&span, host, 0, bytes);
    else
        ggml_backend_tensor_get(&span, host, 0, bytes);
}

bool solder_checker_copy(const Checker *checker, void *to, const void *from, size_t bytes)
{
    char *copy = malloc(bytes);
    if (!copy)
        return false;
    transfer(checker, from, copy, bytes, false);
    transfer(checker, to, copy, bytes, true);
    free(copy);
    return true;
}

void solder_checker_release(Checker *checker)
{
    ggml_backend_buffer_free(checker->buffer);
    checker->buffer = NULL;
}

static bool reserve(Checker *checker, size_t bytes)
{
    if (checker->buffer && ggml_backend_buffer_get_size(checker->buffer) >= bytes)
        return true;
    solder_checker_release(checker);
    checker->buffer = ggml_backend_buft_alloc_buffer(
        checker->backend ? ggml_backend_get_default_buffer_type(checker->backend)
                         : ggml_backend_cpu_buffer_type(),
        2 * bytes + ALIGNMENT);
    return checker->buffer != NULL;
}

static bool save(GroupCheck *c, const struct ggml_tensor *window, Saved *saved)
{
    *saved = (Saved){*window, solder_pool_alloc(&c->pool, ggml_nbytes(window), 1)};
    if (saved->bytes)
        transfer(c->checker, window->data, saved->bytes, ggml_nbytes(window), false);
    return saved->bytes != NULL;
}

/* What a node writes: of a cache, only from the first row that it stores to the last. */
static struct ggml_tensor written_part(GroupCheck *c, const struct ggml_tensor *node)
{
    struct ggml_tensor part = *node;
    const struct ggml_tensor *ids = node->src[1];
    Saved rows;
    if (!solder_is_op(node, "SET_ROWS") || node->ne[2] * node->ne[3] > 1 ||
        !ggml_is_contiguous(ids) || ggml_is_empty(ids) || ids->op != GGML_OP_NONE ||
        !save(c, ids, &rows))
        return part;
    int64_t first = INT64_MAX, last = 0;
    for (int64_t i = 0; i < ggml_nelements(ids); i++) {
        const int64_t row = ggml_element_size(ids) == sizeof(int64_t)
                                ? ((int64_t *)(void *)rows.bytes)[i]
                                : ((int32_t *)(void *)rows.bytes)[i];
        first = row < first ? row : first;
        last = row > last ? row : last;
    }
    if (first >= 0 && last < node->ne[1]) {
        part.data = (char *)node->data + (size_t)first * node->nb[1];
        part.ne[1] = last - first + 1;
    }
    return part;
}

/* ---- ggml's side ---- */

static struct ggml_tensor *host_of(const GroupCheck *c, solder_id id)
{
    return solder_graph_host(c->graph, id);
}

static bool is_covered(const GroupCheck *c, solder_id id)
{
    for (size_t i = 0; i < c->cover_count; i++)
        if (c->covers[i] == id)
            return true;
    return false;
}

static size_t room_for(const GroupCheck *c, solder_id node)
{
    const size_t bytes = (size_t)c->graph->details.at[node].padded_bytes;
    return c->graph->tensors.at[node].base == node ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT
                                                   : 0;
}

/* A value that is fused away has no bytes that are safe to write. */
static bool list_moves(GroupCheck *c)
{
    size_t bytes = 0;
    for (size_t i = 0; i < c->cover_count; i++)
        bytes += room_for(c, c->covers[i]);
    if (!reserve(c->checker, bytes))
        return false;
    char *place = ggml_backend_buffer_get_base(c->checker->buffer);
    for (size_t i = 0; i < c->cover_count; place += room_for(c, c->covers[i++])) {
        for (solder_id id = c->covers[i]; (uint32_t)id < c->graph->tensors.count; id++) {
            const solder_tensor *tensor = &c->graph->tensors.at[id];
            if (tensor->base == c->covers[i] &&
                !PUSH(&c->pool, &c->moves, (Move){host_of(c, id), .to = place + tensor->offset}))
                return false;
        }
    }
    return true;
}

static bool save_what_is_overwritten(GroupCheck *c)
{
    for (size_t i = 0; i < c->cover_count; i++) {
        Saved saved;
        if (is_covered(c, c->graph->tensors.at[c->covers[i]].base))
            continue;
        const struct ggml_tensor part = written_part(c, host_of(c, c->covers[i]));
        if (!save(c, &part, &saved) || !PUSH(&c->pool, &c->former, saved))
            return false;
    }
    return true;
}

/* Each window is first the kernels' own, and its bytes are fetched from where ggml put them. */
static bool save_results(GroupCheck *c)
{
    const solder_plan *plan = c->run->plan;
    for (uint32_t k = 0; k < c->commands.count; k++) {
        const Range bindings = plan->commands.at[c->commands.first + k].bindings;
        for (uint32_t i = bindings.first; i < bindings.first + bindings.count; i++) {
            const solder_binding *binding = &plan->bindings.at[i];
            if (binding->tensor == SOLDER_NONE || binding->parameter->access != SOLDER_WRITE ||
                c->graph->tensors.at[binding->tensor].bytes == 0)
                continue;
            const struct ggml_tensor *tensor = host_of(c, binding->tensor);
            const struct ggml_tensor part = written_part(c, tensor);
            Saved saved;
            if (!save(c, &part, &saved))
                return false;
            for (uint32_t m = 0; m < c->moves.count; m++)
                if (c->moves.at[m].tensor == tensor)
                    saved.window.data =
                        (char *)c->moves.at[m].from + ((char *)part.data - (char *)tensor->data);
            if (!PUSH(&c->pool, &c->expected, saved))
                return false;
        }
    }
    return true;
}

static bool fail_for_memory(const GroupCheck *c)
{
    print_fault(c->checker->shared, "--check has no memory for ggml's own results");
    return false;
}

/* It leaves the program's memory as it was. If ggml fails or is aborted, the program hears of that.
 */
static bool run_reference(GroupCheck *c)
{
    if (!list_moves(c) || !save_what_is_overwritten(c))
        return fail_for_memory(c);
    bool ran = true;
    solder_moves_apply(&c->moves);
    for (size_t i = 0; ran && i < c->cover_count; i++)
        ran = c->run->run_node(c->run->context, host_of(c, c->covers[i]));
    ran = ran && (save_results(c) || fail_for_memory(c));
    solder_moves_undo(&c->moves);
    for (const Saved *saved = c->former.at; saved < c->former.at + c->former.count; saved++)
        transfer(c->checker, saved->window.data, saved->bytes, ggml_nbytes(&saved->window), true);
    return ran;
}

/* ---- Comparing ---- */

static double noise_of(const struct ggml_tensor *tensor)
{
    const Element element = values_element(tensor);
    return element == ELEMENT_F16 ? 5e-3 : element == ELEMENT_BF16 ? 2e-2 : 1e-3;
}

/* For the root mean square of the errors. Either side may round a product's input to 8 bits or to
 * the weights' type, and a value that lands on the other side of a step differs by all of it. */
static double find_tolerance(const GroupCheck *c, const struct ggml_tensor *result)
{
    double tolerance = values_element(result) == ELEMENT_ENCODED ? 0.15 : 0;
    for (size_t i = 0; i < c->cover_count; i++) {
        const struct ggml_tensor *node = host_of(c, c->covers[i]);
        tolerance = fmax(tolerance, noise_of(node));
        if (solder_is_op(node, "MUL_MAT") || solder_is_op(node, "MUL_MAT_ID"))
            tolerance = fmax(tolerance, values_element(node->src[0]) == ELEMENT_ENCODED
                                            ? 5e-2
                                            : 5 * noise_of(node->src[0]));
        if (solder_is_op(node, "FLASH_ATTN_EXT")) /* ggml may sum in the values' type */
            tolerance = fmax(tolerance, 5 * noise_of(node->src[2]));
    }
    return tolerance;
}

static bool compare(GroupCheck *c, const Saved *expected)
{
    SharedState *shared = c->checker->shared;
    Saved got;
    if (!save(c, &expected->window, &got))
        return false;
    const Difference difference = values_compare(&got.window, got.bytes, expected->bytes);
    const double tolerance = find_tolerance(c, &got.window);
    if (difference.average / tolerance > shared->check.nearest)
        shared->check.nearest = difference.average / tolerance;
    if (difference.average <= tolerance || atomic_exchange(&shared->check.differed, true))
        return true;
    print_fault(shared,
                "in batch %llu on %s, command %u (rule %s) differs from ggml in '%s' by %.2g, and "
                "%.2g is allowed: element %jd is %g, not %g",
                shared->check.batches,
                c->checker->backend ? ggml_backend_name(c->checker->backend) : "the CPU",
                c->commands.first,
                solder_command_rule(&c->run->plan->commands.at[c->commands.first]), got.window.name,
                difference.average, tolerance, (intmax_t)difference.element, difference.got,
                difference.expected);
    return true;
}

static bool check_group(Checker *checker, const CheckedRun *run, Range commands)
{
    GroupCheck c = {checker, run, run->plan->graph, commands, .pool = solder_pool(NULL)};
    c.covers = solder_plan_group_covers(run->plan, run->plan->commands.at[commands.first].group,
                                        &c.cover_count);
    bool ran = run_reference(&c);
    for (uint32_t i = 0; ran && i < commands.count; i++)
        ran = run->run_command(run->context, commands.first + i);
    for (uint32_t i = 0; ran && i < c.expected.count; i++)
        ran = compare(&c, &c.expected.at[i]);
    checker->shared->check.groups += ran;
    solder_pool_release(&c.pool);
    return ran;
}

bool solder_check_plan(Checker *checker, const CheckedRun *run)
{
    const solder_command *all = run->plan->commands.at;
    bool ran = true;
    for (uint32_t first = 0, end = 0; ran && first < run->plan->commands.count; first = end) {
        while (end < run->plan->commands.count && all[end].group == all[first].group)
            end++;
        ran = all[first].kernel == SOLDER_KERNEL_NODE
                  ? run->run_node(run->context, solder_command_node(&all[first]))
                  : check_group(checker, run, (Range){first, end - first});
    }
    return ran;
}
