#include "gen/tools/test/trials.h"

#include "gen/tools/test/catalog.h"
#include "runtime/graph/plan.h"
#include "runtime/testing/reuse.h"

#include <inttypes.h>

/* Enough work for any kernel to split. */
enum { LARGE_BYTES = 1 << 20, GROWTH = 3 };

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

/* The bytes of the variation's graph if the rule fires there, and otherwise 0. */
static int64_t bytes_if_fires(const TrialBuilder *b, const Variation *variation)
{
    const Trial trial = plan_trial(b->subject, variation);
    destroy_trial(&trial);
    return trial.plan ? trial.bytes + 1 : 0;
}

static bool is_first_for(const TrialBuilder *b, const solder_plan *plan, const char *purpose,
                         bool by_op)
{
    return note_purpose(b->tried, plan, b->subject->rule, purpose, by_op);
}

static bool is_hand_written(const Rule *rule)
{
    for (size_t i = 0; i < rule->variants.count; i++)
        for (size_t k = 0; k < rule->variants.at[i]->commands.count; k++)
            if (!rule->variants.at[i]->commands.at[k]->generated)
                return true;
    return false;
}

/* ---- Data and attributes ---- */

/* They share the plan of the last trial. */
static void try_data(TrialBuilder *b, const char *purpose)
{
    Trial trial = b->trials.at[b->trials.count - 1];
    if (!is_first_for(b, trial.plan, purpose, true))
        return;
    const VariationList variations = vary_data(b->subject, &trial.variation);
    trial.graph = NULL;
    for (size_t i = 0; i < variations.count; i++) {
        trial.variation = variations.at[i];
        APPEND(b->arena, &b->trials, trial);
    }
}

/* A hand-written loop computes whole vectors and the rest of a row with different code. */
static void try_data_in_uneven_rows(TrialBuilder *b, const Variation *base)
{
    enum { UNEVEN = 38 };
    const TestGraph *graph = b->subject->example->graph;
    if (graph->leaves.count == 0 || !is_hand_written(b->subject->checked))
        return;
    const int64_t width = graph->tensors.at[graph->leaves.at[0]]->ne[0];
    Variation uneven = vary(b->arena, base, "%d for %" PRId64, UNEVEN, width);
    set_varied_size(&uneven, width, UNEVEN);
    if (width > 1 && try_one(b, &uneven, KEEP_ALWAYS))
        try_data(b, "uneven data");
}

static bool sets_too(const Variation *variation, const AttributeChange *setting)
{
    for (size_t i = 0; i < variation->setting_count; i++) {
        const AttributeChange *own = &variation->settings[i];
        if (own->op == setting->op && own->attribute == setting->attribute &&
            (own->step == setting->step || own->step == EVERY || setting->step == EVERY))
            return true;
    }
    return false;
}

/* One attribute may matter only once another has changed, so the floats also change all at once.
 * Any float makes a graph that ggml computes, which cannot be said of integers. */
static void try_attributes(TrialBuilder *b, const Variation *base)
{
    const VariationList variations = vary_attributes(b->subject, base);
    Variation all = vary(b->arena, base, "all attributes changed");
    const size_t before = b->trials.count;
    for (size_t i = 0; i < variations.count; i++) {
        const Variation *one = &variations.at[i];
        const AttributeChange *setting = &one->settings[one->setting_count - 1];
        if (try_one(b, one, KEEP_IF_NEW) &&
            setting->op->attributes.at[setting->attribute].is_float && !sets_too(&all, setting) &&
            all.setting_count < MOST_SETTINGS) {
            all.settings[all.setting_count++] = *setting;
            all.setting_count -= bytes_if_fires(b, &all) == 0;
        }
    }
    if (b->trials.count > before && all.setting_count > 1)
        try_one(b, &all, KEEP_ALWAYS);
}

static void try_steps(TrialBuilder *b, const Variation *base)
{
    const VariationList variations = vary_steps(b->subject, base);
    for (size_t i = 0; i < variations.count; i++) {
        const solder_plan *plan = try_one(b, &variations.at[i], KEEP_IF_NEW);
        if (plan)
            try_data(b, "data");
        if (plan && is_first_for(b, plan, "attributes", true))
            try_attributes(b, &variations.at[i]);
    }
}

/* ---- Memory ---- */

static void try_reuses(TrialBuilder *b, const Variation *base, const solder_plan *plan)
{
    const solder_command *command = first_command(b->subject, plan);
    size_t count;
    const solder_id *covers = solder_plan_group_covers(plan, command->group, &count);
    for (size_t i = 0; i < command->bindings.count && !plan->placed; i++) {
        const solder_binding *out = solder_command_binding(command, i);
        for (size_t j = 0; out->tensor != SOLDER_NONE && j < command->bindings.count; j++) {
            const solder_binding *in = solder_command_binding(command, j);
            if (in->tensor == SOLDER_NONE ||
                !names_include(out->parameter->reuses, in->parameter->name) ||
                !solder_input_is_spent(plan->graph, covers, count, in->tensor))
                continue;
            Variation one = vary(b->arena, base, "%s in the place of %s", out->parameter->name,
                                 in->parameter->name);
            one.reuser = out->tensor;
            one.reused = in->tensor;
            try_one(b, &one, KEEP_ALWAYS);
        }
    }
}

/* The sizes are as odd as the rule allows, so that the last vector of each leaf is not whole. */
static void try_ends_of_memory(TrialBuilder *b, const Variation *base)
{
    const SizeList sizes = sizes_of_leaves(b->subject, base);
    Variation odd = vary(b->arena, base, "odd sizes, and every leaf at the end of its memory");
    odd.leaf = EVERY;
    odd.layout = AT_THE_END;
    for (size_t i = 0; i < sizes.count; i++) {
        set_varied_size(&odd, sizes.at[i], sizes.at[i] | 1);
        if (!bytes_if_fires(b, &odd))
            set_varied_size(&odd, sizes.at[i], sizes.at[i]);
    }
    try_one(b, &odd, KEEP_ALWAYS);
}

/* ---- Sizes ---- */

/* The sizes grow in turn, for as long as the rule fires. */
static Variation grown(const TrialBuilder *b, Variation large, SizeList sizes, int64_t most_bytes)
{
    int64_t bytes = bytes_if_fires(b, &large);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = 0; i < sizes.count; i++) {
            Variation larger = large;
            set_varied_size(&larger, sizes.at[i], GROWTH * varied_size(&large, sizes.at[i]));
            const int64_t more = bytes_if_fires(b, &larger);
            if (more > bytes && more <= most_bytes) {
                large = larger;
                bytes = more;
                grew = true;
            }
        }
    }
    return large;
}

/* A kernel may split along one axis only, so each size also grows alone. */
static void try_large(TrialBuilder *b, const Variation *base)
{
    const SizeList sizes = sizes_of_leaves(b->subject, base);
    for (size_t i = 0; i < sizes.count && is_hand_written(b->subject->checked); i++) {
        const Variation one = grown(b, vary(b->arena, base, "much more for %" PRId64, sizes.at[i]),
                                    (SizeList){&sizes.at[i], 1}, LARGE_BYTES / 2);
        try_one(b, &one, KEEP_ALWAYS);
    }
    Variation large = grown(b, vary(b->arena, base, "larger sizes"), sizes, LARGE_BYTES);
    const solder_plan *plan = try_one(b, &large, KEEP_ALWAYS);
    if (!plan)
        return;
    try_reuses(b, &large, plan);
    large = vary(b->arena, &large, "real threads");
    large.threaded = true;
    try_one(b, &large, KEEP_ALWAYS);
}

/* A GPU's grid has 65,535 places along two of its axes. The other sizes make room, but a row
 * keeps two elements, since a norm of one says little. */
static void try_long_axes(TrialBuilder *b, const Variation *base)
{
    static const int64_t SMALL[] = {1, 2, 4, 32}, LONG[] = {65537, 65536 + 256};
    const SizeList sizes = sizes_of_leaves(b->subject, base);
    Variation small = *base;
    for (size_t i = 0; i < sizes.count; i++)
        for (size_t k = i + 1 == sizes.count;
             k < sizeof SMALL / sizeof *SMALL && SMALL[k] < sizes.at[i]; k++) {
            set_varied_size(&small, sizes.at[i], SMALL[k]);
            if (bytes_if_fires(b, &small))
                break;
            set_varied_size(&small, sizes.at[i], sizes.at[i]);
        }
    for (size_t i = 0; i < sizes.count; i++)
        for (size_t k = 0; k < sizeof LONG / sizeof *LONG; k++) {
            Variation one =
                vary(b->arena, &small, "%" PRId64 " for %" PRId64, LONG[k], sizes.at[i]);
            set_varied_size(&one, sizes.at[i], LONG[k]);
            one.data = DATA_LAST_INDICES;
            if (bytes_if_fires(b, &one)) {
                try_one(b, &one, KEEP_IF_NEW);
                break;
            }
        }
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
    try_reuses(b, written, plan);
    try_each(b, vary_sizes(subject, written), KEEP_ALWAYS);
    try_data_in_uneven_rows(b, written);
    try_each(b, vary_layouts(subject, written), KEEP_IF_NEW);
    try_each(b, vary_types(subject, written), KEEP_IF_NEW);
    try_steps(b, written);

    const Variation deep = with_most_axes(b, written);
    if (deep.name)
        try_each(b, vary_layouts(subject, &deep), KEEP_IF_NEW);
    if (!is_first_for(b, plan, "memory", true))
        return;
    try_ends_of_memory(b, written);
    if (bench_stays_small(subject->bench))
        return;
    try_large(b, written);
    try_long_axes(b, &deep);
}

/* A hand-written kernel may have a path for each of its tests, so each gets every trial. */
TrialList make_trials(const Subject *subject)
{
    Tried own = {.arena = subject->arena};
    const Effort effort = subject->bench->effort;
    TrialBuilder b = {subject, subject->arena,
                      .tried = effort == EFFORT_THOROUGH || is_hand_written(subject->checked)
                                   ? &own
                                   : &subject->bench->tried};
    const Variation written = {0};
    const solder_plan *plan = try_one(&b, &written, KEEP_ALWAYS);
    if (plan && effort != EFFORT_WRITTEN)
        derive_trials(&b, &written, plan);
    return b.trials;
}
