#include "gen/tools/test/variation.h"

#include "gen/examples/extent.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_SIZES = 8, MOST_LEAVES = 32, BATCH = 2, WIDEST_BLOCK = 256, GAP_BLOCKS = 3 };

typedef LIST(int64_t) SizeList;

static void add_size(Arena *arena, SizeList *sizes, int64_t size)
{
    for (size_t i = 0; i < sizes->count; i++)
        if (sizes->at[i] == size)
            return;
    if (size > 1 && sizes->count < MOST_SIZES)
        APPEND(arena, sizes, size);
}

/* Axes of one size change together, so that most steps still fit. */
VariationList vary_sizes(Arena *arena, const TestGraph *graph)
{
    SizeList sizes = {0};
    for (size_t i = 0; i < graph->tensors.count; i++)
        for (int axis = 0; axis < TEST_RANK && !graph->tensors.at[i]->op; axis++)
            add_size(arena, &sizes, graph->tensors.at[i]->ne[axis]);

    VariationList list = {0};
    for (size_t i = 0; i < sizes.count; i++) {
        /* Some ops need even sizes, and some types or rules whole multiples. */
        const int64_t size = sizes.at[i], others[] = {1, 7, 38, 259, 3 * size, size + 1};
        for (size_t j = 0; j < sizeof others / sizeof *others; j++)
            if (others[j] != size)
                APPEND(arena, &list,
                       (Variation){
                           arena_format(arena, "with %" PRId64 " for %" PRId64, others[j], size),
                           .size = size, .new_size = others[j]});
    }
    for (int axis = 1; axis < TEST_RANK; axis++)
        APPEND(arena, &list,
               (Variation){arena_format(arena, "with inputs of %d along axis %d", BATCH, axis),
                           .batch_axis = axis});
    return list;
}

static Variation retyped(Arena *arena, const TestTensor *leaf, const char *subject,
                         const TensorType *type)
{
    Variation variation = {arena_format(arena, "with %s as %s", subject, type->name.text),
                           .type = type};
    if (leaf->ne[0] % type->block_elements != 0) {
        variation.size = leaf->ne[0];
        variation.new_size = WIDEST_BLOCK;
        variation.name = arena_format(arena, "%s, and %d for %" PRId64, variation.name,
                                      WIDEST_BLOCK, leaf->ne[0]);
    }
    return variation;
}

static void vary_leaf(Arena *arena, const OpTable *table, const TestTensor *leaf, size_t number,
                      VariationList *list)
{
    const char *name = leaf->name ? leaf->name : arena_format(arena, "leaf %zu", number);
    for (size_t i = 0; i < table->types.count; i++) {
        const TensorType *type = &table->types.at[i];
        if (type == leaf->type)
            continue;
        Variation one = retyped(arena, leaf, name, type);
        one.leaf = number;
        APPEND(arena, list, one);
        if (type->block_elements == 1) {
            Variation all =
                retyped(arena, leaf, arena_format(arena, "every %s", leaf->type->name.text), type);
            all.of_type = leaf->type;
            APPEND(arena, list, all);
        }
    }
    APPEND(arena, list,
           (Variation){arena_format(arena, "with gaps between the rows of %s", name),
                       .leaf = number, .gaps = GAPS_BETWEEN_ROWS});
    APPEND(arena, list,
           (Variation){arena_format(arena, "with gaps between the elements of %s", name),
                       .leaf = number, .gaps = GAPS_BETWEEN_ELEMENTS});
    for (int axis = 0; axis < TEST_RANK; axis++)
        if (leaf->ne[axis] > 1)
            APPEND(arena, list,
                   (Variation){arena_format(arena, "with %s of size 1 along axis %d", name, axis),
                               .leaf = number, .flattened = 1U << axis});
}

VariationList vary_leaves(Arena *arena, const OpTable *table, const TestGraph *graph)
{
    VariationList list = {0};
    size_t leaves = 0;
    for (size_t i = 0; i < graph->tensors.count && leaves < MOST_LEAVES; i++)
        if (!graph->tensors.at[i]->op)
            vary_leaf(arena, table, graph->tensors.at[i], ++leaves, &list);
    return list;
}

typedef struct {
    const Variation *variation;
    size_t leaves;
} Adjustment;

static void open_gaps(TestTensor *leaf, Gaps gaps)
{
    pack_strides(leaf, 0);
    if (gaps == GAPS_BETWEEN_ELEMENTS)
        leaf->nb[0] *= 2;
    leaf->nb[1] = leaf->nb[0] * (leaf->ne[0] / leaf->type->block_elements + GAP_BLOCKS);
    pack_strides(leaf, 2);
}

static void adjust_leaf(void *context, TestTensor *leaf)
{
    Adjustment *adjustment = context;
    const Variation *variation = adjustment->variation;
    const bool chosen = ++adjustment->leaves == variation->leaf;
    for (int axis = 0; axis < TEST_RANK; axis++) {
        if (variation->size > 0 && leaf->ne[axis] == variation->size)
            leaf->ne[axis] = variation->new_size;
        if (chosen && variation->flattened >> axis & 1)
            leaf->ne[axis] = 1;
    }
    const int batch = variation->batch_axis;
    if (batch > 0 && leaf->role == ROLE_INPUT && leaf->ne[batch] == 1 && leaf->ne[batch - 1] > 1)
        leaf->ne[batch] = BATCH;
    if (variation->type && (chosen || leaf->type == variation->of_type))
        leaf->type = variation->type;
    if (chosen && variation->gaps != GAPS_AS_WRITTEN)
        open_gaps(leaf, variation->gaps);
}

/* Two rows would go to one place, and either might stay there. */
static bool stores_too_many_rows(const TestGraph *graph)
{
    for (size_t id = 0; id < graph->tensors.count; id++) {
        const TestTensor *node = graph->tensors.at[id];
        if (node->op && node->op->row && graph->tensors.at[node->src.at[0]]->ne[1] > node->ne[1])
            return true;
    }
    return false;
}

const TestGraph *apply_variation(Arena *arena, const OpTable *table, const Item *test,
                                 const Variation *variation)
{
    Diagnostics unheard = {.arena = arena};
    Adjustment adjustment = {variation, 0};
    const TestGraph *graph =
        build_test_graph(&unheard, table, test, &(LeafChanges){adjust_leaf, &adjustment});
    return graph && !stores_too_many_rows(graph) ? graph : NULL;
}

static void set_params(const TestGraph *graph, const TestTensor *node, int32_t *params)
{
    for (size_t i = 0; i < node->op->attributes.count; i++) {
        const Attribute *attribute = &node->op->attributes.at[i];
        const float real = (float)node->attributes[i];
        if (!releases_include(attribute_releases(attribute), graph->release))
            continue;
        if (attribute->is_float)
            memcpy(&params[attribute->slot], &real, sizeof real);
        else
            params[attribute->slot] = (int32_t)node->attributes[i];
    }
}

static bool add_tensor(solder_graph *built, const TestGraph *graph, const OpTable *table, size_t id)
{
    const TestTensor *tensor = graph->tensors.at[id];
    const bool is_view = (size_t)tensor->base != id;
    int32_t params[SOLDER_MAX_PARAMS] = {0};
    if (tensor->op)
        set_params(graph, tensor, params);
    const solder_tensor_info info = {
        .size = sizeof info,
        .op = (solder_op)(tensor->op ? SOLDER_OP_FIRST + (tensor->op - table->ops.at)
                                     : SOLDER_OP_LEAF),
        .type = (solder_type)(tensor->type - table->types.at),
        .flags = (tensor->role == ROLE_INPUT ? SOLDER_INPUT : 0U) |
                 (tensor->output ? SOLDER_OUTPUT : 0U) | (is_view ? SOLDER_VIEW : SOLDER_PLACED),
        .rank = TEST_RANK,
        .ne = tensor->ne,
        .nb = tensor->nb,
        .src = tensor->src.at,
        .src_count = tensor->src.count,
        .params = params,
        .param_count = SOLDER_MAX_PARAMS,
        .base = tensor->base,
        .offset = tensor->offset,
        .address = is_view ? 0 : tensor->address,
        .name = tensor->name,
    };
    return solder_graph_add(built, &info, NULL) == SOLDER_OK;
}

solder_graph *test_graph_to_runtime(const TestGraph *graph, const OpTable *table,
                                    const solder_dialect *dialect)
{
    solder_graph *built = solder_graph_create(dialect, "test", graph->release, NULL);
    for (size_t id = 0; built && id < graph->tensors.count; id++)
        if (!add_tensor(built, graph, table, id)) {
            solder_graph_destroy(built);
            return NULL;
        }
    return built;
}
