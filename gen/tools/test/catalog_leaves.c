#include "gen/tools/test/catalog.h"

#include "gen/examples/extent.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LEAVES = 32, WIDEST_BLOCK = 256 };

static size_t count_leaves(const TestGraph *graph)
{
    return graph->leaves.count < MOST_LEAVES ? graph->leaves.count : MOST_LEAVES;
}

static const TestTensor *leaf_at(const TestGraph *graph, size_t number)
{
    return graph->tensors.at[graph->leaves.at[number - 1]];
}

static const char *name_of(Arena *arena, const TestGraph *graph, size_t number)
{
    const char *name = leaf_at(graph, number)->name;
    return name ? name : arena_format(arena, "leaf %zu", number);
}

/* Axes of one size change together, so that most steps still fit. */
VariationList vary_sizes(const Subject *subject, const Variation *base)
{
    Arena *arena = subject->arena;
    const SizeList sizes = sizes_of_leaves(subject, base);
    VariationList list = {0};
    for (size_t i = sizes.count; i-- > 0;) {
        /* Some ops need even sizes, and some types or rules whole multiples. */
        const int64_t size = sizes.at[i], others[] = {1, 7, 38, 259, 3 * size, size + 1};
        for (size_t j = 0; j < sizeof others / sizeof *others; j++) {
            Variation one = vary(arena, base, "%" PRId64 " for %" PRId64, others[j], size);
            set_varied_size(&one, size, others[j]);
            if (others[j] != size)
                APPEND(arena, &list, one);
        }
    }
    for (int axis = 1; axis < TEST_RANK; axis++) {
        Variation one = vary(arena, base, "inputs of 2 along axis %d", axis);
        one.batch_axis = axis;
        APPEND(arena, &list, one);
    }
    return list;
}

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
    const TestGraph *graph = subject->example->graph;
    const SizeList sizes = sizes_of_leaves(subject, base);
    int rank = 1;
    for (size_t number = 1; number <= graph->leaves.count; number++) {
        const TestTensor *leaf = leaf_at(graph, number);
        if (leaf->role == ROLE_INPUT && !holds_integers(leaf) && (int)tensor_rank(leaf) > rank)
            rank = (int)tensor_rank(leaf);
    }
    VariationList list = {0};
    for (int axes = TEST_RANK; axes > rank; axes--) {
        Variation one = vary(subject->arena, base, "inputs of %d axes", axes);
        one.grown_rank = rank;
        for (int axis = rank; axis < axes; axis++)
            one.grown[axis] = unused_size(&sizes, axis > rank ? one.grown[axis - 1] : 2);
        APPEND(subject->arena, &list, one);
    }
    return list;
}

static Variation retyped(Arena *arena, const Variation *base, const TestTensor *leaf,
                         const char *who, const TensorType *type)
{
    Variation one = vary(arena, base, "%s as %s", who, type->name.text);
    one.type = type;
    if (leaf->ne[0] % type->block_elements != 0) {
        one = vary(arena, &one, "%d for %" PRId64, WIDEST_BLOCK, leaf->ne[0]);
        set_varied_size(&one, leaf->ne[0], WIDEST_BLOCK);
    }
    return one;
}

VariationList vary_types(const Subject *subject, const Variation *base)
{
    Arena *arena = subject->arena;
    const OpTable *table = subject->bench->program->table;
    const TestGraph *graph = subject->example->graph;
    VariationList list = {0};
    for (size_t number = 1; number <= count_leaves(graph); number++) {
        const TestTensor *leaf = leaf_at(graph, number);
        bool is_first_of_type = true;
        for (size_t i = 1; i < number; i++)
            is_first_of_type &= leaf_at(graph, i)->type != leaf->type;
        for (const TensorType *type = table->types.at; type < table->types.at + table->types.count;
             type++) {
            if (type == leaf->type)
                continue;
            Variation one = retyped(arena, base, leaf, name_of(arena, graph, number), type);
            one.leaf = number;
            APPEND(arena, &list, one);
            if (!is_first_of_type)
                continue;
            one = retyped(arena, base, leaf, arena_format(arena, "every %s", leaf->type->name.text),
                          type);
            one.of_type = leaf->type;
            APPEND(arena, &list, one);
        }
    }
    return list;
}

static void add_layouts(Arena *arena, const Variation *base, size_t number, const char *name,
                        VariationList *list)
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
    for (LeafLayout layout = GAPS_BETWEEN_ROWS; layout <= ONE_BLOCK_IN; layout++) {
        Variation one =
            vary(arena, base, "%s%s%s", WORDS[layout].before, name, WORDS[layout].after);
        one.leaf = number;
        one.layout = layout;
        APPEND(arena, list, one);
    }
}

/* The size to which a step repeats the leaf, or else the greatest that any leaf has. */
static int64_t whole_size(const TestGraph *graph, size_t number, int axis)
{
    for (size_t id = 0; id < graph->tensors.count; id++) {
        const TestTensor *node = graph->tensors.at[id];
        for (size_t i = 0; i < node->src.count; i++)
            if (node->src.at[i] == graph->leaves.at[number - 1] &&
                node->op->operands.at[i].broadcast)
                return node->ne[axis];
    }
    int64_t whole = 1;
    for (size_t i = 1; i <= graph->leaves.count; i++)
        whole = leaf_at(graph, i)->ne[axis] > whole ? leaf_at(graph, i)->ne[axis] : whole;
    return whole;
}

static void add_repeats(Arena *arena, const Variation *base, const TestGraph *graph, size_t number,
                        VariationList *list)
{
    for (int axis = 0; axis < TEST_RANK; axis++) {
        const int64_t whole = whole_size(graph, number, axis);
        int64_t factor = 2;
        while (factor < WIDEST_BLOCK && whole % factor != 0)
            factor++;
        const int64_t extents[] = {1, whole % factor == 0 ? whole / factor : 1, whole};
        for (size_t i = 0; i < sizeof extents / sizeof *extents; i++) {
            if (extents[i] == leaf_at(graph, number)->ne[axis] || (i > 0 && extents[i] == 1))
                continue;
            Variation one = vary(arena, base, "%s of size %" PRId64 " along axis %d",
                                 name_of(arena, graph, number), extents[i], axis);
            one.leaf = number;
            one.extent[axis] = extents[i];
            APPEND(arena, list, one);
        }
    }
}

VariationList vary_layouts(const Subject *subject, const Variation *base)
{
    Arena *arena = subject->arena;
    const TestGraph *graph = subject_graph(subject, arena, base);
    VariationList list = {0};
    for (size_t number = 1; number <= count_leaves(graph); number++) {
        add_layouts(arena, base, number, name_of(arena, graph, number), &list);
        add_repeats(arena, base, graph, number, &list);
    }
    Variation in_place = vary(arena, base, "every step in place on rows with gaps");
    in_place.leaf = 1;
    in_place.layout = GAPS_BETWEEN_ROWS;
    in_place.step = EVERY;
    in_place.change.in_place = true;
    APPEND(arena, &list, in_place);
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
    {"values near 1e18", DATA_SCALED, 1e18, 0, EACH_LEAF},
    {"values near 1e-4", DATA_SCALED, 1e-4, ALL_LEAVES, EACH_LEAF},
    {"values near 1e-12", DATA_SCALED, 1e-12, 0, EACH_LEAF},
    {"outliers", DATA_OUTLIERS, 300, ALL_LEAVES, EACH_LEAF},
    {"a mean of 1000", DATA_SHIFTED, 1000, ALL_LEAVES, EACH_LEAF},
    {"a mean of -1000", DATA_SHIFTED, -1000, ALL_LEAVES, EACH_LEAF},
    {"ties", DATA_TIES, 0, ALL_LEAVES, EACH_LEAF},
    {"rows of zeros", DATA_ZERO_ROWS, 0, ALL_LEAVES, EACH_LEAF},
    {"much of each row at -inf", DATA_MASKED, 0, EACH_LEAF, 0},
    {"NaN", DATA_SPRINKLED, NAN, EACH_LEAF, 0},
    {"inf", DATA_SPRINKLED, INFINITY, 0, EACH_LEAF},
    {"the last indices and far positions", DATA_LAST_INDICES, 0, ALL_LEAVES, 0},
};

VariationList vary_data(const Subject *subject, const Variation *base)
{
    Arena *arena = subject->arena;
    const TestGraph *graph = subject->example->graph;
    VariationList list = {0};
    for (size_t i = 0; i < sizeof DATA / sizeof *DATA; i++) {
        const unsigned reach =
            DATA[i].usual | (subject->bench->effort == EFFORT_THOROUGH ? DATA[i].thorough : 0);
        for (size_t number = 0; number <= count_leaves(graph); number++) {
            if (!(reach & (number ? EACH_LEAF : ALL_LEAVES)) ||
                (number && (holds_integers(leaf_at(graph, number)) ||
                            leaf_at(graph, number)->type->block_elements > 1)))
                continue;
            Variation one = vary(arena, base, "%s%s%s", DATA[i].words, number ? " in " : "",
                                 number ? name_of(arena, graph, number) : "");
            one.data = DATA[i].kind;
            one.amount = DATA[i].amount;
            one.data_leaf = number;
            APPEND(arena, &list, one);
        }
    }
    return list;
}
