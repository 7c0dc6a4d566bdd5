#include "runtime/sched/trace.h"

#include "runtime/sched/system.h"

bool solder_trace_init(Trace *trace, Pool *pool, size_t capacity)
{
    *trace = (Trace){.capacity = capacity};
    if (capacity > 0)
        trace->events = solder_pool_alloc(pool, capacity, sizeof *trace->events);
    return capacity == 0 || trace->events;
}

/* Keeps only what may stand in a JSON string as it is. */
static void copy_name(TraceEvent *event, const char *name)
{
    size_t length = 0;
    for (; name[length] && length + 1 < sizeof event->name; length++) {
        const char c = name[length];
        event->name[length] = c;
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            event->name[length] = '?';
    }
    event->name[length] = '\0';
}

static void record(Trace *trace, const Work *work, TraceEvent event)
{
    if (trace->count == trace->capacity) {
        trace->dropped++;
        return;
    }
    event.number = work->number;
    copy_name(&event, work->name);
    trace->events[trace->count++] = event;
}

void solder_trace_block(Trace *trace, const Work *work, uint32_t block, uint64_t start)
{
    const uint64_t end = solder_system_now();
    record(trace, work,
           (TraceEvent){.kind = EVENT_BLOCK, .detail = block, .start = start, .end = end});
}

void solder_trace_staging(Trace *trace, const Work *work, size_t worker)
{
    if (!trace->events)
        return;
    const uint64_t now = solder_system_now();
    record(trace, work,
           (TraceEvent){.kind = EVENT_STAGING, .detail = (uint32_t)worker, .start = now});
}
