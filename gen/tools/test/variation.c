#include "gen/tools/test/variation.h"

#include "gen/examples/extent.h"

#include <inttypes.h>
#include <math.h>
#include <solder/memory.h>
#include <stdarg.h>
#include <string.h>

enum { BATCH = 2, GAP_BLOCKS = 3 };

/* ---- Lists of edits ---- */

bool edits_are_alternatives(const Edit *a, const Edit *b)
{
    return a->kind == b->kind && a->target == b->target && a->part == b->part &&
           (a->kind != EDIT_ATTRIBUTE || a->attribute.op == b->attribute.op);
}

Variation with_edit(Arena *arena, const Variation *base, const Edit *edit)
{
    Variation variation = {0};
    for (size_t i = 0; i < base->count; i++)
        if (!edits_are_alternatives(base->at[i], edit))
            APPEND(arena, &variation, base->at[i]);
    APPEND(arena, &variation, edit);
    return variation;
}

static Variation with_new_edit(Arena *arena, const Variation *base, Edit edit)
{
    Edit *kept = NEW(arena, Edit);
    *kept = edit;
    return with_edit(arena, base, kept);
}

Variation vary(Arena *arena, const Variation *base, Edit edit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    edit.words = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return with_new_edit(arena, base, edit);
}

const Edit *find_edit(const Variation *variation, EditKind kind)
{
    for (size_t i = variation->count; i-- > 0;)
        if (variation->at[i]->kind == kind)
            return variation->at[i];
    return NULL;
}

static const Edit *find_size(const Variation *variation, int64_t from)
{
    for (size_t i = 0; i < variation->count; i++)
        if (variation->at[i]->kind == EDIT_SIZE && variation->at[i]->target == (size_t)from)
            return variation->at[i];
    return NULL;
}

int64_t varied_size(const Variation *variation, int64_t from)
{
    const Edit *edit = find_size(variation, from);
    return edit ? edit->amount : from;
}

Variation vary_size(Arena *arena, const Variation *base, int64_t from, int64_t to)
{
    return vary(arena, base, (Edit){EDIT_SIZE, (size_t)from, .amount = to},
                "%" PRId64 " for %" PRId64, to, from);
}

Variation adjust_size(Arena *arena, const Variation *base, int64_t from, int64_t to)
{
    const Edit *old = find_size(base, from);
    return old && old->words && to != from
               ? vary_size(arena, base, from, to)
               : with_new_edit(arena, base, (Edit){EDIT_SIZE, (size_t)from, .amount = to});
}

Variation with_stated_sizes_varied(Arena *arena, const Variation *base)
{
    return find_edit(base, EDIT_STATED) ? *base
                                        : with_new_edit(arena, base, (Edit){.kind = EDIT_STATED});
}

const char *describe_variation(Arena *arena, const Variation *variation)
{
    const char *text = NULL;
    for (size_t i = 0; i < variation->count; i++)
        if (variation->at[i]->words)
            text = arena_format(arena, "%s%s%s", text ? text : "with ", text ? ", and " : "",
                                variation->at[i]->words);
    return text ? text : "as written";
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

static void grow(const Edit *edit, TestTensor *leaf)
{
    if (leaf->role != ROLE_INPUT && !(leaf->role == ROLE_STATE && edit->growth.with_states))
        return;
    if (edit->kind == EDIT_BATCH && leaf->ne[edit->part] == 1 && leaf->ne[edit->part - 1] > 1)
        leaf->ne[edit->part] = BATCH;
    if (edit->kind == EDIT_AXES && tensor_rank(leaf) == edit->part && !holds_integers(leaf))
        for (int axis = 0; axis < TEST_RANK; axis++)
            leaf->ne[axis] = edit->growth.ne[axis] ? edit->growth.ne[axis] : leaf->ne[axis];
}

/* `written` is the type that the leaf had before any edit. */
static void edit_leaf(const Edit *edit, size_t number, const TensorType *written, TestTensor *leaf)
{
    const bool chosen = edit->target == number;
    if (edit->kind == EDIT_BATCH || edit->kind == EDIT_AXES)
        grow(edit, leaf);
    else if (edit->kind == EDIT_EXTENT && chosen)
        leaf->ne[edit->part] = edit->amount;
    else if (edit->kind == EDIT_LENGTH && chosen)
        leaf->ne[0] *= edit->amount;
    else if (edit->kind == EDIT_TYPE && (chosen || written == edit->type.of_type))
        leaf->type = edit->type.to;
    else if (edit->kind == EDIT_LAYOUT && (chosen || edit->target == EVERY))
        lay_out(leaf, edit->layout);
}

static void edit_in_order(const Variation *variation, EditKind first, EditKind last, size_t number,
                          TestTensor *leaf)
{
    const TensorType *written = leaf->type;
    for (EditKind kind = first; kind <= last; kind++)
        for (size_t i = 0; i < variation->count; i++)
            if (variation->at[i]->kind == kind)
                edit_leaf(variation->at[i], number, written, leaf);
}

TestTensor grown_leaf(const Variation *variation, const TestGraph *written, size_t number)
{
    TestTensor leaf = *written->tensors.at[written->leaves.at[number]];
    edit_in_order(variation, EDIT_BATCH, EDIT_EXTENT, number, &leaf);
    return leaf;
}

/* An added leaf has its sizes from a step, so they have changed already. */
static void adjust_leaf(const void *context, size_t number, TestTensor *leaf)
{
    const Variation *variation = ((const Adjustment *)context)->variation;
    edit_in_order(variation, EDIT_BATCH, EDIT_EXTENT, number, leaf);
    for (int axis = 0; axis < TEST_RANK && number != ADDED_LEAF; axis++)
        leaf->ne[axis] = varied_size(variation, leaf->ne[axis]);
    edit_in_order(variation, EDIT_LENGTH, EDIT_LAYOUT, number, leaf);
}

/* ---- Steps ---- */

static void add_change(StepChange *all, const StepChange *one)
{
    all->op = one->op ? one->op : all->op;
    all->dropped |= one->dropped;
    all->left_out = one->left_out ? one->left_out : all->left_out;
    for (size_t i = 0; i < MOST_ADDED_OPERANDS; i++)
        all->put_in[i] = one->put_in[i] ? one->put_in[i] : all->put_in[i];
    all->in_place |= one->in_place;
    for (size_t axis = 0; axis < TEST_RANK; axis++)
        all->ne[axis] = one->ne[axis] ? one->ne[axis] : all->ne[axis];
    all->type = one->type ? one->type : all->type;
    all->followers = one->followers.op ? one->followers : all->followers;
}

static StepChange adjust_step(const void *context, size_t number)
{
    const Adjustment *a = context;
    const TestTensor *written = a->written->tensors.at[a->written->steps.at[number]];
    const Op *op = written->op;
    StepChange change = {0};
    for (size_t axis = 0; axis < TEST_RANK && find_edit(a->variation, EDIT_STATED); axis++)
        if (varied_size(a->variation, written->ne[axis]) != written->ne[axis])
            change.ne[axis] = varied_size(a->variation, written->ne[axis]);
    for (size_t i = 0; i < a->variation->count; i++) {
        const Edit *edit = a->variation->at[i];
        if (edit->kind == EDIT_STEP &&
            (edit->target == number || (edit->target == EVERY && !op_is_view(op))))
            add_change(&change, &edit->step);
    }
    op = change.op ? change.op : op;
    double *values = arena_alloc(a->arena, op->attributes.count, sizeof *values);
    for (size_t i = 0; i < op->attributes.count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < a->variation->count; i++) {
        const Edit *edit = a->variation->at[i];
        if (edit->kind == EDIT_ATTRIBUTE && edit->attribute.op == op &&
            (edit->target == number || edit->target == EVERY))
            values[edit->part] = edit->attribute.value;
    }
    change.attributes = values;
    return change;
}

static void adjust_slice(const void *context, size_t number, SliceWindow *w)
{
    const Variation *variation = ((const Adjustment *)context)->variation;
    const SliceWindow ways[SLICE_WAY_COUNT] = {
        [SLICE_LATER] = {w->from + 1, w->count, w->whole},
        [SLICE_LAST] = {w->whole - w->count, w->count, w->whole},
        [SLICE_LONGER] = {w->from, w->count + 1, w->whole},
        [SLICE_OF_ONE] = {w->from, 1, w->whole},
        [SLICE_TO_THE_END] = {w->from, w->whole > w->from ? w->whole - w->from : 1, w->whole}};
    for (size_t i = 0; i < variation->count; i++)
        if (variation->at[i]->kind == EDIT_SLICE && variation->at[i]->target == number)
            *w = ways[variation->at[i]->slice];
}

/* ---- The whole graph ---- */

/* Both go past all others, which they must not overlap. */
static bool place_together(const TestGraph *graph, const Edit *edit)
{
    if (edit->target >= graph->tensors.count || edit->part >= graph->tensors.count)
        return false;
    TestTensor *result = graph->tensors.at[edit->target], *operand = graph->tensors.at[edit->part];
    int64_t end = 0;
    for (size_t i = 0; i < graph->tensors.count; i++)
        if (graph->tensors.at[i]->address + byte_span(graph->tensors.at[i]) > end)
            end = graph->tensors.at[i]->address + byte_span(graph->tensors.at[i]);
    operand->address = (end / SOLDER_ARENA_ALIGNMENT + 2) * SOLDER_ARENA_ALIGNMENT;
    result->address = operand->address + edit->amount;
    return (size_t)result->base == edit->target && (size_t)operand->base == edit->part;
}

const TestGraph *apply_variation(Arena *arena, const OpTable *table, const Item *test,
                                 const TestGraph *written, const Variation *variation)
{
    Diagnostics unheard = {.arena = arena};
    const Adjustment adjustment = {arena, written, variation};
    const GraphChanges changes = {adjust_leaf, adjust_step, adjust_slice, &adjustment};
    const TestGraph *graph = build_test_graph(&unheard, table, test, &changes);
    const Edit *address = find_edit(variation, EDIT_ADDRESS);
    return graph && graph->misfits <= written->misfits &&
                   (!address || place_together(graph, address))
               ? graph
               : NULL;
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
