/* Runs the GPU schedule of a rule of lab.solder in the interpreter. */
#ifndef TESTS_GEN_KERNEL_INTERPRETED_H
#define TESTS_GEN_KERNEL_INTERPRETED_H

#include "gen/kernel/interpreter/interpret.h"

/* Changes a statement, and returns whether it has. It gets each in turn, until it changes one. */
typedef bool (*Mutation)(LoopStatement *statement);

/* As interpret_call(). `mutation` may be NULL. */
const char *interpret_lab_kernel(const solder_call *call, bool specialized, Mutation mutation);

#endif
