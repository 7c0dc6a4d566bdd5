/* Compares each command's results with ggml's, and then replaces them with ggml's. So every command
 * is judged on the very inputs that ggml had: errors do not add up, and the first wrong command is
 * the one that is named. Those inputs still come through the plan's own order and memory. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_JUDGE_H
#define GEN_TOOLS_EXEC_PLUGIN_JUDGE_H

#include "gen/tools/exec/plugin/exec.h"
#include "gen/tools/exec/plugin/model.h"

/* The value that a binding should be left with. */
typedef struct {
    solder_id node; /* ggml has it just after this node; SOLDER_NONE if the binding is no result */
    char *copy;     /* NULL if no later node overwrites it */
    char *got;      /* in a trial: what the command left */
    int32_t next;   /* another binding with a copy after the same node, or SOLDER_NONE */
} Expected;

typedef struct {
    const Model *model;
    const solder_plan *plan;
    Expected *expected;    /* by the plan's binding */
    int32_t *first_copy;   /* by node */
    ExecFinding *findings; /* by command */
} Judge;

/* The judge of a trial only keeps each command's results, for trial.h. */
solder_status judge_create(Judge *judge, const Model *model, const solder_plan *plan, bool is_trial,
                           Memory *memory, solder_error *error);

/* Call it after ggml has computed each node. */
void judge_remember(const Judge *judge, solder_id node);

/* Call it when a command is complete, before any that depends on it starts. `windows` are the
 * command's, in the host's memory. Calls for different commands may overlap. */
void judge_command(const Judge *judge, size_t command, const solder_window *windows);

/* The first finding that is past its tolerance, or else the nearest to it. */
ExecFinding judge_sum_up(const Judge *judge);

/* Keeps in `*kept` the first of the two that is past its tolerance, or else the nearer to it. */
void finding_keep_worse(ExecFinding *kept, ExecFinding next);
bool finding_is_fault(const ExecFinding *finding);

#define NO_FINDING ((ExecFinding){.tensor = SOLDER_NONE, .command = SOLDER_NONE})

#endif
