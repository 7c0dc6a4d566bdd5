/* How the threads of a generated GPU kernel share out its elements. The compiler writes a kernel
 * for a schedule, and the launcher picks the schedule for a call. */
#ifndef SOLDER_GENERATED_GPU_SCHEDULE_H
#define SOLDER_GENERATED_GPU_SCHEDULE_H

#include <stdbool.h>

enum {
    SOLDER_GPU_MOST_THREADS = 1024,
    SOLDER_GPU_SMALL_GROUP = 128, /* the threads of a workgroup that has several teams */
    SOLDER_GPU_SUBGROUP = 32
};

typedef struct solder_gpu_schedule {
    int lanes;   /* elements that a thread moves at once: 1, or 4 of aligned rows */
    int held;    /* so many such pieces of its row stay in its registers; with 0 it loops instead */
    bool linear; /* every port is linear in the grid's coordinates */
    bool short_offsets; /* every offset fits 32 bits */

    /* Every port is a matrix of f32 with dense rows, which whole workgroups cover exactly. */
    bool plain;
} solder_gpu_schedule;

/* A general kernel comes in these, of which the first is fastest and the last serves any call. */
typedef enum solder_gpu_variant {
    SOLDER_GPU_VECTORS,
    SOLDER_GPU_STRIDED,
    SOLDER_GPU_ANY,
    SOLDER_GPU_VARIANTS,

    /* A simple kernel may also have these, which are faster still. */
    SOLDER_GPU_PLAIN_1 = SOLDER_GPU_VARIANTS, /* elements for each thread */
    SOLDER_GPU_PLAIN_4,
    SOLDER_GPU_PLAIN_16,
    SOLDER_GPU_ALL_VARIANTS
} solder_gpu_variant;

static inline solder_gpu_schedule solder_general_schedule(solder_gpu_variant variant)
{
    const solder_gpu_schedule schedules[] = {
        {4, 2, true, true, false}, {1, 0, true, false, false}, {1, 0, false, false, false},
        {1, 1, true, true, true},  {4, 1, true, true, true},   {4, 4, true, true, true}};
    return schedules[variant];
}

static inline solder_gpu_variant solder_general_variant(solder_gpu_schedule schedule)
{
    if (schedule.plain)
        return schedule.lanes == 1  ? SOLDER_GPU_PLAIN_1
               : schedule.held == 1 ? SOLDER_GPU_PLAIN_4
                                    : SOLDER_GPU_PLAIN_16;
    return schedule.held     ? SOLDER_GPU_VECTORS
           : schedule.linear ? SOLDER_GPU_STRIDED
                             : SOLDER_GPU_ANY;
}

#endif
