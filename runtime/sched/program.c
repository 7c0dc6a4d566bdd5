/* Runs a prepared program: replayed, or streamed behind others. */
#include "runtime/sched/program.h"

void *solder_program_data(const solder_program *program, solder_id tensor)
{
    return solder_windows_data(&program->windows, program->plan, tensor);
}

solder_status solder_program_run(solder_program *program, solder_error *error)
{
    return solder_replay_run(&program->replay, error);
}

static void forget_retired_programs(solder_sched *sched)
{
    for (solder_program **link = &sched->streamed; *link;) {
        solder_program *program = *link;
        if (program->ticket >= sched->stream.oldest) {
            link = &program->next_streamed;
            continue;
        }
        *link = program->next_streamed;
        program->ticket = 0;
    }
}

void solder_program_destroy(solder_program *program)
{
    if (!program)
        return;
    if (program->ticket != 0) {
        solder_stream_await(program->sched, program->ticket);
        forget_retired_programs(program->sched);
    }
    for (size_t i = 0; i < program->launch_count; i++)
        solder_kernel_release(&program->launches[i].kernel);
    solder_pool_release(&program->pool);
}

/* One submission of a program. */
typedef struct {
    solder_program *program;
    const solder_ticket *after;
    size_t after_count;
    solder_ticket first; /* of its first command; the others follow in order */
} Submission;

/* A program's ticket stands for its earlier submissions too, since each waits for the last. */
static void mark_predecessors(const solder_program *program)
{
    forget_retired_programs(program->sched);
    for (solder_program *other = program->sched->streamed; other; other = other->next_streamed)
        other->precedes =
            other == program || solder_footprints_conflict(&other->footprint, &program->footprint);
}

static void follow_predecessors(const Submission *s)
{
    solder_sched *sched = s->program->sched;
    solder_stream_follow(sched, s->after, s->after_count);
    for (const solder_program *other = sched->streamed; other; other = other->next_streamed)
        if (other->precedes)
            solder_stream_follow(sched, &other->ticket, 1);
}

static solder_status submit_work(const Submission *s, const Work *work, const uint32_t *deps,
                                 size_t count, solder_error *error)
{
    solder_sched *sched = s->program->sched;
    const solder_status status = solder_stream_open(sched, work, error);
    if (status != SOLDER_OK)
        return status;
    if (count == 0)
        follow_predecessors(s);
    for (size_t i = 0; i < count; i++)
        solder_stream_follow(sched, &(solder_ticket){s->first + deps[i]}, 1);
    solder_stream_seal(sched);
    return SOLDER_OK;
}

static int do_nothing(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)context, (void)block, (void)blocks, (void)worker;
    return 0;
}

/* The last task submitted follows all the others, so that one ticket names the whole. */
static solder_status submit_commands(const Submission *s, solder_error *error)
{
    const Replay *replay = &s->program->replay;
    for (size_t i = 0; i < replay->count; i++) {
        size_t count;
        const uint32_t *deps = solder_command_deps(solder_plan_at(s->program->plan, i), &count);
        const solder_status status = submit_work(s, &replay->tasks[i].work, deps, count, error);
        if (status != SOLDER_OK)
            return status;
    }
    if (replay->sinks.count == 1)
        return SOLDER_OK;
    const Work end = {
        .run = do_nothing, .name = "end of plan", .number = replay->count, .blocks = 1};
    return submit_work(s, &end, replay->sinks.at, replay->sinks.count, error);
}

static void note_streamed(solder_program *program, solder_ticket ticket)
{
    if (program->ticket == 0) {
        program->next_streamed = program->sched->streamed;
        program->sched->streamed = program;
    }
    program->ticket = ticket;
}

solder_status solder_program_submit(solder_program *program, const solder_ticket *after,
                                    size_t after_count, solder_ticket *ticket, solder_error *error)
{
    const Stream *stream = &program->sched->stream;
    solder_status status = solder_stream_check(stream, after, after_count, error);
    if (status != SOLDER_OK)
        return status;
    const Submission submission = {program, after, after_count, stream->next};
    mark_predecessors(program);
    status = submit_commands(&submission, error);
    /* Even if it was refused half-way, some of its commands are in flight. */
    if (stream->next > submission.first)
        note_streamed(program, stream->next - 1);
    if (status == SOLDER_OK && ticket)
        *ticket = program->ticket;
    return status;
}
