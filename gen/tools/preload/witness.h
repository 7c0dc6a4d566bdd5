/* The program shares its supervisor's process group, so that the terminal and the shell treat it as
 * they would alone. A signal to the group therefore reaches it directly, and one to the supervisor
 * must be passed on; but a signal does not say which it is. The witness is a third member of the
 * group, which nobody else knows of: what it receives was sent to them all.
 *
 * It also sees what a stopped supervisor cannot. */
#ifndef GEN_TOOLS_PRELOAD_WITNESS_H
#define GEN_TOOLS_PRELOAD_WITNESS_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t process;
    int socket;
} Witness;

/* Call it with all signals blocked. If there is no process to spare, the witness sees nothing. */
Witness witness_start(pid_t program);
void witness_end(Witness witness);

/* Whether a signal that this process has just taken went to its whole group. Ask once for each. */
bool witness_also_received(Witness witness, const siginfo_t *signal);

/* Says whether this process is about to stop because the program has. It is then continued when the
 * program is. If it stops at any other time, which only SIGSTOP can do, so does the program. */
void witness_expect_stop(Witness witness, bool expected);

/* Takes a blocked signal if it is pending. */
bool take_pending(int number, siginfo_t *signal);

#endif
