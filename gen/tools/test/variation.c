#include "gen/tools/test/variation.h"

#include "gen/examples/extent.h"

#include <math.h>
#include <solder/memory.h>
#include <stdarg.h>
#include <string.h>

enum { BATCH = 2, GAP_BLOCKS = 3 };

Variation vary(Arena *arena, const Variation *base, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *words = arena_vformat(arena, format, arguments);
    va_end(arguments);
    Variation variation = *base;
    variation.name = base->name ? arena_format(arena, "%s, and %s", base->name, words) : words;
    return variation;
}

int64_t varied_size(const Variation *variation, int64_t from)
{
    for (size_t i = 0; i < MOST_SIZES && variation->sizes[i].from > 0; i++)
        if (variation->sizes[i].from == from)
            return variation->sizes[i].to;
    return from;
}

void set_varied_size(Variation *variation, int64_t from, int64_t to)
{
    for (size_t i = 0; i < MOST_SIZES; i++)
        if (variation->sizes[i].from == from || variation->sizes[i].from == 0) {
            variation->sizes[i].from = from;
            variation->sizes[i].to = to;
            return;
        }
}

typedef struct {
    Arena *arena;
    const TestGraph *written;
    const Variation *variation;
} Adjustment;

/* ---- Leaves ---- */

static void exchange_axes(TestTensor *leaf, int axis)
{
    const int64_t inner = leaf->nb[axis];
    leaf->nb[axis] = inner * leaf->ne[axis + 1];
    leaf->nb[axis + 1] = inner;
}

static void lay_out(TestTensor *leaf, LeafLayout layout)
{
    const int64_t block = leaf->type->block_bytes;
    pack_strides(leaf, 0);
    if (extent_fault(leaf))
        return;
    if (layout == GAPS_BETWEEN_ROWS || layout == GAPS_BETWEEN_ELEMENTS) {
        leaf->nb[0] *= layout == GAPS_BETWEEN_ELEMENTS ? 2 : 1;
        leaf->nb[1] = leaf->nb[0] * (leaf->ne[0] / leaf->type->block_elements + GAP_BLOCKS);
        pack_strides(leaf, 2);
    } else if (layout == GAPS_BETWEEN_PLANES) {
        leaf->nb[2] += leaf->nb[1];
        leaf->nb[3] = leaf->nb[2] * (leaf->ne[2] + 1);
    } else if (layout == ONE_BLOCK_IN) {
        leaf->offset = block;
    } else if (layout == AT_THE_END) {
        while ((leaf->offset + byte_span(leaf)) % SOLDER_ARENA_ALIGNMENT != 0)
            leaf->offset += block;
    } else {
        exchange_axes(leaf, (int)layout - AXES_0_1_EXCHANGED);
    }
}

static void grow(const Variation *variation, TestTensor *leaf)
{
    const int batch = variation->batch_axis;
    if (leaf->role != ROLE_INPUT)
        return;
    if (batch > 0 && leaf->ne[batch] == 1 && leaf->ne[batch - 1] > 1)
        leaf->ne[batch] = BATCH;
    if ((int)tensor_rank(leaf) == variation->grown_rank && !holds_integers(leaf))
        for (int axis = 0; axis < TEST_RANK; axis++)
            leaf->ne[axis] = variation->grown[axis] ? variation->grown[axis] : leaf->ne[axis];
}

static void adjust_leaf(const void *context, size_t number, TestTensor *leaf)
{
    const Variation *variation = ((const Adjustment *)context)->variation;
    const bool chosen = variation->leaf == EVERY || variation->leaf == number + 1;
    grow(variation, leaf);
    for (int axis = 0; axis < TEST_RANK; axis++) {
        const int64_t extent = chosen ? variation->extent[axis] : 0;
        leaf->ne[axis] = varied_size(variation, extent ? extent : leaf->ne[axis]);
    }
    if (variation->type && (chosen || leaf->type == variation->of_type))
        leaf->type = variation->type;
    if (chosen && variation->layout != LAID_AS_WRITTEN)
        lay_out(leaf, variation->layout);
}

/* ---- Steps ---- */

static StepChange adjust_step(const void *context, size_t number)
{
    const Adjustment *a = context;
    const Variation *variation = a->variation;
    const Op *op = a->written->tensors.at[a->written->steps.at[number]]->op;
    const bool chosen =
        variation->step == number + 1 || (variation->step == EVERY && !op_is_view(op));
    StepChange change = chosen ? variation->change : (StepChange){0};
    op = change.op ? change.op : op;
    double *values = arena_alloc(a->arena, op->attributes.count, sizeof *values);
    for (size_t i = 0; i < op->attributes.count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < variation->setting_count; i++) {
        const AttributeChange *setting = &variation->settings[i];
        if (setting->op == op && (setting->step == EVERY || setting->step == number + 1))
            values[setting->attribute] = setting->value;
    }
    change.attributes = values;
    return change;
}

static bool share_address(const TestGraph *graph, int32_t reuser, int32_t reused)
{
    TestTensor *result = graph->tensors.at[reuser];
    const TestTensor *operand = graph->tensors.at[reused];
    result->address = operand->address;
    return result->base == reuser && operand->base == reused &&
           byte_span(result) == byte_span(operand);
}

const TestGraph *apply_variation(Arena *arena, const OpTable *table, const Item *test,
                                 const TestGraph *written, const Variation *variation)
{
    Diagnostics unheard = {.arena = arena};
    const Adjustment adjustment = {arena, written, variation};
    const TestGraph *graph = build_test_graph(
        &unheard, table, test, &(GraphChanges){adjust_leaf, adjust_step, &adjustment});
    if (graph && variation->reuser != variation->reused &&
        !share_address(graph, variation->reuser, variation->reused))
        return NULL;
    return graph;
}

/* ---- For the runtime ---- */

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
