#include "gen/tools/test/trials.h"

#include "gen/examples/extent.h"
#include "gen/tools/test/catalog.h"

typedef struct {
    const Subject *subject;
    Arena *arena;
    Tried *tried;
    TrialList trials;
} TrialBuilder;

typedef enum { KEEP_ALWAYS, KEEP_IF_NEW } Keeping;

/* Returns the plan, or NULL if the trial is not kept. */
static const solder_plan *try_one(TrialBuilder *b, const Variation *variation, Keeping keeping)
{
    const Trial trial = plan_trial(b->subject, variation);
    if (trial.plan &&
        (note_forms(b->tried, trial.plan, b->subject->rule) || keeping == KEEP_ALWAYS)) {
        APPEND(b->arena, &b->trials, trial);
        return trial.plan;
    }
    destroy_trial(&trial);
    return NULL;
}

static void try_each(TrialBuilder *b, VariationList variations, Keeping keeping)
{
    for (size_t i = 0; i < variations.count; i++)
        try_one(b, &variations.at[i], keeping);
}

static bool is_first_for(const TrialBuilder *b, const solder_plan *plan, const char *purpose,
                         bool by_op)
{
    return note_purpose(b->tried, plan, b->subject->rule, purpose, by_op);
}

/* ---- Data and attributes ---- */

/* They share the plan of the last trial. */
static void try_all_data(TrialBuilder *b)
{
    Trial trial = b->trials.at[b->trials.count - 1];
    const VariationList variations = vary_data(b->subject, &trial.variation);
    trial.graph = NULL;
    for (size_t i = 0; i < variations.count; i++) {
        trial.variation = variations.at[i];
        APPEND(b->arena, &b->trials, trial);
    }
}

static void try_data(TrialBuilder *b, const char *purpose)
{
    if (is_first_for(b, b->trials.at[b->trials.count - 1].plan, purpose, true))
        try_all_data(b);
}

/* A hand-written loop computes whole vectors and the rest of a row with different code. */
static void try_data_in_uneven_rows(TrialBuilder *b, const Variation *base)
{
    enum { UNEVEN = 38 };
    const TestGraph *graph = b->subject->example->graph;
    if (graph->leaves.count == 0 || !b->subject->is_hand_written)
        return;
    const int64_t width = graph->tensors.at[graph->leaves.at[0]]->ne[0];
    const Variation uneven = vary_size(b->arena, base, width, UNEVEN);
    if (width > 1 && try_one(b, &uneven, KEEP_ALWAYS))
        try_data(b, "uneven data");
}

static const Edit *last_edit(const Variation *variation)
{
    return variation->at[variation->count - 1];
}

static bool sets_float(const Edit *edit)
{
    return edit->kind == EDIT_ATTRIBUTE && edit->attribute.op->attributes.at[edit->part].is_float;
}

static bool sets_too(const Variation *variation, const Edit *setting)
{
    for (size_t i = 0; i < variation->count; i++) {
        const Edit *own = variation->at[i];
        if (own->kind == EDIT_ATTRIBUTE && own->attribute.op == setting->attribute.op &&
            own->part == setting->part &&
            (own->target == setting->target || own->target == EVERY || setting->target == EVERY))
            return true;
    }
    return false;
}

/* A mode that needs longer leaves may also need other integers, such as a rope's sections. And an
 * integer may matter only beside other floats, as YaRN's context does. */
static void try_integers(TrialBuilder *b, const Variation *mode)
{
    const VariationList variations = vary_attributes(b->subject, mode);
    for (size_t i = 0; i < variations.count; i++)
        if (!sets_float(last_edit(&variations.at[i])) && variations.at[i].count > mode->count)
            try_one(b, &variations.at[i], KEEP_ALWAYS);
}

/* An epsilon shows only on some data, and the axis of a concat decides which sizes may differ. */
static void follow_attribute(TrialBuilder *b, const Variation *one)
{
    const Edit *edit = last_edit(one);
    if (edit->kind == EDIT_LENGTH)
        try_integers(b, one);
    else if (sets_float(edit))
        try_all_data(b);
    else
        try_each(b, vary_layouts(b->subject, one, 0), KEEP_IF_NEW);
}

/* One attribute may matter only once another has changed, so the floats also change all at once.
 * Any float makes a graph that ggml computes, which cannot be said of integers. */
static void try_attributes(TrialBuilder *b, const Variation *base)
{
    const VariationList variations = vary_attributes(b->subject, base);
    Variation all = *base;
    for (const Variation *one = variations.at; one < variations.at + variations.count; one++) {
        const Edit *edit = last_edit(one);
        if ((edit->kind == EDIT_LENGTH && !b->subject->is_scrutinized) ||
            !try_one(b, one, KEEP_IF_NEW))
            continue;
        if (b->subject->is_scrutinized)
            follow_attribute(b, one);
        const Variation more = with_edit(b->arena, &all, edit);
        if (sets_float(edit) && !sets_too(&all, edit) && bytes_if_fires(b->subject, &more))
            all = more;
    }
    const Variation far = with_last_indices(b->arena, &all);
    if (all.count > base->count + 1 && try_one(b, &all, KEEP_ALWAYS) && b->subject->is_scrutinized)
        try_integers(b, &far);
}

/* ---- Types and steps ---- */

/* A kernel has loops of its own for blocks, and for each type of indices. */
static void try_types(TrialBuilder *b, const Variation *base)
{
    enum { ODD_BLOCKS = 7 };
    const TestGraph *graph = b->subject->example->graph;
    const VariationList variations = vary_types(b->subject, base, 0);
    for (const Variation *one = variations.at; one < variations.at + variations.count; one++) {
        const Edit *edit = last_edit(one);
        if (!try_one(b, one, KEEP_IF_NEW) || !b->subject->is_scrutinized || edit->target == EVERY)
            continue;
        const TestTensor *leaf = graph->tensors.at[graph->leaves.at[edit->target]];
        const int64_t block = edit->type.to->block_elements;
        const Variation odd = vary_size(b->arena, one, leaf->ne[0], ODD_BLOCKS * block);
        if (block > 1)
            try_one(b, &odd, KEEP_ALWAYS);
        if (holds_integers(leaf) && !bench_stays_small(b->subject->bench))
            try_each(b, vary_to_long(b->subject, one), KEEP_ALWAYS);
    }
}

static void try_steps(TrialBuilder *b, const Variation *base)
{
    const Subject *subject = b->subject;
    const size_t added = subject->example->graph->leaves.count;
    const VariationList variations = vary_steps(subject, base);
    for (const Variation *one = variations.at; one < variations.at + variations.count; one++) {
        const solder_plan *plan = try_one(b, one, KEEP_IF_NEW);
        if (!plan)
            continue;
        if (subject->is_scrutinized || is_first_for(b, plan, "data", true))
            try_all_data(b);
        if (is_first_for(b, plan, "attributes", true))
            try_attributes(b, one);
        if (subject->is_scrutinized) {
            try_each(b, vary_layouts(subject, one, added), KEEP_IF_NEW);
            try_each(b, vary_types(subject, one, added), KEEP_IF_NEW);
        }
    }
}

/* ---- Sizes ---- */

/* A leaf that meets a step's result may have to grow with it. */
static Variation with_leaf_to_match(const Subject *subject, const Variation *one)
{
    if (!steps_fit(subject, one) || bytes_if_fires(subject, one))
        return *one;
    const VariationList matched = vary_layouts(subject, one, 0);
    for (size_t i = 0; i < matched.count; i++)
        if (bytes_if_fires(subject, &matched.at[i]))
            return matched.at[i];
    return *one;
}

/* An operand of a repeat can only grow along an axis once the result has. */
static void try_stated_sizes(TrialBuilder *b, const Variation *base)
{
    const VariationList variations = vary_stated_sizes(b->subject, base);
    for (size_t i = 0; i < variations.count; i++) {
        const Variation one = with_leaf_to_match(b->subject, &variations.at[i]);
        if (try_one(b, &one, KEEP_ALWAYS) && b->subject->is_scrutinized)
            try_each(b, vary_layouts(b->subject, &one, 0), KEEP_IF_NEW);
    }
}

/* What needs an axis, or a size with a factor, that the test lacks. `deep` has the most axes. */
static void try_other_shapes(TrialBuilder *b, const Variation *written, const Variation *deep)
{
    const Variation composite = with_composite_sizes(b->subject, written);
    try_each(b, vary_paired_axes(b->subject, written), KEEP_ALWAYS);
    try_each(b, vary_attributes(b->subject, deep), KEEP_IF_NEW);
    if (composite.count > 0)
        try_each(b, vary_layouts(b->subject, &composite, 0), KEEP_ALWAYS);
}

static void try_ends_of_memory(TrialBuilder *b, const Variation *base)
{
    const Variation last = vary(b->arena, base, (Edit){EDIT_LAYOUT, EVERY, .layout = AT_THE_END},
                                "every leaf at the end of its memory");
    const Variation odd = with_odd_sizes(b->subject, &last);
    try_one(b, &odd, KEEP_ALWAYS);
}

static void try_on_threads(TrialBuilder *b, const Variation *base)
{
    const Variation threaded = vary(b->arena, base, (Edit){.kind = EDIT_THREADS}, "real threads");
    try_one(b, &threaded, KEEP_ALWAYS);
}

/* For a product it stands in for the largest trial, which ggml would take too long over. */
static void try_ragged(TrialBuilder *b, const Variation *base)
{
    const Variation ragged = with_ragged_sizes(b->subject, base);
    if (try_one(b, &ragged, KEEP_ALWAYS) && b->subject->is_hand_written)
        try_on_threads(b, &ragged);
}

/* A hand-written kernel may split along one axis only. */
static void try_large(TrialBuilder *b, const Variation *base)
{
    const VariationList large = vary_to_large(b->subject, base, b->subject->is_hand_written);
    const solder_plan *plan = NULL;
    for (size_t i = 0; i < large.count; i++)
        plan = try_one(b, &large.at[i], KEEP_ALWAYS);
    if (!plan)
        return;
    const Variation *all = &large.at[large.count - 1];
    try_each(b, vary_addresses(b->subject, all, plan), KEEP_ALWAYS);
    try_on_threads(b, all);
}

static Variation with_most_axes(TrialBuilder *b, const Variation *base)
{
    const VariationList ranks = vary_ranks(b->subject, base);
    for (size_t i = 0; i < ranks.count; i++)
        if (try_one(b, &ranks.at[i], KEEP_ALWAYS))
            return ranks.at[i];
    return *base;
}

/* The plainest come first, since the first that fails is the one that is reported. */
static void derive_trials(TrialBuilder *b, const Variation *written, const solder_plan *plan)
{
    const Subject *subject = b->subject;
    try_data(b, "data");
    try_attributes(b, written);
    is_first_for(b, plan, "attributes", true);
    try_each(b, vary_addresses(subject, written, plan), KEEP_ALWAYS);
    try_each(b, vary_sizes(subject, written), KEEP_ALWAYS);
    if (is_first_for(b, plan, "slices", true)) {
        try_each(b, vary_slices(subject, written), KEEP_ALWAYS);
        try_stated_sizes(b, written);
    }
    try_data_in_uneven_rows(b, written);
    try_each(b, vary_layouts(subject, written, 0), KEEP_IF_NEW);
    try_types(b, written);
    try_steps(b, written);

    const Variation deep = with_most_axes(b, written);
    if (deep.count > 0)
        try_each(b, vary_layouts(subject, &deep, 0), KEEP_IF_NEW);
    if (subject->is_scrutinized)
        try_other_shapes(b, written, &deep);
    if (!is_first_for(b, plan, "memory", true))
        return;
    try_ends_of_memory(b, written);
    if (bench_stays_small(subject->bench))
        return;
    if (subject->is_scrutinized) {
        try_each(b, vary_to_limits(subject, written), KEEP_ALWAYS);
        try_each(b, vary_to_common(subject, written), KEEP_ALWAYS);
    }
    try_ragged(b, written);
    try_large(b, written);
    try_each(b, vary_to_long(subject, &deep), KEEP_IF_NEW);
}

/* A hand-written kernel may have a path for each of its tests, so each gets every trial. */
TrialList make_trials(const Subject *subject)
{
    Tried own = {.arena = subject->arena};
    const Effort effort = subject->bench->effort;
    TrialBuilder b = {subject, subject->arena,
                      .tried = effort == EFFORT_THOROUGH || subject->is_hand_written
                                   ? &own
                                   : &subject->bench->tried};
    const Variation written = {0};
    const solder_plan *plan = try_one(&b, &written, KEEP_ALWAYS);
    if (plan && effort != EFFORT_WRITTEN)
        derive_trials(&b, &written, plan);
    return b.trials;
}
