#ifndef TESTS_BENCH_PLAN_BY_HAND_H
#define TESTS_BENCH_PLAN_BY_HAND_H

#include <solder/tables.h>

/* The rules of common.solder, on the op table that was generated with them. */
extern const solder_rules rules_by_hand;

#endif
