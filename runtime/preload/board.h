/* The memory that `solder capture` and `solder run` share with every process of the program: the
 * settings going in and the counts coming out, which so survive a crash. */
#ifndef SOLDER_PRELOAD_BOARD_H
#define SOLDER_PRELOAD_BOARD_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define BOARD_VARIABLE "SOLDER_BOARD" /* names the file to map */
#define BOARD_MARK "solder board 1"

typedef struct {
    bool disabled;
    atomic_bool lacks_kernel;
    atomic_ullong planned; /* its groups, in all plans */
    atomic_ullong fired;   /* the same, for each time that the plan ran */
} BoardRule;

typedef struct {
    char mark[sizeof BOARD_MARK];
    char module[PATH_MAX]; /* defines `solder_interceptor` */
    atomic_bool reached;   /* some process called ggml */
    atomic_ullong faults;  /* each has been printed */

    /* capture */
    char folder[PATH_MAX];
    atomic_ullong saved, saved_before;

    /* run */
    bool verify, force, limited;
    size_t limit;
    atomic_ullong graphs;  /* computed on the CPU, each slice counting as one */
    atomic_ullong watched; /* of those, left alone for an eval callback */
    atomic_ullong nodes, commands;
    atomic_ullong verified;
    BoardRule rules[]; /* one for each of the module's */
} Board;

#endif
