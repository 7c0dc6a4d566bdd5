/* What one worker did, and when. Only that worker records; the driver reads once nothing runs. */
#ifndef SOLDER_SCHED_TRACE_H
#define SOLDER_SCHED_TRACE_H

#include "runtime/sched/task.h"

typedef struct {
    enum { EVENT_BLOCK, EVENT_STAGING } kind;
    uint32_t detail; /* the block, or the worker on which the task was staged */
    uint64_t start, end;
    uint64_t number;
    char name[64]; /* a copy, since the work may be gone when the trace is written */
} TraceEvent;

typedef struct {
    TraceEvent *events; /* NULL if there is no trace */
    size_t count, capacity;
    size_t dropped;
} Trace;

bool solder_trace_init(Trace *trace, Pool *pool, size_t capacity);

/* Records a block that has just ended. */
void solder_trace_block(Trace *trace, const Work *work, uint32_t block, uint64_t start);
void solder_trace_staging(Trace *trace, const Work *work, size_t worker);

#endif
