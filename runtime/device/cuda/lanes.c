#include "runtime/device/cuda/lanes.h"

void solder_lanes_follow(LaneClock *command, const LaneClock *earlier)
{
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        if (earlier->user[lane] > command->user[lane])
            command->user[lane] = earlier->user[lane];
}

/* The first that is free, or else the one that has been taken for longest. */
static size_t choose_lane(const LaneClock *latest, const LaneClock *command)
{
    size_t oldest = 0;
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        if (command->user[lane] == latest->user[lane])
            return lane;
        if (latest->user[lane] < latest->user[oldest])
            oldest = lane;
    }
    return oldest;
}

size_t solder_lanes_take(LaneClock *latest, LaneClock *clocks, uint32_t number, int64_t *wait_for)
{
    LaneClock *command = &clocks[number];
    const size_t lane = choose_lane(latest, command);
    *wait_for = command->user[lane] == latest->user[lane] ? -1 : (int64_t)latest->user[lane] - 1;
    if (*wait_for >= 0)
        solder_lanes_follow(command, &clocks[*wait_for]);
    command->user[lane] = latest->user[lane] = number + 1;
    return lane;
}
