#include "runtime/device/cuda/workspaces.h"

void solder_workspaces_follow(WorkspaceClock *command, const WorkspaceClock *earlier)
{
    for (size_t workspace = 0; workspace < WORKSPACE_COUNT; workspace++)
        if (earlier->user[workspace] > command->user[workspace])
            command->user[workspace] = earlier->user[workspace];
}

/* The first that is free, or else the one that has been taken for longest. */
static size_t choose_workspace(const WorkspaceClock *latest, const WorkspaceClock *command)
{
    size_t oldest = 0;
    for (size_t workspace = 0; workspace < WORKSPACE_COUNT; workspace++) {
        if (command->user[workspace] == latest->user[workspace])
            return workspace;
        if (latest->user[workspace] < latest->user[oldest])
            oldest = workspace;
    }
    return oldest;
}

size_t solder_workspaces_take(WorkspaceClock *latest, WorkspaceClock *clocks, uint32_t number,
                              int64_t *wait_for)
{
    WorkspaceClock *command = &clocks[number];
    const size_t workspace = choose_workspace(latest, command);
    *wait_for = command->user[workspace] == latest->user[workspace]
                    ? -1
                    : (int64_t)latest->user[workspace] - 1;
    if (*wait_for >= 0)
        solder_workspaces_follow(command, &clocks[*wait_for]);
    command->user[workspace] = latest->user[workspace] = number + 1;
    return workspace;
}
