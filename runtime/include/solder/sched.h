/* Runs plans on a pool of threads. Link with -pthread.
 *
 * One thread at a time drives a scheduler and its programs, never from inside a kernel. That thread
 * is worker 0: it runs commands whenever it would otherwise wait. Only solder_sched_cancel() may be
 * called from anywhere. */
#ifndef SOLDER_SCHED_H
#define SOLDER_SCHED_H

#include <solder/provider.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct solder_sched solder_sched;

enum { SOLDER_MAX_THREADS = 1024, SOLDER_MAX_WINDOW = 1 << 20, SOLDER_MAX_BLOCKS = 1 << 20 };

/* Which commands are staged on a spare worker while their producers still run. */
typedef enum solder_early_dispatch {
    SOLDER_EARLY_AUTO, /* those split into blocks, provided that every thread has a core */
    SOLDER_EARLY_NEVER,
    SOLDER_EARLY_ALWAYS
} solder_early_dispatch;

/* Zero it, set `size`, and fill in what applies. */
typedef struct solder_sched_options {
    size_t size;    /* sizeof(solder_sched_options) */
    size_t threads; /* the caller's included; 0 for one on each core */
    size_t window;  /* the most streamed commands in flight; 0 for 1024 */
    solder_early_dispatch early_dispatch;
    size_t trace_events;               /* how many each worker can record; 0 for no trace */
    const solder_allocator *allocator; /* called by the driving thread only */
} solder_sched_options;

/* `options` may be NULL. */
solder_status solder_sched_create(const solder_sched_options *options, solder_sched **sched,
                                  solder_error *error);

/* Waits for what is in flight. Destroy the scheduler's programs first. Accepts NULL. */
void solder_sched_destroy(solder_sched *sched);

size_t solder_sched_threads(const solder_sched *sched);

/* Waits for everything submitted. If a command failed, those that depend on it have not run and the
 * others have; the status is SOLDER_FAILED and the message names it. Whatever the status, the
 * scheduler is ready for more. */
solder_status solder_sched_wait(solder_sched *sched, solder_error *error);

/* Starts no further block of the work in flight, whose wait then returns SOLDER_CANCELLED and names
 * a command that was left out. With nothing in flight it does nothing. Safe in a signal handler. */
void solder_sched_cancel(solder_sched *sched);

/* Waits for what is in flight, writes the events since the last call in Chrome's trace format, and
 * forgets them. Returns SOLDER_FAILED if the stream reports an error. */
solder_status solder_sched_write_trace(solder_sched *sched, FILE *file, solder_error *error);

/* What a host brings to a plan. Zero it, set `size`, and fill in what applies. */
typedef struct solder_host {
    size_t size; /* sizeof(solder_host) */
    /* Looked up by each command's kernel name, which for an unfused node is its op's. The first row
     * of that name wins. */
    const solder_cpu_kernel *kernels;
    size_t kernel_count;
    const solder_cpu_kernel *fallback; /* optional: for unfused nodes that have no row */
    /* The address of a storage that is not in the arena: a leaf, or any storage if the plan is
     * placed or has no memory assigned. `tensor` is never a view. NULL refuses the plan. */
    void *(*locate)(void *context, solder_id tensor);
    void *context; /* for `locate`, and in every solder_call */
    /* solder_plan_arena_bytes() bytes, aligned as the kernels need, which programs may share; or
     * NULL, and the program allocates its own. */
    void *arena;
    const solder_provider *provider; /* optional: a chain that is asked before `kernels` */
} solder_host;

/* A plan with its kernels, blocks and addresses resolved. Valid while the plan and scheduler are.
 */
typedef struct solder_program solder_program;

/* The plan must be the planner's, or one that the verifier has accepted; see <solder/memory.h> for
 * its arena. A command with no kernel, or a storage with no address, is refused by name. */
solder_status solder_program_prepare(solder_sched *sched, const solder_plan *plan,
                                     const solder_host *host, solder_program **program,
                                     solder_error *error);

/* Waits for the program if it is in flight. Accepts NULL. */
void solder_program_destroy(solder_program *program);

/* A tensor's first byte, or NULL if no command binds its storage. Of what lies in the arena, only
 * outputs keep their values after a run. */
void *solder_program_data(const solder_program *program, solder_id tensor);

/* Runs the program once, after whatever is in flight, and ends as solder_sched_wait() does.
 * It allocates nothing. */
solder_status solder_program_run(solder_program *program, solder_error *error);

/* Streaming. A submission returns once its commands are wired, and works on earlier ones while the
 * window is full. It allocates nothing. After a failure or a cancel, submissions are refused with
 * that status until solder_sched_wait() has reported it. */

/* Names a submission for as long as the scheduler lives. 0 names none, and is always complete. */
typedef uint64_t solder_ticket;

/* Submits one run of a program. It starts after the submissions in `after`, and after each program
 * in flight that writes memory which this one uses, or uses memory which this one writes.
 * `ticket` may be NULL. */
solder_status solder_program_submit(solder_program *program, const solder_ticket *after,
                                    size_t after_count, solder_ticket *ticket, solder_error *error);

/* A command of the host's own, such as filling an input between two programs. Tickets alone order
 * it. Zero it, set `size`, and fill in what applies. */
typedef struct solder_task {
    size_t size;      /* sizeof(solder_task) */
    const char *name; /* optional; must last until the task is complete */
    /* Computes one block; blocks may run at once and in any order. Returns 0, or an error code. */
    int (*run)(void *context, size_t block, size_t blocks, size_t worker);
    void *context;
    size_t blocks; /* 0 means 1 */
    const solder_ticket *after;
    size_t after_count;
} solder_task;

/* `ticket` may be NULL. */
solder_status solder_sched_submit(solder_sched *sched, const solder_task *task,
                                  solder_ticket *ticket, solder_error *error);

#ifdef __cplusplus
}
#endif

#endif
