/* Shares a few blocks of temporary memory among commands. A workspace passes only to a command that
 * runs after its last user. It calls no CUDA function. */
#ifndef SOLDER_DEVICE_CUDA_WORKSPACES_H
#define SOLDER_DEVICE_CUDA_WORKSPACES_H

#include <solder/base.h>

enum { WORKSPACE_COUNT = 8 };

/* By workspace: one more than the latest of its users that a command is or comes after; or 0. */
typedef struct {
    uint32_t user[WORKSPACE_COUNT];
} WorkspaceClock;

/* Notes that a command comes after another. */
void solder_workspaces_follow(WorkspaceClock *command, const WorkspaceClock *earlier);

/* Gives a workspace to command `number`, and notes it in `latest`, which knows of all commands so
 * far. If none is free, `*wait_for` is the command that it must now come after; otherwise -1. */
size_t solder_workspaces_take(WorkspaceClock *latest, WorkspaceClock *clocks, uint32_t number,
                              int64_t *wait_for);

#endif
