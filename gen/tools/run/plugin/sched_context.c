#include "gen/tools/run/plugin/sched_context.h"

#include "gen/tools/run/plugin/check.h"
#include "gen/tools/run/plugin/launch.h"
#include "gen/tools/run/plugin/policy.h"
#include "runtime/host/ggml/pin.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static SchedContext *contexts;

/* ---- What the planner asks ---- */

/* No `uid` is offered, though a scheduler's slices have one: ggml reads every tensor afresh on each
 * run, so a program may edit any of them in between. */
static int32_t use_count(void *host, const struct ggml_cgraph *graph, int node)
{
    const SchedContext *context = host;
    if (context->scheduler && !context->arrangement.counts_hold)
        return USES_UNKNOWN;
    return solder_abi_use_count(&context->loaded->abi, graph,
                                ggml_graph_node((struct ggml_cgraph *)graph, node));
}

static bool has_repacked_operand(void *host, const struct ggml_tensor *node)
{
    (void)host;
    return !solder_has_plain_operands(node);
}

/* A program that takes a few results out of the scheduler's hands means to read those. */
static bool is_singled_out(const SchedContext *context, const struct ggml_tensor *node)
{
    return context->scheduler && !context->arrangement.is_by_hand && solder_is_placed_by_hand(node);
}

/* It depends on sizes, so it is asked only after allocation. */
static bool is_left_to_ggml(void *host, const struct ggml_tensor *node)
{
    const SchedContext *context = host;
    return !solder_has_plain_operands(node) || is_singled_out(context, node) ||
           (!context->loaded->shared->force && solder_is_faster_in_ggml(node));
}

bool solder_context_knows_readers(const SchedContext *context, struct ggml_cgraph *graph)
{
    for (int i = 0; i < ggml_graph_n_nodes(graph); i++) {
        const struct ggml_tensor *node = ggml_graph_node(graph, i);
        if (use_count((void *)context, graph, i) < 0 && !solder_is_pin(node) &&
            node->op != GGML_OP_NONE)
            return false;
    }
    return true;
}

static void detach(void *host, void *launch)
{
    (void)host;
    solder_launch_destroy(launch);
}

/* ---- Opening and closing ---- */

static bool create_planners(SchedContext *context, solder_error *error)
{
    const solder_rules *rules = context->loaded->rules;
    solder_ggml_options options = {.size = sizeof options,
                                   .host = context,
                                   .use_count = use_count,
                                   .reserved = has_repacked_operand,
                                   .order = SOLDER_GGML_UNCHANGED,
                                   .limited = context->loaded->shared->limited,
                                   .limit = context->loaded->shared->limit,
                                   .provider = &context->loaded->users};
    if (context->scheduler &&
        solder_ggml_create(rules, &options, &context->unplaced, error) != SOLDER_OK)
        return false;
    options.reserved = is_left_to_ggml;
    options.detach = detach;
    return solder_ggml_create(rules, &options, &context->placed, error) == SOLDER_OK;
}

static void free_context(SchedContext *context)
{
    solder_arrangement_drop(&context->arrangement);
    solder_ggml_destroy(context->placed);
    solder_ggml_destroy(context->unplaced);
    free(context);
}

SchedContext *solder_context_open(const LoadedRules *loaded, ggml_backend_sched_t scheduler)
{
    SchedContext *context = malloc(sizeof *context);
    if (!context) {
        print_fault(loaded->shared, "out of memory");
        return NULL;
    }
    *context = (SchedContext){.loaded = loaded, .scheduler = scheduler};
    solder_error error;
    if (!create_planners(context, &error)) {
        print_fault(loaded->shared, "%s", error.message);
        free_context(context);
        return NULL;
    }
    solder_disable_rules(loaded, context->placed);
    if (context->unplaced)
        solder_disable_rules(loaded, context->unplaced);

    pthread_mutex_lock(&list_lock);
    context->next = contexts;
    contexts = context;
    pthread_mutex_unlock(&list_lock);
    return context;
}

void solder_context_close(SchedContext *context)
{
    pthread_mutex_lock(&list_lock);
    SchedContext **link = &contexts;
    while (*link != context)
        link = &(*link)->next;
    *link = context->next;
    pthread_mutex_unlock(&list_lock);
    free_context(context);
}

/* ---- Finding one ---- */

SchedContext *solder_context_of_scheduler(ggml_backend_sched_t scheduler)
{
    pthread_mutex_lock(&list_lock);
    SchedContext *context = contexts;
    while (context && context->scheduler != scheduler)
        context = context->next;
    pthread_mutex_unlock(&list_lock);
    return context;
}

SchedContext *solder_context_of_slice(struct ggml_cgraph *slice)
{
    const uintptr_t nodes = (uintptr_t)ggml_graph_nodes(slice);
    pthread_mutex_lock(&list_lock);
    SchedContext *context = contexts;
    while (context && (nodes < context->first_node || nodes >= context->end_node))
        context = context->next;
    pthread_mutex_unlock(&list_lock);
    return context;
}

static void publish_nodes(SchedContext *context, struct ggml_tensor **nodes, int count)
{
    pthread_mutex_lock(&list_lock);
    context->first_node = (uintptr_t)nodes;
    context->end_node = (uintptr_t)nodes + (size_t)count * sizeof *nodes;
    pthread_mutex_unlock(&list_lock);
}

bool solder_context_would_skip(const SchedContext *context, struct ggml_cgraph *graph)
{
    enum { MOST_NEW_GRAPHS = 16, RETRY_INTERVAL = 64 };
    const SharedState *shared = context->loaded->shared;
    return context->new_graphs >= MOST_NEW_GRAPHS && context->new_graphs % RETRY_INTERVAL != 0 &&
           !shared->force && !shared->verify && !solder_is_checking(shared) &&
           solder_is_too_small_to_plan(graph);
}

struct ggml_cgraph *solder_context_arrange(SchedContext *context, struct ggml_cgraph *graph)
{
    Arrangement *arrangement = &context->arrangement;
    publish_nodes(context, NULL, 0);
    if (ggml_graph_size(graph) == 0)
        return graph;
    const bool stays_plain =
        context->watched || (!context->has_reserved && solder_context_would_skip(context, graph));
    const Arranger arranger = {&context->loaded->abi, stays_plain ? NULL : context->unplaced,
                               context->scheduler, context->capacity};
    solder_arrangement_renew(arrangement, &arranger, graph);
    publish_nodes(context, ggml_graph_nodes(arrangement->graph),
                  ggml_graph_n_nodes(arrangement->graph));
    return arrangement->graph;
}
