/* Tasks that are wired while earlier ones run. Only the driving thread calls these. */
#ifndef SOLDER_SCHED_STREAM_H
#define SOLDER_SCHED_STREAM_H

#include "runtime/sched/protocol.h"

#include <solder/sched.h>

typedef struct {
    Task task;
    uint64_t edges_end; /* where `next_edge` stood when it was sealed */
} Slot;

/* Two rings, each indexed by a number that only grows. Tasks retire in order, once complete, and
 * give back their slots and edges. */
typedef struct {
    Slot *slots;
    Edge *edges;
    size_t window, slot_mask, edge_mask;
    solder_ticket oldest, next; /* the tasks from `oldest` up to `next` have not retired */
    uint64_t oldest_edge, next_edge;
    Wiring wiring;         /* of task `next`, between opening and sealing */
    solder_ticket horizon; /* `oldest` at that opening */
} Stream;

bool solder_stream_init(Stream *stream, Pool *pool, size_t window);

/* Refuses a ticket that was never given out. */
solder_status solder_stream_check(const Stream *stream, const solder_ticket *tickets, size_t count,
                                  solder_error *error);

/* One task is submitted by opening it, naming its producers, and sealing it. Opening is refused
 * after a failure or a cancel. */
solder_status solder_stream_open(solder_sched *sched, const Work *work, solder_error *error);
void solder_stream_follow(solder_sched *sched, const solder_ticket *producers, size_t count);
solder_ticket solder_stream_seal(solder_sched *sched);

/* Retire the tasks up to a ticket, or all, and leave any failure to be reported later. */
void solder_stream_await(solder_sched *sched, solder_ticket last);
void solder_stream_drain(solder_sched *sched);

#endif
