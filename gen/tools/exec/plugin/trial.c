#include "gen/tools/exec/plugin/trial.h"

#include "gen/tools/exec/plugin/ranking.h"
#include "gen/tools/exec/plugin/reference.h"
#include "gen/tools/exec/plugin/tolerance.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/graph/plan.h"

#include <float.h>
#include <math.h>

/* Perturbed runs come in rounds, until they explain the results. */
enum { ROUNDS = 4, RUNS_IN_A_ROUND = 5 };

/* In standard deviations: of one element's error, and of the average error of many. */
#define MOST_DEVIATION 8.0
#define MOST_AVERAGE_DEVIATION 2.5

#define LOOSEST_LOOK 1e-2 /* a greater difference from ggml always needs explaining */

/* A tensor as it is just after a node. Each array has its elements in order. */
typedef struct Watch {
    solder_id tensor, node;
    const struct ggml_tensor *layout;
    int64_t count;
    const char *kept; /* the kernel's bytes; NULL for keys */
    double tolerance;
    double *got, *ggml, *precise;
    double *squares;    /* of the perturbed runs' errors; infinite where the value is open */
    double *deviation;  /* what follows from those */
    bool *taken;        /* of keys: room for a Ranking */
    struct Watch *keys; /* if it holds the first ranks of a sort */
} Watch;

typedef struct {
    const Judge *judge;
    size_t command;
    bool holds_nan; /* the data has NaN, so one in a result is not just something undefined */
    bool is_ordinary;
    Pool pool;
    Watch *watches; /* the command's results, and then their keys */
    size_t results, count;
    Reference reference;
    int runs; /* perturbed */
} Hearing;

static bool same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static double root_mean_square(const double *row, int64_t count)
{
    double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += isfinite(row[i]) ? row[i] * row[i] : 0;
    return sqrt(squares / (double)count);
}

/* `scale` is that of the element's row. */
static bool is_near_ggml(const Hearing *h, const Watch *w, int64_t i, double scale)
{
    const double ggml = w->ggml[i];
    return same(w->got[i], ggml) || (isnan(ggml) && !h->holds_nan) ||
           (isfinite(ggml) && fabs(w->got[i] - ggml) <= w->tolerance * (fabs(ggml) + scale));
}

static bool all_near_ggml(const Hearing *h, const Watch *w)
{
    for (int64_t first = 0, width = w->layout->ne[0]; first < w->count; first += width) {
        const double scale = root_mean_square(w->ggml + first, width);
        for (int64_t i = first; i < first + width; i++)
            if (!is_near_ggml(h, w, i, scale))
                return false;
    }
    return true;
}

/* A cast that truncates is never more than one step off, but so for half of the elements, and
 * always the same way. Only the rows that differ count, since a cache has many that nothing writes.
 */
static ExecFinding judge_rounding(const Hearing *h, const Watch *w)
{
    enum { SHORTEST_ROW = 16, FEWEST = 24 };
    const Judge *judge = h->judge;
    const int64_t width = w->layout->ne[0];
    if (!h->is_ordinary || width < SHORTEST_ROW ||
        !only_casts_round(judge->model, judge->plan, judge->plan->commands.at[h->command].group,
                          w->tensor))
        return NO_FINDING;
    ExecFinding finding = {w->tensor, (int32_t)h->command, .error = INFINITY,
                           .fault = FAULT_ROUNDING};
    /* A block's scale may be one step of f16 off, which is less than a step of its integers. */
    const double slack = values_element(w->layout) == ELEMENT_ENCODED ? 0x1p-9 : 0;
    int64_t rows = 0, smaller = 0;
    for (int64_t i = 0, counted_end = 0; i < w->count; i++) {
        if (!isfinite(w->ggml[i]) || fabs(w->got[i] - w->ggml[i]) <= slack * fabs(w->ggml[i]))
            continue;
        rows += i >= counted_end;
        counted_end = i - i % width + width;
        smaller += fabs(w->got[i]) < fabs(w->ggml[i]);
        if (finding.wrong++ == 0)
            finding.element = i;
    }
    if (finding.wrong < FEWEST || 3 * finding.wrong < rows * width || smaller % finding.wrong != 0)
        return NO_FINDING;
    finding.got = w->got[finding.element];
    finding.expected = w->ggml[finding.element];
    return finding;
}

/* ---- The watches ---- */

static double *new_numbers(Hearing *h, const Watch *w)
{
    return solder_pool_zeroed(&h->pool, (size_t)w->count + 1, sizeof(double));
}

static Watch *add_watch(Hearing *h, solder_id tensor, solder_id node)
{
    const struct ggml_tensor *layout = &h->judge->model->tensors[tensor];
    Watch *w = &h->watches[h->count++];
    *w = (Watch){tensor, node, layout, .count = ggml_nelements(layout)};
    w->got = new_numbers(h, w);
    w->ggml = new_numbers(h, w);
    return w->got && w->ggml ? w : NULL;
}

/* Leaves out those that are ggml's to the bit. */
static bool watch_results(Hearing *h)
{
    const Judge *judge = h->judge;
    const solder_command *command = &judge->plan->commands.at[h->command];
    for (uint32_t i = command->bindings.first;
         i < command->bindings.first + command->bindings.count; i++) {
        const Expected *expected = &judge->expected[i];
        const solder_id id = judge->plan->bindings.at[i].tensor;
        if (expected->node == SOLDER_NONE)
            continue;
        const struct ggml_tensor *layout = &judge->model->tensors[id];
        const char *value = expected->copy ? expected->copy : layout->data;
        if (values_are_equal(layout, expected->got, value))
            continue;
        Watch *w = add_watch(h, id, expected->node);
        if (!w)
            return false;
        w->kept = expected->got;
        w->tolerance =
            values_are_integers(layout)
                ? 0
                : fmin(LOOSEST_LOOK, tolerance_of(judge->model, judge->plan, command->group, id));
        values_read(layout, w->kept, w->got);
        values_read(layout, value, w->ggml);
    }
    h->results = h->count;
    return true;
}

static bool prepare_watches(Hearing *h)
{
    const Model *model = h->judge->model;
    for (size_t i = 0; i < h->count; i++) {
        Watch *w = &h->watches[i];
        const struct ggml_tensor *keys = i < h->results ? ranked_keys(model, w->tensor) : NULL;
        w->keys = keys ? add_watch(h, model_id(model, keys), w->node) : NULL;
        w->precise = new_numbers(h, w);
        w->squares = new_numbers(h, w);
        w->deviation = new_numbers(h, w);
        w->taken = solder_pool_alloc(&h->pool, (size_t)w->layout->ne[0] + 1, sizeof *w->taken);
        if ((keys && !w->keys) || !w->taken || !w->precise || !w->squares || !w->deviation)
            return false;
    }
    return true;
}

/* ---- Running the reference ---- */

static double error_of(double value, double precise)
{
    if (same(value, precise))
        return 0;
    return isfinite(value) && isfinite(precise) ? fabs(value - precise) : INFINITY;
}

/* What follows from a choice among equals is judged by the kernel's own choice. */
static void adopt_ranks(const Hearing *h, const Watch *w)
{
    for (int64_t i = 0; i < w->count; i++)
        if (!(w->got[i] >= 0 && w->got[i] < (double)w->keys->layout->ne[0]))
            return;
    values_copy(w->layout, reference_data(&h->reference, w->tensor), w->kept);
}

static void record(const Hearing *h, Watch *w, Arithmetic arithmetic)
{
    double *const places[] = {[AS_GGML] = w->ggml, [AS_PRECISE] = w->precise, w->deviation};
    values_read(w->layout, reference_data(&h->reference, w->tensor), places[arithmetic]);
    for (int64_t i = 0; arithmetic == AS_PERTURBED && i < w->count; i++)
        w->squares[i] += pow(error_of(w->deviation[i], w->precise[i]), 2);
    if (w->keys)
        adopt_ranks(h, w);
}

/* The kernel was given ggml's values of the nodes outside its group. */
static bool run_reference(Hearing *h, Arithmetic arithmetic)
{
    const Judge *judge = h->judge;
    size_t count;
    const solder_id *covers =
        solder_plan_group_covers(judge->plan, judge->plan->commands.at[h->command].group, &count);
    reference_reset(&h->reference);
    for (solder_id id = 0; id <= covers[count - 1]; id++) {
        bool is_covered = false;
        for (size_t i = 0; i < count; i++)
            is_covered |= covers[i] == id;
        if (model_computes(judge->model, id) &&
            !reference_compute(&h->reference, id, is_covered ? arithmetic : AS_GGML))
            return false;
        for (size_t i = 0; i < h->count; i++)
            if (h->watches[i].node == id)
                record(h, &h->watches[i], arithmetic);
    }
    h->runs += arithmetic == AS_PERTURBED;
    return true;
}

/* ---- Verdicts ---- */

/* A few runs may all err little at one element by chance, so its row's average is a floor. */
static void estimate_deviations(const Hearing *h, const Watch *w)
{
    for (int64_t first = 0, width = w->layout->ne[0]; first < w->count; first += width) {
        double average = 0;
        for (int64_t i = first; i < first + width; i++) {
            w->deviation[i] =
                fmax(sqrt(w->squares[i] / h->runs), error_of(w->ggml[i], w->precise[i]) / 2);
            average += isfinite(w->deviation[i]) ? w->deviation[i] / (double)width : 0;
        }
        for (int64_t i = first; w->kept && i < first + width; i++)
            w->deviation[i] = fmax(w->deviation[i], average);
    }
}

static ExecFinding finding_at(const Hearing *h, const Watch *w, int64_t i, ExecFault fault)
{
    return (ExecFinding){.tensor = w->tensor,
                         .command = (int32_t)h->command,
                         .error = INFINITY,
                         .element = i,
                         .got = w->got[i],
                         .expected = w->ggml[i],
                         .fault = fault,
                         .precise = w->precise[i]};
}

static double allowed_error(const Watch *w, int64_t i, double scale)
{
    const double least = isfinite(w->precise[i]) && w->tolerance > 0
                             ? TOLERANCE_SINGLE * (fabs(w->precise[i]) + scale) + 8 * FLT_MIN
                             : 0;
    return least + MOST_DEVIATION * w->deviation[i];
}

/* Where one element may be far off, they must not all be. */
static bool is_off_on_average(const Watch *w, double squares, double count)
{
    return w->tolerance > TOLERANCE_HALF && count > 0 &&
           MOST_DEVIATION * sqrt(squares / count) > MOST_AVERAGE_DEVIATION * (1 + 4 / sqrt(count));
}

static ExecFinding judge_values(const Hearing *h, const Watch *w)
{
    ExecFinding first_wrong = NO_FINDING, worst = NO_FINDING;
    double squares = 0, count = 0, most = 0;
    for (int64_t first = 0, width = w->layout->ne[0]; first < w->count; first += width) {
        const double scale = root_mean_square(w->ggml + first, width);
        const double precise_scale = root_mean_square(w->precise + first, width);
        for (int64_t i = first; i < first + width; i++) {
            const double allowed = allowed_error(w, i, precise_scale);
            const double error = error_of(w->got[i], w->precise[i]);
            if (error > allowed && !is_near_ggml(h, w, i, scale) && first_wrong.wrong++ == 0) {
                first_wrong = finding_at(h, w, i, FAULT_VALUE);
                first_wrong.allowed = allowed;
                first_wrong.wrong = 1;
            }
            if (!isfinite(allowed) || !isfinite(error) || allowed == 0 || w->got[i] == w->ggml[i])
                continue;
            squares += pow(error / allowed, 2);
            count++;
            worst = error / allowed > most ? finding_at(h, w, i, FAULT_AVERAGE) : worst;
            most = fmax(most, error / allowed);
        }
    }
    return first_wrong.wrong == 0 && is_off_on_average(w, squares, count) ? worst : first_wrong;
}

/* A row in which ggml's own ranks would not pass says nothing of their order. */
static ExecFinding judge_ranks(const Hearing *h, const Watch *w)
{
    const Watch *keys = w->keys;
    const int64_t columns = keys->layout->ne[0], rows = keys->count / columns;
    const int64_t ranks = w->count / rows;
    for (int64_t row = 0; row < rows; row++) {
        const Ranking ranking = {&h->judge->model->tensors[w->node],
                                 keys->precise + row * columns,
                                 keys->deviation + row * columns,
                                 MOST_DEVIATION,
                                 columns,
                                 ranks,
                                 keys->taken};
        const double *got = w->got + row * ranks;
        int64_t rank = first_invalid_rank(&ranking, got);
        if (rank < ranks)
            return finding_at(h, w, row * ranks + rank, FAULT_INDEX);
        rank = first_wrong_rank(&ranking, got);
        if (rank < ranks && first_wrong_rank(&ranking, w->ggml + row * ranks) == ranks)
            return finding_at(h, w, row * ranks + rank, FAULT_RANK);
    }
    return NO_FINDING;
}

/* Ranks come first, since other results follow from them. */
static ExecFinding judge_watches(const Hearing *h)
{
    ExecFinding finding = NO_FINDING;
    for (size_t i = 0; i < h->count; i++)
        estimate_deviations(h, &h->watches[i]);
    for (size_t i = 0; i < h->results; i++)
        if (h->watches[i].keys)
            finding_keep_worse(&finding, judge_ranks(h, &h->watches[i]));
    for (size_t i = 0; i < h->results; i++)
        if (!h->watches[i].keys)
            finding_keep_worse(&finding, judge_values(h, &h->watches[i]));
    return finding;
}

static bool hear(Hearing *h, Engine *engine, ExecFinding *finding)
{
    const size_t bindings = h->judge->plan->commands.at[h->command].bindings.count;
    h->watches = solder_pool_alloc(&h->pool, 2 * bindings + 1, sizeof *h->watches);
    if (!h->watches || !watch_results(h))
        return false;
    bool is_near = true;
    for (size_t i = 0; i < h->results; i++)
        is_near &= all_near_ggml(h, &h->watches[i]);
    for (size_t i = 0; i < h->results; i++)
        finding_keep_worse(finding, judge_rounding(h, &h->watches[i]));
    if (is_near || finding_is_fault(finding))
        return true;

    if (!prepare_watches(h) ||
        !reference_create(&h->reference, h->judge->model, engine, &h->pool) ||
        !run_reference(h, AS_GGML) || !run_reference(h, AS_PRECISE))
        return false;
    do {
        for (int i = 0; i < RUNS_IN_A_ROUND; i++)
            if (!run_reference(h, AS_PERTURBED))
                return false;
        *finding = judge_watches(h);
    } while (finding_is_fault(finding) && h->runs < ROUNDS * RUNS_IN_A_ROUND);
    return true;
}

bool judge_trial(const Judge *judge, Engine *engine, const ExecData *data, ExecFinding *finding)
{
    bool done = true;
    *finding = NO_FINDING;
    for (size_t i = 0; done && i < judge->plan->commands.count && !finding_is_fault(finding); i++) {
        Hearing h = {judge, i, data->kind == DATA_SPRINKLED && isnan(data->amount),
                     data->kind == DATA_ORDINARY, .pool = solder_pool(NULL)};
        done = hear(&h, engine, finding);
        solder_pool_release(&h.pool);
    }
    return done;
}
