/* Shares a few blocks of temporary memory among commands. A lane passes only to a command that runs
 * after its last user. It calls no CUDA function. */
#ifndef SOLDER_DEVICE_CUDA_LANES_H
#define SOLDER_DEVICE_CUDA_LANES_H

#include <solder/base.h>

enum { LANE_COUNT = 8 };

/* For each lane, one more than the latest of its users that a command is or comes after; or 0. */
typedef struct {
    uint32_t user[LANE_COUNT];
} LaneClock;

/* Notes that a command comes after another. */
void solder_lanes_follow(LaneClock *command, const LaneClock *earlier);

/* Gives a lane to command `number`, and notes it in `latest`, which knows of all commands so far.
 * If none is free, `*wait_for` is the command that it must now come after; otherwise -1. */
size_t solder_lanes_take(LaneClock *latest, LaneClock *clocks, uint32_t number, int64_t *wait_for);

#endif
