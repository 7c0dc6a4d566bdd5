/* Axes of one size change together, so that most steps still fit. */
#include "gen/tools/test/catalog.h"

#include "gen/examples/extent.h"

#include <string.h>

enum { LARGE_BYTES = 1 << 20, RAGGED_BYTES = 1 << 19, GROWTH = 3, COARSEST_GRAIN = 256 };

/* Returns whether they fit, if need be with the sizes that they state changed too. */
static bool make_steps_fit(const Subject *subject, Variation *variation)
{
    if (steps_fit(subject, variation))
        return true;
    *variation = with_stated_sizes_varied(subject->arena, variation);
    return steps_fit(subject, variation);
}

Variation resize(const Subject *subject, const Variation *base, int64_t from, int64_t to,
                 bool quietly)
{
    const Variation alone = (quietly ? adjust_size : vary_size)(subject->arena, base, from, to);
    Variation fitted = alone;
    if (make_steps_fit(subject, &fitted))
        return fitted;
    const SizeList sizes = sizes_of_leaves(subject, base);
    const int64_t now = varied_size(base, from);
    for (size_t i = 0; i < sizes.count; i++) {
        const int64_t multiple = varied_size(base, sizes.at[i]);
        if (sizes.at[i] == from || sizes.at[i] % from != 0 || multiple % now != 0)
            continue;
        fitted = adjust_size(subject->arena, &alone, sizes.at[i], multiple / now * to);
        if (make_steps_fit(subject, &fitted))
            return fitted;
    }
    return alone;
}

static bool fires_with(const Subject *subject, const Variation *base, int64_t from, int64_t to)
{
    const Variation one = resize(subject, base, from, to, true);
    return to > 0 && bytes_if_fires(subject, &one) > 0;
}

/* The least step by which a size can change, as a rule or a type may ask for whole multiples. */
static int64_t find_grain(const Subject *subject, const Variation *base, int64_t size)
{
    for (int64_t grain = 1; grain <= COARSEST_GRAIN; grain += grain < 4 ? 1 : grain)
        if (size % grain == 0 && (fires_with(subject, base, size, size + grain) ||
                                  fires_with(subject, base, size, size - grain)))
            return grain;
    return 1;
}

/* Some ops need even sizes, which the table does not say. */
static void add_awkward_sizes(const Subject *subject, const Variation *base, int64_t size,
                              VariationList *list)
{
    const int64_t grain = find_grain(subject, base, size);
    int64_t others[] = {1, 7, 38, 259, 3 * size, size + 1};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (others[i] % grain != 0)
            others[i] = ((others[i] / grain + 1) | 1) * grain;
        bool is_new = others[i] != size;
        for (size_t k = 0; k < i; k++)
            is_new &= others[k] != others[i];
        if (is_new)
            APPEND(subject->arena, list, resize(subject, base, size, others[i], false));
    }
}

VariationList vary_sizes(const Subject *subject, const Variation *base)
{
    const SizeList sizes = sizes_of_leaves(subject, base);
    VariationList list = {0};
    for (size_t i = sizes.count; i-- > 0;)
        add_awkward_sizes(subject, base, sizes.at[i], &list);
    for (size_t axis = 1; axis < TEST_RANK; axis++)
        APPEND(subject->arena, &list,
               vary(subject->arena, base, (Edit){EDIT_BATCH, .part = axis},
                    "inputs of 2 along axis %zu", axis));
    return list;
}

/* ---- Limits ---- */

/* "" if the rule does not fire. */
static const char *kernel_for(const Subject *subject, const Variation *variation)
{
    const Trial trial = plan_trial(subject, variation);
    const char *name =
        trial.plan ? solder_command_kernel_name(first_command(subject, trial.plan)) : "";
    destroy_trial(&trial);
    return name;
}

/* From `size` towards `beyond`. Returns `size` if there is no limit between the two. */
static int64_t find_limit(const Subject *subject, const Variation *base, int64_t size,
                          int64_t beyond, int64_t grain)
{
    const char *kernel = kernel_for(subject, base);
    int64_t good = size / grain, bad = beyond / grain;
    for (int64_t next = bad; next != good; next = good + (bad - good) / 2) {
        const Variation one = resize(subject, base, size, next * grain, true);
        const bool is_same = strcmp(kernel_for(subject, &one), kernel) == 0;
        if (is_same && next == bad)
            return size;
        *(is_same ? &good : &bad) = next;
    }
    return good * grain;
}

VariationList vary_to_limits(const Subject *subject, const Variation *base)
{
    enum { FARTHEST = 1 << 16 };
    const SizeList sizes = sizes_of_leaves(subject, base);
    VariationList list = {0};
    for (size_t i = 0; i < sizes.count; i++) {
        const int64_t size = sizes.at[i], grain = find_grain(subject, base, size);
        const int64_t limits[] = {find_limit(subject, base, size, grain, grain),
                                  find_limit(subject, base, size, size + FARTHEST, grain)};
        for (size_t k = 0; k < 2; k++)
            if (limits[k] != size)
                APPEND(subject->arena, &list, resize(subject, base, size, limits[k], false));
    }
    return list;
}

Variation with_odd_sizes(const Subject *subject, const Variation *base)
{
    const SizeList sizes = sizes_of_leaves(subject, base);
    Variation odd = *base;
    for (size_t i = 0; i < sizes.count; i++) {
        const int64_t size = sizes.at[i], grain = find_grain(subject, &odd, size),
                      other = (size / grain | 1) * grain;
        if (other != size && fires_with(subject, &odd, size, other))
            odd = resize(subject, &odd, size, other, false);
    }
    return odd;
}

Variation with_composite_sizes(const Subject *subject, const Variation *base)
{
    const SizeList sizes = sizes_of_leaves(subject, base);
    Variation composite = *base;
    for (size_t i = 0; i < sizes.count; i++) {
        const int64_t size = sizes.at[i];
        if ((size <= 3 || size == 5 || size == 7) &&
            fires_with(subject, &composite, size, 4 * size))
            composite = resize(subject, &composite, size, 4 * size, false);
    }
    return composite;
}

/* ---- Large sizes ---- */

/* The sizes grow in turn, for as long as the rule fires. */
static Variation grown(const Subject *subject, Variation large, SizeList sizes, int64_t most_bytes)
{
    int64_t bytes = bytes_if_fires(subject, &large);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < sizes.count; i++) {
            const Variation larger = resize(subject, &large, sizes.at[i],
                                            GROWTH * varied_size(&large, sizes.at[i]), false);
            const int64_t more = bytes_if_fires(subject, &larger);
            if (more > 0 && more != bytes && more <= most_bytes) {
                large = larger;
                bytes = more;
                grew = true;
            }
        }
    }
    return large;
}

VariationList vary_to_large(const Subject *subject, const Variation *base, bool each_alone)
{
    const SizeList sizes = sizes_of_leaves(subject, base);
    VariationList list = {0};
    for (size_t i = 0; i < sizes.count && each_alone; i++)
        APPEND(subject->arena, &list,
               grown(subject, *base, (SizeList){&sizes.at[i], 1}, LARGE_BYTES / 2));
    APPEND(subject->arena, &list, grown(subject, *base, sizes, LARGE_BYTES));
    return list;
}

/* Twice over, since a size may only be able to grow once another has. */
Variation with_ragged_sizes(const Subject *subject, const Variation *base)
{
    enum { PAST_A_TILE = 37, APART = 4 };
    const SizeList sizes = sizes_of_leaves(subject, base);
    Variation ragged = with_odd_sizes(subject, base);
    for (size_t turn = 0; turn < 2 * sizes.count; turn++) {
        const size_t inner = turn % sizes.count;
        const int64_t size = sizes.at[sizes.count - 1 - inner], now = varied_size(&ragged, size);
        const int64_t wanted = PAST_A_TILE + APART * (int64_t)inner;
        if (now >= wanted)
            continue;
        const Variation larger = resize(subject, &ragged, size, wanted, false);
        const int64_t bytes = bytes_if_fires(subject, &larger);
        ragged = bytes > 0 && bytes <= RAGGED_BYTES ? larger : ragged;
    }
    return ragged;
}

static bool is_row_size(const Subject *subject, int64_t size)
{
    const TestGraph *graph = subject->example->graph;
    for (size_t i = 0; i < graph->leaves.count; i++) {
        const TestTensor *leaf = graph->tensors.at[graph->leaves.at[i]];
        if (leaf->ne[0] == size && !holds_integers(leaf))
            return true;
    }
    return false;
}

/* A row keeps two elements, since a norm of one says little. With `keeps_two`, every size does. */
static Variation with_small_sizes(const Subject *subject, const Variation *base, SizeList sizes,
                                  bool keeps_two)
{
    static const int64_t SMALL[] = {1, 2, 4, 32};
    Variation small = *base;
    for (size_t i = 0; i < sizes.count; i++)
        for (size_t k = keeps_two || is_row_size(subject, sizes.at[i]);
             k < sizeof SMALL / sizeof *SMALL && SMALL[k] < sizes.at[i]; k++)
            if (fires_with(subject, &small, sizes.at[i], SMALL[k])) {
                small = resize(subject, &small, sizes.at[i], SMALL[k], true);
                break;
            }
    return small;
}

VariationList vary_to_common(const Subject *subject, const Variation *base)
{
    enum { WIDE = 128 }; /* from which on the other sizes make room */
    static const int64_t COMMON[] = {2,  3,  4,   5,   6,   8,   9,    16,   17,   32,   33,  64,
                                     80, 96, 128, 256, 512, 768, 1024, 1025, 2048, 4096, 8192};
    const SizeList sizes = sizes_of_leaves(subject, base);
    const Variation small = with_small_sizes(subject, base, sizes, true);
    VariationList list = {0};
    for (size_t i = sizes.count; i-- > 0;)
        for (size_t k = 0; k < sizeof COMMON / sizeof *COMMON; k++)
            if (COMMON[k] != sizes.at[i])
                APPEND(subject->arena, &list,
                       resize(subject, COMMON[k] < WIDE ? base : &small, sizes.at[i], COMMON[k],
                              false));
    return list;
}

/* A GPU's grid has 65,535 places along two of its axes. The other sizes make room. */
VariationList vary_to_long(const Subject *subject, const Variation *base)
{
    static const int64_t LONG[] = {65537, 65536 + COARSEST_GRAIN};
    Arena *arena = subject->arena;
    const SizeList sizes = sizes_of_leaves(subject, base);
    const Variation small = with_small_sizes(subject, base, sizes, false);
    const Variation last = with_last_indices(arena, &small);
    VariationList list = {0};
    for (size_t i = 0; i < sizes.count; i++)
        for (size_t k = 0; k < sizeof LONG / sizeof *LONG; k++)
            if (fires_with(subject, &last, sizes.at[i], LONG[k])) {
                APPEND(arena, &list, resize(subject, &last, sizes.at[i], LONG[k], false));
                break;
            }
    return list;
}
