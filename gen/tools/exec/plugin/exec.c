/* The stages of a comparison, in order. */
#include "gen/tools/exec/plugin/crash.h"
#include "gen/tools/exec/plugin/engine.h"
#include "gen/tools/exec/plugin/executor.h"
#include "gen/tools/exec/plugin/fill.h"
#include "gen/tools/exec/plugin/leaves.h"
#include "gen/tools/exec/plugin/tolerance.h"
#include "gen/tools/exec/plugin/trial.h"
#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"
#include "runtime/sched/system.h"

#include <math.h>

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
} ExecRun;

static void begin(const ExecRun *exec, ExecStage stage, size_t total)
{
    exec->report->done = 0;
    exec->report->total = total;
    exec->report->stage = stage;
}

/* ggml's threads spin at a barrier after each node, so more than the cores would be unfair to it.
 */
static int count_ggml_threads(const ExecRequest *request)
{
    const size_t usable = solder_system_cores();
    const size_t cores = usable < GGML_MAX_N_THREADS ? usable : GGML_MAX_N_THREADS;
    return (int)(request->threads > 0 && request->threads < cores ? request->threads : cores);
}

static solder_status set_up(ExecRun *exec)
{
    const solder_plan *plan = exec->request->plan;
    solder_error *error = &exec->report->error;
    const Job job = {exec->request, exec->report, &exec->model, &exec->memory};
    solder_status status = model_create(&exec->model, solder_plan_graph(plan), job.memory, error);
    if (status == SOLDER_OK)
        status = judge_create(&exec->judge, &exec->model, plan, exec->request->is_trial, job.memory,
                              error);
    if (status == SOLDER_OK)
        status = exec->device->open(&job, &exec->self);
    if (status == SOLDER_OK)
        status = memory_allocate(job.memory, error);
    if (status != SOLDER_OK)
        return status;
    if (solder_graph_compute_count(solder_plan_graph(plan)) == 0)
        return solder_fail(error, SOLDER_INVALID,
                           "the graph has nothing to compute, so there is nothing to compare");

    model_attach(&exec->model);
    begin(exec, STAGE_FILLING, (size_t)exec->model.count);
    return fill_model(&exec->model, exec->request->seed, &exec->request->data, &exec->pool,
                      exec->report);
}

/* Only products take long enough to be worth threads, whose number changes how attention rounds. */
static bool is_large_product(const struct ggml_tensor *node)
{
    return node_is_matmul(node) && ggml_nelements(node) > LARGE_PRODUCT / (node->src[0]->ne[0] + 1);
}

/* Of the ops that take far more than they read. */
static double work_of(const struct ggml_tensor *node)
{
    if (node_is(node, "CONV_2D CONV_2D_DW CONV_TRANSPOSE_2D")) /* each channel has its own filter */
        return (double)ggml_nelements(node) * (double)ggml_nelements(node->src[0]) /
               (double)node->ne[2];
    const int64_t each = node_is_matmul(node)              ? node->src[0]->ne[0]
                         : node_is(node, "FLASH_ATTN_EXT") ? node->src[1]->ne[1]
                         : node_is(node, "SSM_CONV")       ? node->src[1]->ne[0]
                                                           : 1;
    return (double)ggml_nelements(node) * (double)each;
}

/* Either row may be the one that stays. */
static bool stores_a_row_twice(const struct ggml_tensor *node)
{
    return node_is(node, "SET_ROWS") && values_repeat_in_a_row(node->src[1], node->ne[1]);
}

static solder_status run_reference(ExecRun *exec)
{
    const Model *model = &exec->model;
    ExecReport *report = exec->report;
    begin(exec, STAGE_REFERENCE, (size_t)model->count);
    if (!engine_open(&exec->engine, 1))
        return solder_fail_memory(&report->error);
    for (solder_id id = 0; id < model->count; id++, report->done++) {
        if (!model_computes(model, id))
            continue;
        struct ggml_tensor *node = &model->tensors[id];
        report->culprit = id;
        if (exec->request->most_work > 0 && work_of(node) > exec->request->most_work)
            return model_refuse(model, id, "it would take too long", &report->error);
        if (exec->request->is_trial && stores_a_row_twice(node))
            return model_refuse(model, id, "it stores two rows in one place", &report->error);
        if (!engine_run_node(&exec->engine, node, is_large_product(node) ? exec->threads : 1))
            return solder_fail_memory(&report->error);
        if (model->facts[id].flags & SOLDER_OUTPUT && exec->request->data.kind == DATA_ORDINARY &&
            !values_any_finite(node, node->data))
            return model_refuse(model, id, "ggml finds no finite value of it to compare with",
                                &report->error);
        judge_remember(&exec->judge, id);
    }
    report->culprit = SOLDER_NONE;
    return SOLDER_OK;
}

/* Compares what the world sees after a run: the outputs, and the leaves that the graph writes. */
static ExecFinding compare_results(const ExecRun *exec, bool drifted)
{
    const Model *model = &exec->model;
    const double tolerance = drifted ? tolerance_of_drift(model) : TOLERANCE_SINGLE;
    ExecFinding worst = NO_FINDING;
    for (solder_id id = 0; id < model->count; id++) {
        const struct ggml_tensor *tensor = &model->tensors[id];
        const bool is_seen = model->facts[id].flags & SOLDER_OUTPUT || model->initial[id];
        const char *got = is_seen ? exec->device->fetch(exec->self, id) : NULL;
        if (!got || (drifted && values_are_integers(tensor)))
            continue;
        const Difference gap = values_compare(tensor, got, tensor->data);
        finding_keep_worse(&worst, (ExecFinding){id, SOLDER_NONE,
                                                 drifted ? gap.average : gap.largest, tolerance,
                                                 gap.element, gap.got, .expected = gap.expected});
    }
    return worst;
}

static solder_status check_plan(ExecRun *exec)
{
    begin(exec, STAGE_CHECKING, solder_plan_count(exec->request->plan));
    solder_status status = exec->device->load(exec->self);
    if (status == SOLDER_OK)
        status = exec->device->run(exec->self, &exec->judge);
    if (status == SOLDER_OK) {
        exec->report->finding = judge_sum_up(&exec->judge);
        finding_keep_worse(&exec->report->finding, compare_results(exec, false));
    }
    return status;
}

/* Notes the time of a run that has just ended, and returns whether another is worth while. */
static bool time_again(const ExecRun *exec, double start, double *best)
{
    const double seconds = solder_system_seconds() - start;
    const size_t runs = ++exec->report->done;
    *best = runs == 1 ? seconds : fmin(*best, seconds);
    return exec->request->timed && runs < MOST_TIMED_RUNS && (double)runs * *best < ENOUGH_SECONDS;
}

static solder_status run_plan(ExecRun *exec)
{
    begin(exec, STAGE_RUNNING, MOST_TIMED_RUNS);
    solder_status status = SOLDER_OK;
    for (bool again = true; again && status == SOLDER_OK;) {
        status = exec->device->load(exec->self);
        const double start = solder_system_seconds();
        if (status == SOLDER_OK)
            status = exec->device->run(exec->self, NULL);
        again = time_again(exec, start, &exec->report->plan_seconds);
    }
    if (status == SOLDER_OK)
        exec->report->drift = compare_results(exec, true);
    return status;
}

/* The events of the runs so far are dropped, and one more is recorded. */
static solder_status trace_plan(ExecRun *exec)
{
    if (!exec->request->trace)
        return SOLDER_OK;
    FILE *nowhere = fopen("/dev/null", "w");
    if (!nowhere)
        return solder_fail(&exec->report->error, SOLDER_FAILED, "cannot open /dev/null");
    solder_status status = exec->device->write_trace(exec->self, nowhere);
    fclose(nowhere);
    if (status == SOLDER_OK)
        status = exec->device->load(exec->self);
    if (status == SOLDER_OK)
        status = exec->device->run(exec->self, NULL);
    return status == SOLDER_OK ? exec->device->write_trace(exec->self, exec->request->trace)
                               : status;
}

/* It comes last, since it overwrites the reference's values. */
static solder_status time_reference(ExecRun *exec)
{
    const Model *model = &exec->model;
    if (!exec->request->timed)
        return SOLDER_OK;
    begin(exec, STAGE_TIMING, MOST_TIMED_RUNS);
    engine_close(&exec->engine);
    if (!engine_open(&exec->engine, (size_t)model->count))
        return solder_fail_memory(&exec->report->error);
    for (solder_id id = 0; id < model->count; id++)
        if (model_computes(model, id))
            ggml_graph_add_node(exec->engine.graph, &model->tensors[id]);

    for (bool again = true; again;) {
        const double start = solder_system_seconds();
        if (!engine_run(&exec->engine, exec->threads))
            return solder_fail_memory(&exec->report->error);
        again = time_again(exec, start, &exec->report->ggml_seconds);
    }
    return SOLDER_OK;
}

static ExecVerdict run_trial(ExecRun *exec)
{
    ExecReport *report = exec->report;
    const uint64_t *digests = digest_leaves(&exec->model, &exec->pool);
    sample_leaves(&exec->model, report->samples);
    if (check_plan(exec) != SOLDER_OK)
        return VERDICT_FAILED;
    const ExecFinding afterwards = report->finding;
    const solder_id changed = digests ? find_changed_leaf(&exec->model, digests) : SOLDER_NONE;
    if (changed != SOLDER_NONE) {
        model_refuse(&exec->model, changed, "a kernel writes this input", &report->error);
        return VERDICT_FAILED;
    }
    if (!digests ||
        !judge_trial(&exec->judge, &exec->engine, &exec->request->data, &report->finding)) {
        solder_fail_memory(&report->error);
        return VERDICT_FAILED;
    }
    finding_keep_worse(&report->finding, afterwards);
    return finding_is_fault(&report->finding) ? VERDICT_DIFFERS : VERDICT_AGREES;
}

static ExecVerdict run_stages(ExecRun *exec)
{
    const ExecReport *report = exec->report;
    if (set_up(exec) != SOLDER_OK || run_reference(exec) != SOLDER_OK)
        return VERDICT_REFUSED;
    if (exec->request->is_trial)
        return run_trial(exec);
    if (check_plan(exec) != SOLDER_OK)
        return VERDICT_FAILED;
    if (finding_is_fault(&report->finding))
        return VERDICT_DIFFERS;
    if (run_plan(exec) != SOLDER_OK || trace_plan(exec) != SOLDER_OK ||
        time_reference(exec) != SOLDER_OK)
        return VERDICT_FAILED;
    return finding_is_fault(&report->drift) ? VERDICT_DIFFERS : VERDICT_AGREES;
}

void exec_on_device(const Executor *device, const ExecRequest *request, ExecReport *report)
{
    ExecRun exec = {request, report, device, .pool = solder_pool(NULL),
                    .threads = count_ggml_threads(request)};
    exec.memory.pool = &exec.pool;
    report->finding = report->drift = NO_FINDING;
    report->ggml_threads = (size_t)exec.threads;
    crash_watch(report);

    const ExecVerdict verdict = run_stages(&exec);
    if (exec.self)
        device->close(exec.self);
    engine_close(&exec.engine);
    memory_release(&exec.memory);
    solder_pool_release(&exec.pool);
    report->verdict = verdict;
}
