/* The stages of a comparison, in order. */
#include "gen/tools/exec/plugin/crash.h"
#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/executor.h"
#include "gen/tools/exec/plugin/fill.h"
#include "gen/tools/exec/plugin/tolerance.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"
#include "runtime/sched/system.h"

#include <math.h>
#include <time.h>

/* A short run is repeated, and its best time counts. */
enum { MOST_TIMED_RUNS = 10 };
#define ENOUGH_SECONDS 0.5

enum { LARGE_PRODUCT = 1 << 25 }; /* multiplications */

typedef struct {
    const ExecRequest *request;
    ExecReport *report;
    const Executor *device;
    void *self; /* the device's */
    Pool pool;
    Memory memory;
    Model model;
    Judge judge;
    Engine engine;
    int threads; /* ggml's */
} Trial;

static void begin(const Trial *trial, ExecStage stage, size_t total)
{
    trial->report->done = 0;
    trial->report->total = total;
    trial->report->stage = stage;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* ggml's threads spin at a barrier after each node, so more than the cores would be unfair to it.
 */
static int count_ggml_threads(const ExecRequest *request)
{
    const size_t usable = solder_system_cores();
    const size_t cores = usable < GGML_MAX_N_THREADS ? usable : GGML_MAX_N_THREADS;
    return (int)(request->threads > 0 && request->threads < cores ? request->threads : cores);
}

static solder_status set_up(Trial *trial)
{
    const solder_plan *plan = trial->request->plan;
    solder_error *error = &trial->report->error;
    const Job job = {trial->request, trial->report, &trial->model, &trial->memory};
    solder_status status = model_create(&trial->model, solder_plan_graph(plan), job.memory, error);
    if (status == SOLDER_OK)
        status = judge_create(&trial->judge, &trial->model, plan, job.memory, error);
    if (status == SOLDER_OK)
        status = trial->device->open(&job, &trial->self);
    if (status == SOLDER_OK)
        status = memory_allocate(job.memory, error);
    if (status != SOLDER_OK)
        return status;
    if (solder_graph_compute_count(solder_plan_graph(plan)) == 0)
        return solder_fail(error, SOLDER_INVALID,
                           "the graph has nothing to compute, so there is nothing to compare");

    model_attach(&trial->model);
    begin(trial, STAGE_FILLING, (size_t)trial->model.count);
    return fill_model(&trial->model, trial->request->seed, &trial->pool, trial->report);
}

/* Only products take long enough to be worth threads, whose number changes how attention rounds. */
static bool is_large_product(const struct ggml_tensor *node)
{
    return node_is_matmul(node) && ggml_nelements(node) > LARGE_PRODUCT / (node->src[0]->ne[0] + 1);
}

static solder_status run_reference(Trial *trial)
{
    const Model *model = &trial->model;
    ExecReport *report = trial->report;
    begin(trial, STAGE_REFERENCE, (size_t)model->count);
    if (!engine_open(&trial->engine, 1))
        return solder_fail_memory(&report->error);
    for (solder_id id = 0; id < model->count; id++, report->done++) {
        if (!model_computes(model, id))
            continue;
        struct ggml_tensor *node = &model->tensors[id];
        report->culprit = id;
        if (!engine_run_node(&trial->engine, node, is_large_product(node) ? trial->threads : 1))
            return solder_fail_memory(&report->error);
        if (!values_any_finite(node, node->data) && model->facts[id].flags & SOLDER_OUTPUT)
            return model_refuse(model, id, "ggml finds no finite value of it to compare with",
                                &report->error);
        judge_remember(&trial->judge, id);
    }
    report->culprit = SOLDER_NONE;
    return SOLDER_OK;
}

/* Compares what the world sees after a run: the outputs, and the leaves that the graph writes. */
static ExecFinding compare_results(const Trial *trial, bool drifted)
{
    const Model *model = &trial->model;
    const double tolerance = drifted ? tolerance_of_drift(model) : TOLERANCE_SINGLE;
    ExecFinding worst = NO_FINDING;
    for (solder_id id = 0; id < model->count; id++) {
        const struct ggml_tensor *tensor = &model->tensors[id];
        const bool is_seen = model->facts[id].flags & SOLDER_OUTPUT || model->initial[id];
        const char *got = is_seen ? trial->device->fetch(trial->self, id) : NULL;
        if (!got || (drifted && values_are_integers(tensor)))
            continue;
        const Difference gap = values_compare(tensor, got, tensor->data);
        finding_keep_worse(&worst,
                           (ExecFinding){id, SOLDER_NONE, drifted ? gap.average : gap.largest,
                                         tolerance, gap.element, gap.got, gap.expected});
    }
    return worst;
}

static solder_status check_plan(Trial *trial)
{
    begin(trial, STAGE_CHECKING, solder_plan_count(trial->request->plan));
    solder_status status = trial->device->load(trial->self);
    if (status == SOLDER_OK)
        status = trial->device->run(trial->self, &trial->judge);
    if (status == SOLDER_OK) {
        trial->report->finding = judge_sum_up(&trial->judge);
        finding_keep_worse(&trial->report->finding, compare_results(trial, false));
    }
    return status;
}

/* Notes the time of a run that has just ended, and returns whether another is worth while. */
static bool time_again(const Trial *trial, double start, double *best)
{
    const double seconds = seconds_now() - start;
    const size_t runs = ++trial->report->done;
    *best = runs == 1 ? seconds : fmin(*best, seconds);
    return trial->request->timed && runs < MOST_TIMED_RUNS && (double)runs * *best < ENOUGH_SECONDS;
}

static solder_status run_plan(Trial *trial)
{
    begin(trial, STAGE_RUNNING, MOST_TIMED_RUNS);
    solder_status status = SOLDER_OK;
    for (bool again = true; again && status == SOLDER_OK;) {
        status = trial->device->load(trial->self);
        const double start = seconds_now();
        if (status == SOLDER_OK)
            status = trial->device->run(trial->self, NULL);
        again = time_again(trial, start, &trial->report->plan_seconds);
    }
    if (status == SOLDER_OK)
        trial->report->drift = compare_results(trial, true);
    return status;
}

/* The events of the runs so far are dropped, and one more is recorded. */
static solder_status trace_plan(Trial *trial)
{
    if (!trial->request->trace)
        return SOLDER_OK;
    FILE *nowhere = fopen("/dev/null", "w");
    if (!nowhere)
        return solder_fail(&trial->report->error, SOLDER_FAILED, "cannot open /dev/null");
    solder_status status = trial->device->write_trace(trial->self, nowhere);
    fclose(nowhere);
    if (status == SOLDER_OK)
        status = trial->device->load(trial->self);
    if (status == SOLDER_OK)
        status = trial->device->run(trial->self, NULL);
    return status == SOLDER_OK ? trial->device->write_trace(trial->self, trial->request->trace)
                               : status;
}

/* It comes last, since it overwrites the reference's values. */
static solder_status time_reference(Trial *trial)
{
    const Model *model = &trial->model;
    if (!trial->request->timed)
        return SOLDER_OK;
    begin(trial, STAGE_TIMING, MOST_TIMED_RUNS);
    engine_close(&trial->engine);
    if (!engine_open(&trial->engine, (size_t)model->count))
        return solder_fail_memory(&trial->report->error);
    for (solder_id id = 0; id < model->count; id++)
        if (model_computes(model, id))
            ggml_graph_add_node(trial->engine.graph, &model->tensors[id]);

    for (bool again = true; again;) {
        const double start = seconds_now();
        if (!engine_run(&trial->engine, trial->threads))
            return solder_fail_memory(&trial->report->error);
        again = time_again(trial, start, &trial->report->ggml_seconds);
    }
    return SOLDER_OK;
}

static ExecVerdict run_stages(Trial *trial)
{
    const ExecReport *report = trial->report;
    if (set_up(trial) != SOLDER_OK || run_reference(trial) != SOLDER_OK)
        return VERDICT_REFUSED;
    if (check_plan(trial) != SOLDER_OK)
        return VERDICT_FAILED;
    if (finding_is_fault(&report->finding))
        return VERDICT_DIFFERS;
    if (run_plan(trial) != SOLDER_OK || trace_plan(trial) != SOLDER_OK ||
        time_reference(trial) != SOLDER_OK)
        return VERDICT_FAILED;
    return finding_is_fault(&report->drift) ? VERDICT_DIFFERS : VERDICT_AGREES;
}

void exec_on_device(const Executor *device, const ExecRequest *request, ExecReport *report)
{
    Trial trial = {request, report, device, .pool = solder_pool(NULL),
                   .threads = count_ggml_threads(request)};
    trial.memory.pool = &trial.pool;
    report->finding = report->drift = NO_FINDING;
    report->ggml_threads = (size_t)trial.threads;
    crash_watch(report);

    const ExecVerdict verdict = run_stages(&trial);
    if (trial.self)
        device->close(trial.self);
    engine_close(&trial.engine);
    memory_release(&trial.memory);
    solder_pool_release(&trial.pool);
    report->verdict = verdict;
}
