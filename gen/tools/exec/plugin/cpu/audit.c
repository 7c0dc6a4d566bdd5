#include "gen/tools/exec/plugin/cpu/audit.h"

#include "gen/tools/exec/plugin/values.h"
#include "runtime/base/error.h"

#include <solder/memory.h>
#include <string.h>

/* Past this many, blocks that are so far apart run together. */
enum { MOST_GROUPS = 7, CHUNK = 256 };

/* Memory that the plan may write, with the slack around it. Each array is as long as it is. */
typedef struct {
    char *data;
    size_t bytes;
    char *before;
    char *owned;  /* not zero where the command has a result */
    char *merged; /* with what each group of blocks wrote when it ran alone */
} Area;

typedef struct {
    const ReadyKernel *kernel;
    solder_call call;
    size_t blocks, groups;
    ExecOwnMemory *own_memory;
    solder_error *error;
    Pool pool;
    Memory fenced; /* the temporary */
    char *temporary;
    VECTOR(Area) areas;
} Audit;

static bool fail(const Audit *a, const char *fault, const char *address)
{
    const solder_command *command = a->call.command;
    const char *name = "";
    ptrdiff_t nearest = PTRDIFF_MAX;
    for (size_t i = 0; i < command->bindings.count; i++) {
        const ptrdiff_t offset =
            (ptrdiff_t)((uintptr_t)address - (uintptr_t)a->call.windows[i].data);
        const solder_parameter *parameter = solder_command_binding(command, i)->parameter;
        if (parameter->access != SOLDER_READ &&
            (nearest == PTRDIFF_MAX || (size_t)offset < (size_t)nearest)) {
            nearest = offset;
            name = parameter->name;
        }
    }
    solder_fail(a->error, SOLDER_FAILED, "the kernel %s, in %zu block%s: %s, at byte %td of %s",
                command->kernel_name, a->blocks, a->blocks == 1 ? "" : "s", fault, nearest, name);
    return false;
}

/* ---- The areas ---- */

static bool add_area(Audit *a, char *data, int64_t bytes)
{
    if (!data || bytes == 0)
        return true;
    const ExecBytes all = memory_with_slack(data, bytes);
    const Area area = {all.data, all.bytes, solder_pool_alloc(&a->pool, 1, all.bytes),
                       solder_pool_zeroed(&a->pool, 1, all.bytes),
                       solder_pool_alloc(&a->pool, 1, a->blocks > 1 ? all.bytes : 1)};
    if (!area.before || !area.owned || !area.merged)
        return false;
    memcpy(area.before, area.data, area.bytes);
    memcpy(area.merged, area.data, a->blocks > 1 ? area.bytes : 0);
    return PUSH(&a->pool, &a->areas, area);
}

static void mark_result(const Audit *a, const Model *model, size_t number)
{
    const solder_binding *binding = solder_command_binding(a->call.command, number);
    for (uint32_t i = 0; i < a->areas.count; i++) {
        const Area *area = &a->areas.at[i];
        const size_t offset = (uintptr_t)a->call.windows[number].data - (uintptr_t)area->data;
        if (offset >= area->bytes || binding->parameter->access == SOLDER_READ)
            continue;
        if (binding->tensor == SOLDER_NONE)
            memset(area->owned + offset, 1,
                   (size_t)a->call.command->plan->scratch.at[binding->scratch].bytes);
        else
            values_mark(&model->tensors[binding->tensor], area->owned + offset);
    }
}

static bool find_areas(Audit *a, const CpuMemory *memory)
{
    const Model *model = memory->model;
    bool found = add_area(a, memory->arena, solder_plan_arena_bytes(memory->plan));
    for (size_t i = 0; memory->buffers && i < SOLDER_MAX_BUFFERS; i++)
        found = found && add_area(a, memory->buffers[i].data, memory->buffers[i].bytes);
    for (solder_id id = 0; id < model->count; id++)
        found = found && add_area(a, memory->copies[id], model->facts[id].bytes);
    for (size_t i = 0; found && i < a->call.command->bindings.count; i++)
        mark_result(a, model, i);
    return found;
}

static void restore(const Audit *a)
{
    for (uint32_t i = 0; i < a->areas.count; i++)
        memcpy(a->areas.at[i].data, a->areas.at[i].before, a->areas.at[i].bytes);
}

/* The first place from `at` on where they differ, or `bytes`. */
static size_t next_difference(const char *one, const char *other, size_t at, size_t bytes)
{
    while (at < bytes && one[at] == other[at])
        at += at % CHUNK == 0 && at + CHUNK <= bytes && !memcmp(one + at, other + at, CHUNK) ? CHUNK
                                                                                             : 1;
    return at;
}

static bool check_writes(const Audit *a)
{
    for (const Area *area = a->areas.at; area < a->areas.at + a->areas.count; area++)
        for (size_t at = 0; at < area->bytes;) {
            const char *gap = memchr(area->owned + at, 0, area->bytes - at);
            if (!gap)
                break;
            at = (size_t)(gap - area->owned);
            const char *next = memchr(gap, 1, area->bytes - at);
            const size_t end = next ? (size_t)(next - area->owned) : area->bytes;
            at = next_difference(area->data, area->before, at, end);
            if (at < end)
                return fail(a, "it writes outside its results", area->data + at);
        }
    return true;
}

/* ---- Runs ---- */

static bool is_poison(const char *data, size_t bytes)
{
    return bytes == 0 || (data[0] == (char)0xff && memcmp(data, data + 1, bytes - 1) == 0);
}

/* Poison stands for what another block may have left in the temporary. */
static bool run_block(Audit *a, size_t block)
{
    const size_t bytes = a->kernel->prepared.temporary_bytes;
    const ExecBytes all = memory_with_slack(a->temporary, (int64_t)bytes);
    const size_t before = (size_t)(a->temporary - all.data);
    const char *name = a->call.command->kernel_name;
    memory_poison(a->temporary, (int64_t)bytes);
    a->call.worker = block / 2 % a->call.workers; /* so that it cannot stand for the block */
    a->call.temporary = a->temporary;
    const int code = solder_kernel_enqueue(a->kernel, &a->call, block, a->blocks, NULL);
    if (code != 0)
        solder_fail(a->error, SOLDER_FAILED, "the kernel %s fails with code %d", name, code);
    else if (!is_poison(all.data, before) ||
             !is_poison(a->temporary + bytes, all.bytes - before - bytes))
        solder_fail(a->error, SOLDER_FAILED,
                    "the kernel %s writes outside the %zu bytes of its temporary", name, bytes);
    else
        return true;
    return false;
}

/* Blocks may store the same value in one place, but not each their own. */
static bool merge_writes(const Audit *a)
{
    for (const Area *area = a->areas.at; area < a->areas.at + a->areas.count; area++)
        for (size_t at = 0;
             (at = next_difference(area->data, area->before, at, area->bytes)) < area->bytes;
             at++) {
            if (area->merged[at] != area->before[at] && area->merged[at] != area->data[at])
                return fail(a, "a race: two blocks write different values", area->data + at);
            area->merged[at] = area->data[at];
            area->data[at] = area->before[at];
        }
    return true;
}

/* What a first run has set up in the kernel's own memory may stay, but no block may work in it. */
static bool run_groups_alone(Audit *a)
{
    const size_t bytes = a->own_memory ? a->own_memory(NULL, 0) : 0;
    char *before = solder_pool_alloc(&a->pool, 2, bytes + 1);
    if (!before)
        return solder_fail_memory(a->error) == SOLDER_OK;
    char *after = before + bytes;
    if (a->own_memory)
        a->own_memory(before, bytes);
    restore(a);
    for (size_t group = 0; group < a->groups; group++) {
        for (size_t block = group; block < a->blocks; block += a->groups)
            if (!run_block(a, block))
                return false;
        if (!check_writes(a) || !merge_writes(a))
            return false;
        if (a->own_memory &&
            (a->own_memory(after, bytes) != bytes || memcmp(before, after, bytes) != 0))
            return solder_fail(a->error, SOLDER_FAILED,
                               "the kernel %s, in %zu blocks: a race: blocks write a static "
                               "variable, or memory that one points to; use the call's temporary",
                               a->call.command->kernel_name, a->blocks) == SOLDER_OK;
    }
    return true;
}

static bool run_in_order(Audit *a, bool backwards)
{
    for (size_t i = 0; i < a->blocks; i++)
        if (!run_block(a, backwards ? a->blocks - 1 - i : i))
            return false;
    return true;
}

/* Of any two blocks, each runs first in one of the orders. */
static bool equals_merged(const Audit *a)
{
    for (const Area *area = a->areas.at; area < a->areas.at + a->areas.count; area++) {
        const size_t at = next_difference(area->data, area->merged, 0, area->bytes);
        if (at < area->bytes)
            return fail(a, "a race: a block's result depends on whether another has run",
                        area->data + at);
    }
    return true;
}

static bool run_audit(Audit *a)
{
    if (!run_in_order(a, false) || !check_writes(a))
        return false;
    if (a->blocks == 1)
        return true;
    if (!run_groups_alone(a) || !run_in_order(a, true) || !equals_merged(a))
        return false;
    restore(a);
    return run_in_order(a, false) && equals_merged(a);
}

solder_status audit_kernel(const ReadyKernel *kernel, const solder_call *call,
                           const CpuMemory *memory, ExecOwnMemory *own_memory, solder_error *error)
{
    const size_t blocks = kernel->prepared.blocks;
    Audit a = {kernel,
               *call,
               blocks,
               blocks < MOST_GROUPS ? blocks : MOST_GROUPS,
               own_memory,
               error,
               .pool = solder_pool(NULL)};
    a.fenced.pool = &a.pool;
    memory_reserve(&a.fenced, &a.temporary, (int64_t)kernel->prepared.temporary_bytes);
    solder_status status = memory_allocate(&a.fenced, error);
    if (status == SOLDER_OK && !find_areas(&a, memory))
        status = solder_fail_memory(error);
    if (status == SOLDER_OK && !run_audit(&a))
        status = SOLDER_FAILED;
    memory_release(&a.fenced);
    solder_pool_release(&a.pool);
    return status;
}
