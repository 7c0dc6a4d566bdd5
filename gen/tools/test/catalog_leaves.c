#include "gen/tools/test/catalog.h"

#include "gen/examples/extent.h"
#include "runtime/graph/plan.h"
#include "runtime/testing/reuse.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LEAVES = 32, WIDEST_BLOCK = 256 };

typedef struct {
    const TestTensor *tensor;
    int32_t id;
    size_t number; /* for an edit */
    const char *name;
} Leaf;
typedef LIST(Leaf) LeafList;

/* The added leaves change together, so the first stands for all. */
static LeafList leaves_of(const Subject *subject, const TestGraph *graph, size_t first)
{
    const size_t written = subject->example->graph->leaves.count;
    LeafList leaves = {0};
    for (size_t i = first; i < graph->leaves.count && i <= written && i < MOST_LEAVES; i++) {
        const TestTensor *leaf = graph->tensors.at[graph->leaves.at[i]];
        const char *name = leaf->name    ? leaf->name
                           : i < written ? arena_format(subject->arena, "leaf %zu", i + 1)
                                         : "the new operand";
        APPEND(subject->arena, &leaves,
               (Leaf){leaf, graph->leaves.at[i], i < written ? i : ADDED_LEAF, name});
    }
    return leaves;
}

/* ---- Axes and types ---- */

/* It can be tiled, and no other axis has it. */
static int64_t unused_size(const SizeList *sizes, int64_t after)
{
    for (int64_t size = after + 2;; size += 2) {
        bool is_used = false;
        for (size_t i = 0; i < sizes->count; i++)
            is_used |= sizes->at[i] == size;
        if (!is_used)
            return size;
    }
}

VariationList vary_ranks(const Subject *subject, const Variation *base)
{
    const LeafList leaves = leaves_of(subject, subject->example->graph, 0);
    const SizeList sizes = sizes_of_leaves(subject, base);
    size_t rank = 1;
    bool has_states = false;
    for (const Leaf *leaf = leaves.at; leaf < leaves.at + leaves.count; leaf++) {
        has_states |= leaf->tensor->role == ROLE_STATE;
        if (leaf->tensor->role == ROLE_INPUT && !holds_integers(leaf->tensor) &&
            tensor_rank(leaf->tensor) > rank)
            rank = tensor_rank(leaf->tensor);
    }
    VariationList list = {0};
    for (size_t axes = TEST_RANK; axes > rank; axes--)
        for (int with_states = 0; with_states <= has_states; with_states++) {
            Edit edit = {EDIT_AXES, .part = rank, .growth.with_states = with_states};
            for (size_t axis = rank; axis < axes; axis++)
                edit.growth.ne[axis] =
                    unused_size(&sizes, axis > rank ? edit.growth.ne[axis - 1] : 2);
            APPEND(subject->arena, &list,
                   vary(subject->arena, base, edit, "inputs%s of %zu axes",
                        with_states ? " and states" : "", axes));
        }
    return list;
}

static void add_type(const Subject *subject, const Variation *base, const Leaf *leaf, Edit edit,
                     VariationList *list)
{
    Arena *arena = subject->arena;
    const int64_t width = leaf->tensor->ne[0];
    const Variation wide = width % edit.type.to->block_elements == 0
                               ? *base
                               : vary_size(arena, base, width, WIDEST_BLOCK);
    APPEND(arena, list,
           vary(arena, &wide, edit, "%s%s as %s", edit.type.of_type ? "every " : "",
                edit.type.of_type ? edit.type.of_type->name.text : leaf->name,
                edit.type.to->name.text));
}

VariationList vary_types(const Subject *subject, const Variation *base, size_t first)
{
    const OpTable *table = subject->bench->program->table;
    const LeafList leaves = leaves_of(subject, subject_graph(subject, subject->arena, base), first);
    VariationList list = {0};
    for (const Leaf *leaf = leaves.at; leaf < leaves.at + leaves.count; leaf++) {
        const TensorType *own = leaf->tensor->type;
        bool is_first_of_type = first == 0;
        for (const Leaf *other = leaves.at; other < leaf; other++)
            is_first_of_type &= other->tensor->type != own;
        for (const TensorType *type = table->types.at; type < table->types.at + table->types.count;
             type++) {
            if (type != own)
                add_type(subject, base, leaf, (Edit){EDIT_TYPE, leaf->number, .type.to = type},
                         &list);
            if (type != own && is_first_of_type)
                add_type(subject, base, leaf, (Edit){EDIT_TYPE, EVERY, .type = {type, own}}, &list);
        }
    }
    return list;
}

/* ---- Layouts ---- */

static void add_layouts(Arena *arena, const Variation *base, const Leaf *leaf, VariationList *list)
{
    static const struct {
        const char *before, *after;
    } WORDS[LAYOUT_COUNT] = {
        [GAPS_BETWEEN_ROWS] = {"gaps between the rows of ", ""},
        [GAPS_BETWEEN_ELEMENTS] = {"gaps between the elements of ", ""},
        [GAPS_BETWEEN_PLANES] = {"gaps between the planes of ", ""},
        [AXES_0_1_EXCHANGED] = {"axes 0 and 1 of ", " exchanged in memory"},
        [AXES_1_2_EXCHANGED] = {"axes 1 and 2 of ", " exchanged in memory"},
        [AXES_2_3_EXCHANGED] = {"axes 2 and 3 of ", " exchanged in memory"},
        [ONE_BLOCK_IN] = {"", " at an odd offset"},
    };
    for (LeafLayout layout = GAPS_BETWEEN_ROWS; layout <= ONE_BLOCK_IN; layout++)
        APPEND(arena, list,
               vary(arena, base, (Edit){EDIT_LAYOUT, leaf->number, .layout = layout}, "%s%s%s",
                    WORDS[layout].before, leaf->name, WORDS[layout].after));
}

/* The size to which a step repeats the leaf, or else the greatest that any leaf has. */
static int64_t whole_size(const TestGraph *graph, const Leaf *leaf, size_t axis)
{
    for (size_t id = 0; id < graph->tensors.count; id++) {
        const TestTensor *node = graph->tensors.at[id];
        for (size_t i = 0; i < node->src.count; i++)
            if (node->src.at[i] == leaf->id && node->op->operands.at[i].broadcast)
                return node->ne[axis];
    }
    int64_t whole = 1;
    for (size_t i = 0; i < graph->leaves.count; i++)
        if (graph->tensors.at[graph->leaves.at[i]]->ne[axis] > whole)
            whole = graph->tensors.at[graph->leaves.at[i]]->ne[axis];
    return whole;
}

static Variation with_extent(Arena *arena, const Variation *base, const Leaf *leaf, size_t axis,
                             int64_t size)
{
    return vary(arena, base, (Edit){EDIT_EXTENT, leaf->number, axis, .amount = size},
                "%s of size %" PRId64 " along axis %zu", leaf->name, size, axis);
}

/* A leaf that has one value for a row may have one for each column, as a gate may. */
static void add_others_extents(Arena *arena, const Variation *base, const TestGraph *graph,
                               const Leaf *leaf, VariationList *list)
{
    for (size_t i = 0; i < graph->leaves.count && i < MOST_LEAVES && leaf->tensor->ne[0] == 1;
         i++) {
        const int64_t size = graph->tensors.at[graph->leaves.at[i]]->ne[0];
        if (size > 1)
            APPEND(arena, list, with_extent(arena, base, leaf, 0, size));
    }
}

static void add_extents(Arena *arena, const Variation *base, const TestGraph *graph,
                        const Leaf *leaf, VariationList *list)
{
    for (size_t axis = 0; axis < TEST_RANK; axis++) {
        const int64_t whole = whole_size(graph, leaf, axis), own = leaf->tensor->ne[axis];
        int64_t factor = 2;
        while (factor < WIDEST_BLOCK && whole % factor != 0)
            factor++;
        const int64_t extents[] = {1, whole % factor == 0 ? whole / factor : 1, whole, own + 1};
        for (size_t i = 0; i < sizeof extents / sizeof *extents; i++)
            if (extents[i] != own && (i == 0 || extents[i] > extents[i - 1] || extents[i] > own))
                APPEND(arena, list, with_extent(arena, base, leaf, axis, extents[i]));
    }
}

/* An op that goes by the order of the elements may be given a destination of another shape. Only
 * gaps tell a kernel that follows that shape from one that does not. */
static void add_other_shapes(Arena *arena, const Variation *base, const TestGraph *graph,
                             const Leaf *leaf, VariationList *list)
{
    bool is_in_order = false;
    for (size_t id = 0; id < graph->tensors.count; id++) {
        const TestTensor *node = graph->tensors.at[id];
        is_in_order |= node->op && node->op->in_order && node->base == leaf->id;
    }
    const int64_t *ne = leaf->tensor->ne;
    if (!is_in_order || ne[0] == ne[1])
        return;
    const Variation half = with_extent(arena, base, leaf, 0, ne[1]),
                    turned = with_extent(arena, &half, leaf, 1, ne[0]);
    add_layouts(arena, &turned, leaf, list);
    APPEND(arena, list, turned);
}

VariationList vary_layouts(const Subject *subject, const Variation *base, size_t first)
{
    Arena *arena = subject->arena;
    const TestGraph *graph = subject_graph(subject, arena, base);
    const LeafList leaves = leaves_of(subject, graph, first);
    VariationList list = {0};
    for (const Leaf *leaf = leaves.at; leaf < leaves.at + leaves.count; leaf++) {
        add_layouts(arena, base, leaf, &list);
        add_extents(arena, base, graph, leaf, &list);
        add_others_extents(arena, base, graph, leaf, &list);
        add_other_shapes(arena, base, graph, leaf, &list);
    }
    if (first > 0 || leaves.count == 0)
        return list;
    const Variation gaps = vary(arena, base, (Edit){EDIT_LAYOUT, 0, .layout = GAPS_BETWEEN_ROWS},
                                "gaps between the rows of %s", leaves.at[0].name);
    APPEND(
        arena, &list,
        vary(arena, &gaps, (Edit){EDIT_STEP, EVERY, .step.in_place = true}, "every step in place"));
    return list;
}

/* `one` gives a leaf an axis, and does not fit. */
static void add_partners(const Subject *subject, const Variation *one, const Leaf *leaf,
                         const Leaf *end, VariationList *list)
{
    for (const int64_t size = one->at[one->count - 1]->amount; leaf < end; leaf++)
        for (size_t axis = 1; axis < TEST_RANK; axis++) {
            const Variation both = with_extent(subject->arena, one, leaf, axis, size);
            if (leaf->tensor->ne[axis] == 1 && steps_fit(subject, &both))
                APPEND(subject->arena, list, both);
        }
}

VariationList vary_paired_axes(const Subject *subject, const Variation *base)
{
    const LeafList leaves = leaves_of(subject, subject->example->graph, 0);
    const SizeList sizes = sizes_of_leaves(subject, base);
    VariationList list = {0};
    for (const Leaf *leaf = leaves.at, *end = leaf + leaves.count; leaf < end; leaf++)
        for (size_t axis = 1; axis < TEST_RANK; axis++) {
            const Variation one =
                with_extent(subject->arena, base, leaf, axis, unused_size(&sizes, 1));
            if (leaf->tensor->ne[axis] == 1 && !steps_fit(subject, &one))
                add_partners(subject, &one, leaf + 1, end, &list);
        }
    return list;
}

/* ---- Addresses ---- */

static void add_addresses(Arena *arena, const Variation *base, const solder_binding *out,
                          const solder_binding *in, VariationList *list)
{
    enum { SHIFT = 16 };
    const char *result = out->parameter->name, *operand = in->parameter->name;
    const bool overlaps = names_include(out->parameter->overlaps, operand);
    Edit edit = {EDIT_ADDRESS, (size_t)out->tensor, (size_t)in->tensor, .amount = 0};
    if (overlaps || names_include(out->parameter->reuses, operand))
        APPEND(arena, list, vary(arena, base, edit, "%s in the place of %s", result, operand));
    for (edit.amount = -SHIFT; overlaps && edit.amount <= SHIFT; edit.amount += 2L * SHIFT)
        APPEND(arena, list,
               vary(arena, base, edit, "%s %d bytes %s %s", result, SHIFT,
                    edit.amount < 0 ? "before" : "into", operand));
}

VariationList vary_addresses(const Subject *subject, const Variation *base, const solder_plan *plan)
{
    const solder_command *command = first_command(subject, plan);
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, command->group, &count);
    VariationList list = {0};
    for (size_t i = 0; i < command->bindings.count && !plan->placed; i++) {
        const solder_binding *out = solder_command_binding(command, i);
        for (size_t j = 0; out->tensor != SOLDER_NONE && j < command->bindings.count; j++) {
            const solder_binding *in = solder_command_binding(command, j);
            if (in->tensor != SOLDER_NONE &&
                solder_input_is_spent(plan->graph, covers, count, in->tensor))
                add_addresses(subject->arena, base, out, in, &list);
        }
    }
    return list;
}

/* ---- Data ---- */

typedef enum { ALL_LEAVES = 1, EACH_LEAF = 2 } Reach;

static const struct {
    const char *words;
    ExecDataKind kind;
    double amount;
    unsigned usual, thorough; /* each a Reach */
} DATA[] = {
    {"values up to 28", DATA_SCALED, 16, ALL_LEAVES, EACH_LEAF},
    {"values up to 170", DATA_SCALED, 100, 0, ALL_LEAVES | EACH_LEAF},
    {"values near 1e5", DATA_SCALED, 1e5, ALL_LEAVES, EACH_LEAF},
    {"values near 1e15", DATA_SCALED, 1e15, 0, EACH_LEAF},
    {"values near 1e-4", DATA_SCALED, 1e-4, ALL_LEAVES, EACH_LEAF},
    {"values near 1e-12", DATA_SCALED, 1e-12, 0, EACH_LEAF},
    {"outliers", DATA_OUTLIERS, 300, ALL_LEAVES, EACH_LEAF},
    {"a mean of 1000", DATA_SHIFTED, 1000, ALL_LEAVES, EACH_LEAF},
    {"a mean of -1000", DATA_SHIFTED, -1000, ALL_LEAVES, EACH_LEAF},
    {"a mean of -1e6", DATA_SHIFTED, -1e6, ALL_LEAVES, EACH_LEAF},
    {"ties", DATA_TIES, 0, ALL_LEAVES, EACH_LEAF},
    {"rows of zeros", DATA_ZERO_ROWS, 0, ALL_LEAVES, EACH_LEAF},
    {"much of each row at -inf", DATA_MASKED, 0, EACH_LEAF, 0},
    {"rows that are wholly masked", DATA_MASKED_ROWS, 0, ALL_LEAVES, 0},
    {"NaN", DATA_SPRINKLED, NAN, EACH_LEAF, 0},
    {"inf", DATA_SPRINKLED, INFINITY, 0, EACH_LEAF},
    {"the last indices and far positions", DATA_LAST_INDICES, 0, ALL_LEAVES, 0},
};

Variation with_last_indices(Arena *arena, const Variation *base)
{
    return vary(arena, base, (Edit){EDIT_DATA, .data = {DATA_LAST_INDICES, .leaf = EVERY}},
                "the last indices");
}

VariationList vary_data(const Subject *subject, const Variation *base)
{
    Arena *arena = subject->arena;
    const LeafList leaves = leaves_of(subject, subject->example->graph, 0);
    VariationList list = {0};
    for (size_t i = 0; i < sizeof DATA / sizeof *DATA; i++) {
        const unsigned reach =
            DATA[i].usual | (subject->bench->effort == EFFORT_THOROUGH ? DATA[i].thorough : 0);
        Edit edit = {EDIT_DATA, .data = {DATA[i].kind, DATA[i].amount, EVERY}};
        if (reach & ALL_LEAVES)
            APPEND(arena, &list, vary(arena, base, edit, "%s", DATA[i].words));
        for (const Leaf *leaf = leaves.at; reach & EACH_LEAF && leaf < leaves.at + leaves.count;
             leaf++) {
            edit.data.leaf = leaf->number;
            if (!holds_integers(leaf->tensor) && leaf->tensor->type->block_elements == 1)
                APPEND(arena, &list,
                       vary(arena, base, edit, "%s in %s", DATA[i].words, leaf->name));
        }
    }
    return list;
}
