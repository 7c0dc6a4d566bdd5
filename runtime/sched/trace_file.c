/* Writes the workers' events in Chrome's trace format. */
#include "runtime/base/error.h"
#include "runtime/sched/sched.h"

#include <inttypes.h>

/* In microseconds, and not through %f, whose decimal point follows the host's locale. */
static void write_time(FILE *file, const char *key, uint64_t nanoseconds)
{
    fprintf(file, "\"%s\":%" PRIu64 ".%03" PRIu64 ",", key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_event(FILE *file, const TraceEvent *event, size_t worker)
{
    fprintf(file, ",\n{\"name\":\"%s\",\"pid\":1,", event->name);
    write_time(file, "ts", event->start);
    if (event->kind == EVENT_BLOCK) {
        write_time(file, "dur", event->end - event->start);
        fprintf(file,
                "\"ph\":\"X\",\"cat\":\"block\",\"tid\":%zu,"
                "\"args\":{\"command\":%" PRIu64 ",\"block\":%" PRIu32 "}}",
                worker, event->number, event->detail);
    } else {
        fprintf(file,
                "\"ph\":\"i\",\"s\":\"t\",\"cat\":\"staged\",\"tid\":%" PRIu32 ","
                "\"args\":{\"command\":%" PRIu64 ",\"by\":%zu}}",
                event->detail, event->number, worker);
    }
}

static void write_worker(FILE *file, const Worker *worker)
{
    fprintf(file,
            "%s\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":%zu,"
            "\"args\":{\"name\":\"worker %zu\"}}",
            worker->index > 0 ? "," : "", worker->index, worker->index);
    for (size_t i = 0; i < worker->trace.count; i++)
        write_event(file, &worker->trace.events[i], worker->index);
}

solder_status solder_sched_write_trace(solder_sched *sched, FILE *file, solder_error *error)
{
    solder_stream_drain(sched);
    size_t dropped = 0;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file);
    for (size_t i = 0; i < sched->threads; i++) {
        Trace *trace = &sched->workers[i].trace;
        write_worker(file, &sched->workers[i]);
        dropped += trace->dropped;
        trace->count = trace->dropped = 0;
    }
    fprintf(file, "\n],\"otherData\":{\"dropped_events\":%zu}}\n", dropped);
    if (fflush(file) != 0 || ferror(file))
        return solder_fail(error, SOLDER_FAILED, "cannot write the trace");
    return SOLDER_OK;
}
