#include "tests/bench/scale/shapes.h"

#include "rules/fusion.h"
#include "tests/bench/plan/count.h"

enum { WIDTH = 32, NONE = SOLDER_NONE };

static solder_id add(solder_graph *graph, solder_tensor_info info, int64_t rows)
{
    const int64_t ne[] = {WIDTH, rows};
    solder_error error;
    info.size = sizeof info;
    info.type = FUSION_TYPE_F32;
    info.rank = 2;
    info.ne = ne;
    if (solder_graph_add(graph, &info, &error) != SOLDER_OK)
        give_up(error.message);
    return (solder_id)solder_graph_count(graph) - 1;
}

static solder_id leaf(solder_graph *graph, int64_t rows)
{
    return add(graph, (solder_tensor_info){.op = SOLDER_OP_LEAF}, rows);
}

static solder_id node(solder_graph *graph, solder_op op, solder_id a, solder_id b)
{
    return add(graph, (solder_tensor_info){.op = op, .src = (solder_id[]){a, b}, .src_count = 2},
               1);
}

/* A node whose result is one row of a cache. */
static solder_id at_row(solder_graph *graph, solder_op op, solder_id a, solder_id b,
                        solder_id cache, int64_t row)
{
    const solder_tensor_info info = {.op = op,
                                     .flags = SOLDER_VIEW,
                                     .src = (solder_id[]){a, b},
                                     .src_count = 2,
                                     .base = cache,
                                     .offset = row * WIDTH * 4};
    return add(graph, info, 1);
}

static solder_id normed(solder_graph *graph, solder_id x, solder_id w)
{
    return node(graph, FUSION_OP_MUL, node(graph, FUSION_OP_RMS_NORM, x, NONE), w);
}

static solder_id extend_chain(solder_graph *graph, solder_id x, solder_id tensors)
{
    while (x < tensors) {
        const solder_id branch = node(graph, FUSION_OP_SIN, normed(graph, x, leaf(graph, 1)), NONE);
        x = node(graph, FUSION_OP_ADD, branch, x);
    }
    solder_graph_mark_output(graph, x);
    return x;
}

static void long_chain(solder_graph *graph, solder_id tensors)
{
    extend_chain(graph, leaf(graph, 1), tensors);
}

/* A tenth of the tensors read one value, which is then overwritten. */
static void many_readers(solder_graph *graph, solder_id tensors)
{
    const solder_id w = leaf(graph, 1);
    const solder_id x = node(graph, FUSION_OP_SIN, w, NONE);
    solder_id sum = x;
    for (solder_id i = 0; i < tensors / 10; i++)
        sum = node(graph, FUSION_OP_ADD, sum, normed(graph, x, w));
    extend_chain(graph, at_row(graph, FUSION_OP_CPY, sum, x, x, 0), tensors);
}

/* The same with products, every two or three of which are a match of one rule. */
static void many_products(solder_graph *graph, solder_id tensors)
{
    const solder_id w = leaf(graph, WIDTH);
    solder_id last = node(graph, FUSION_OP_SIN, leaf(graph, 1), NONE);
    for (solder_id x = last, i = 0; i < tensors / 10; i++)
        last = node(graph, FUSION_OP_MUL_MAT, w, x);
    extend_chain(graph, last, tensors);
}

/* Each write is to a row far from the last, and is followed by a read of the whole cache. */
static void many_writes(solder_graph *graph, solder_id tensors)
{
    const int64_t rows = tensors / 5;
    const solder_id cache = leaf(graph, rows);
    const solder_id w = leaf(graph, 1);
    solder_id x = w;
    for (int64_t i = 0; i < rows; i++) {
        const int64_t row = i * 7919 % rows;
        const solder_id target = at_row(graph, FUSION_OP_VIEW, cache, NONE, cache, row);
        at_row(graph, FUSION_OP_CPY, normed(graph, x, w), target, cache, row);
        x = node(graph, FUSION_OP_OUT_PROD, cache, x);
    }
}

/* All the norms first, then their scales: each group lies around all that come before it. */
static void far_apart(solder_graph *graph, solder_id tensors)
{
    const solder_id groups = tensors / 3;
    const solder_id x = leaf(graph, 1);
    for (solder_id i = 0; i < groups; i++)
        node(graph, FUSION_OP_RMS_NORM, x, NONE);
    solder_id y = x;
    for (solder_id n = x + groups; n > x; n--)
        y = node(graph, FUSION_OP_MUL, n, node(graph, FUSION_OP_SIN, y, NONE));
    solder_graph_mark_output(graph, y);
}

const Shape shapes[] = {
    {"long chain", long_chain},   {"many readers", many_readers}, {"many products", many_products},
    {"many writes", many_writes}, {"far apart", far_apart},       {NULL, NULL},
};
