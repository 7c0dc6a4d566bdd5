/* GPU kernels that consist of stages alone. */
#include "gen/kernel/schedule/gpu_stage.h"

static void run_stage(const GpuStage *declared, const LoopExpr *group, const LoopExpr *thread)
{
    LoopFunction *f = declared->l.f;
    GpuStage *g = gpu_stage_enter(declared, gpu_team_in_grid(&declared->memory, group, thread));
    loop_paragraph(f, "");
    loop_wait(f);
    gpu_stage_load(g);
    gpu_stage_compute(g);
}

static LoopFunction *schedule_alone(Arena *arena, const KernelInterface *stage,
                                    solder_gpu_schedule schedule, const StageCall *call)
{
    const uint32_t *threads = call ? call->layout.threads : NULL;
    const int most = (int)solder_least(SOLDER_GPU_MOST_THREADS,
                                       schedule.plain ? SOLDER_GPU_LONGEST_HELD_ROW /
                                                            (schedule.lanes * schedule.held)
                                                      : INT32_MAX);
    LoopFunction *f =
        loop_function(arena, schedule.lanes, call ? (int)(threads[0] * threads[1]) : most);
    const LoopExpr group[] = {loop_builtin(f, BUILTIN_GROUP_X), loop_builtin(f, BUILTIN_GROUP_Y),
                              loop_builtin(f, BUILTIN_GROUP_Z)};
    const LoopExpr thread[] = {loop_builtin(f, BUILTIN_THREAD_X),
                               loop_builtin(f, BUILTIN_THREAD_Y)};
    loop_release(f);
    run_stage(gpu_stage_declare(f, stage, schedule, call), group, thread);
    loop_finish(f);
    return f;
}

/* A general product is so slow that the stages around it do not matter. */
static bool may_be_plain(const KernelInterface *stage)
{
    for (size_t i = 0; i < stage->ports.count; i++) {
        const Port *port = stage->ports.at[i];
        if (!(port_formats(port) >> SOLDER_F32 & 1) || port->array->is_temporary || port->terms)
            return false;
    }
    return !stage->info.gathers;
}

bool stage_has_variant(const KernelInterface *stage, solder_gpu_variant variant)
{
    bool may_have_rows = false;
    for (size_t i = 0; i < stage->ir->extents.count; i++)
        may_have_rows |= stage->ir->extents.at[i].gives_rows;
    switch (variant) {
    case SOLDER_GPU_VECTORS:
        return !stage->info.gathers;
    case SOLDER_GPU_PLAIN_1:
        return may_be_plain(stage) && !always_has_rows(stage->ir);
    case SOLDER_GPU_PLAIN_4:
        return may_be_plain(stage);
    case SOLDER_GPU_PLAIN_16:
        return may_be_plain(stage) && may_have_rows;
    default:
        return true;
    }
}

LoopFunction *schedule_general_stage(Arena *arena, const KernelInterface *stage,
                                     solder_gpu_variant variant)
{
    return schedule_alone(arena, stage, solder_general_schedule(variant), NULL);
}

/* The first `count` digits of a number. */
static void find_digits(LoopExpr number, const uint32_t *bases, int count, LoopExpr *digits)
{
    for (int i = 0; i < count; i++) {
        digits[i] = i + 1 < count ? modulo(number, like(number, bases[i])) : number;
        number = over(number, like(number, bases[i]));
    }
}

LoopFunction *schedule_specialized_stages(Arena *arena, const StageCallList *stages)
{
    const StageCall *first = &stages->at[0];
    if (stages->count == 1)
        return schedule_alone(arena, first->stage, first->layout.schedule, first);
    LoopFunction *f =
        loop_function(arena, 1, (int)(first->layout.threads[0] * first->layout.threads[1]));
    const LoopExpr number = loop_builtin(f, BUILTIN_GROUP_X);
    int64_t start = 0;
    loop_release(f);
    for (const StageCall *call = first; call < first + stages->count; call++) {
        const uint32_t *groups = call->layout.groups;
        const int64_t end = start + (int64_t)groups[0] * groups[1] * groups[2];
        LoopExpr group[3], thread[2];
        find_digits(minus(number, like(number, start)), groups, 3, group);
        find_digits(loop_builtin(f, BUILTIN_THREAD_X), call->layout.threads, 2, thread);
        loop_if(call + 1 < first + stages->count ? below(number, like(number, end))
                                                 : loop_truth(f, true));
        run_stage(gpu_stage_declare(f, call->stage, call->layout.schedule, call), group, thread);
        loop_else(f);
        start = end;
    }
    for (size_t i = 0; i < stages->count; i++)
        loop_end(f);
    f->lanes = 4;
    loop_finish(f);
    return f;
}
