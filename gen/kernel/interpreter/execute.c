/* Runs a workgroup's threads in lockstep: each statement for all threads that reach it. Races show
 * in the history of memory, so no other order of the threads need be tried. */
#include "gen/kernel/interpreter/machine.h"

#include <solder/generated/gpu_schedule.h>
#include <string.h>

/* In rising order. */
typedef struct {
    uint16_t at[SOLDER_GPU_MOST_THREADS];
    uint32_t count;
} Threads;

static bool switch_to(Machine *m, const Threads *threads, uint32_t i)
{
    if (i >= threads->count || m->fault)
        return false;
    m->accessor.thread = threads->at[i];
    return true;
}

#define EACH_THREAD(m, threads) for (uint32_t nth = 0; switch_to(m, threads, nth); nth++)

static size_t element_count(const LoopVariable *variable)
{
    return variable->count > 0 ? (size_t)variable->count : 1;
}

static void execute_block(Machine *m, const LoopBlock *block, const Threads *threads);

static void define(Machine *m, const LoopStatement *s, const Threads *threads)
{
    const LoopVariable *variable = s->target->variable;
    const size_t count = element_count(variable);
    Storage *storage = &m->variables[variable->index];
    if (!storage->slots) {
        storage->slots = arena_alloc(m->arena, count * (variable->is_shared ? 1 : m->thread_count),
                                     sizeof(Slot));
        storage->history = arena_alloc(m->arena, count, sizeof(History));
    }
    if (variable->is_shared) {
        memset(storage->slots, 0, count * sizeof(Slot));
        memset(storage->history, 0, count * sizeof(History));
        return;
    }
    EACH_THREAD(m, threads)
    {
        Slot *slots = &storage->slots[m->accessor.thread * count];
        if (s->value)
            *slots = (Slot){machine_value(m, s->value), true};
        else
            memset(slots, 0, count * sizeof(Slot));
    }
}

static void branch(Machine *m, const LoopStatement *s, const Threads *threads)
{
    Threads arms[2];
    arms[0].count = arms[1].count = 0;
    EACH_THREAD(m, threads)
    {
        Threads *arm = &arms[machine_value(m, s->test).integer ? 0 : 1];
        arm->at[arm->count++] = (uint16_t)m->accessor.thread;
    }
    execute_block(m, &s->body, &arms[0]);
    execute_block(m, &s->otherwise, &arms[1]);
}

static void repeat(Machine *m, const LoopStatement *s, const Threads *threads)
{
    Threads inside = *threads;
    define(m, s, threads);
    while (inside.count > 0 && !m->fault) {
        uint32_t staying = 0;
        EACH_THREAD(m, &inside)
        if (machine_value(m, s->target).integer < machine_value(m, s->end).integer)
            inside.at[staying++] = (uint16_t)m->accessor.thread;
        inside.count = staying;
        execute_block(m, &s->body, &inside);
        EACH_THREAD(m, &inside)
        {
            const int64_t step = machine_value(m, s->step).integer;
            if (step <= 0)
                machine_fail(m, "a loop that never ends");
            machine_put(m, s->target, (Register){machine_value(m, s->target).integer + step});
        }
    }
}

static bool has_whole_subgroups(const Threads *threads)
{
    for (uint32_t i = 0; i < threads->count; i++)
        if (threads->at[i] % SOLDER_GPU_SUBGROUP != i % SOLDER_GPU_SUBGROUP)
            return false;
    for (uint32_t i = 0; i + SOLDER_GPU_SUBGROUP <= threads->count; i += SOLDER_GPU_SUBGROUP)
        if (threads->at[i + SOLDER_GPU_SUBGROUP - 1] - threads->at[i] != SOLDER_GPU_SUBGROUP - 1)
            return false;
    return threads->count % SOLDER_GPU_SUBGROUP == 0;
}

static void reduce_subgroups(Machine *m, const LoopStatement *s, const Threads *threads)
{
    if (!has_whole_subgroups(threads))
        machine_fail(m, "a reduction that only a part of its subgroup reaches");
    define(m, s, threads);
    Slot *slots = m->variables[s->target->variable->index].slots;
    for (uint32_t step = SOLDER_GPU_SUBGROUP / 2; step > 0; step /= 2)
        EACH_THREAD(m, threads)
        {
            const uint32_t self = m->accessor.thread;
            float *own = slots[self].value.real, *other = slots[self ^ step].value.real;
            const int64_t end = machine_value(m, s->end).integer;
            if (s->op == OPERATOR_BIT_OR && step == end)
                slots[self].value.integer |= slots[self ^ step].value.integer;
            else if (s->op != OPERATOR_BIT_OR && !(self & step) && step < end)
                *own = *other = combine_reals(s->op, *own, *other);
        }
}

/* ---- Copies ---- */

static Copy *slot_of(Machine *m, const LoopStatement *s)
{
    const int64_t slot = machine_value(m, s->step).integer;
    if (slot < 0 || slot >= COPY_SLOTS)
        machine_fail(m, "a stray slot for copies");
    return &m->copies[m->fault ? 0 : slot];
}

static void start_copy(Machine *m, const LoopStatement *s)
{
    Copy *copy = slot_of(m, s);
    if (copy->started != copy->awaited ||
        (copy->started == 0) != (machine_value(m, s->test).integer != 0))
        machine_fail(m, "a copy in a slot that is in use, or not open");
    *copy = (Copy){copy->started + 1,
                   copy->awaited,
                   copy->started ? copy->opened_at : m->accessor.now,
                   machine_value(m, s->target).buffer,
                   machine_value(m, s->value).buffer,
                   machine_value(m, s->end).integer};
    const char *fault =
        copy->bytes < 0 || copy->bytes % 16 != 0 ? "a copy that is no multiple of 16 bytes" : NULL;
    if (!fault && copy->bytes > 0)
        fault = memory_touch(m->memory, copy->from, 0, copy->bytes, m->accessor, false);
    if (!fault && copy->bytes > 0)
        fault = memory_touch(m->memory, copy->to, 0, copy->bytes, m->accessor, true);
    if (fault)
        machine_fail(m, "%s", fault);
    else
        memory_reset(m->memory, copy->to, copy->bytes, 0);
}

static void await_copy(Machine *m, const LoopStatement *s, const Threads *threads)
{
    Copy *copy = slot_of(m, s);
    if (threads->count < m->thread_count || copy->opened_at == m->accessor.now ||
        copy->started != machine_value(m, s->end).integer + 1)
        machine_fail(m, "a wait for a copy that may never end");
    if (m->fault)
        return;
    copy->awaited = copy->started;
    memcpy(copy->to, copy->from, (size_t)copy->bytes);
    memory_reset(m->memory, copy->to, copy->bytes, m->accessor.group_start);
}

static void run_group(Machine *m, const Threads *all)
{
    m->accessor = (Accessor){m->accessor.now + 1, .group_start = m->accessor.now + 1};
    memset(m->copies, 0, sizeof m->copies);
    if (m->function->shared_bytes > 0)
        memory_reset(m->memory, m->shared + COPY_SLOT_BYTES,
                     (int64_t)m->function->shared_bytes - COPY_SLOT_BYTES, 0);
    execute_block(m, &m->function->body, all);
    for (int i = 0; i < COPY_SLOTS; i++)
        if (m->copies[i].started != m->copies[i].awaited)
            machine_fail(m, "its end while a copy is under way");
}

/* ---- Any statement ---- */

static void execute(Machine *m, const LoopStatement *s, const Threads *threads)
{
    switch (s->action) {
    case LOOP_DEFINE:
        define(m, s, threads);
        break;
    case LOOP_ASSIGN:
    case LOOP_STORE:
        EACH_THREAD(m, threads)
        machine_put(m, s->target, machine_value(m, s->value));
        break;
    case LOOP_IF:
        branch(m, s, threads);
        break;
    case LOOP_FOR:
        repeat(m, s, threads);
        break;
    case LOOP_SUBGROUP:
        reduce_subgroups(m, s, threads);
        break;
    case LOOP_BARRIER:
        if (threads->count < m->thread_count)
            machine_fail(m, "a barrier that only a part of its workgroup reaches");
        m->accessor.now++;
        break;
    case LOOP_WAIT:
        m->accessor.has_waited |= threads->count == m->thread_count;
        break;
    case LOOP_COPY:
        EACH_THREAD(m, threads)
        start_copy(m, s);
        break;
    case LOOP_AWAIT:
        await_copy(m, s, threads);
        break;
    case LOOP_RELEASE:
    case LOOP_PREFETCH:
        break;
    }
}

static void execute_block(Machine *m, const LoopBlock *block, const Threads *threads)
{
    for (size_t i = 0; i < block->count && threads->count > 0 && !m->fault; i++)
        execute(m, block->at[i], threads);
}

void execute_groups(Machine *m, const uint32_t *groups)
{
    Threads all = {.count = m->thread_count};
    for (uint32_t i = 0; i < all.count; i++)
        all.at[i] = (uint16_t)i;
    uint32_t *at = m->group;
    for (at[2] = 0; at[2] < groups[2]; at[2]++)
        for (at[1] = 0; at[1] < groups[1]; at[1]++)
            for (at[0] = 0; at[0] < groups[0] && !m->fault; at[0]++)
                run_group(m, &all);
}
