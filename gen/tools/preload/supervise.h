/* Runs a program so that whoever started this process seems to have started the program: signals,
 * stops and the way that it ends pass through, once each. */
#ifndef GEN_TOOLS_PRELOAD_SUPERVISE_H
#define GEN_TOOLS_PRELOAD_SUPERVISE_H

/* Runs arguments[0], found on PATH, and waits for its end. Returns 0 with a status as waitpid()
 * gives it, or the error number for which it could not start. The program dies with this process.
 *
 * Afterwards all signals are blocked, and of the inherited files only standard error is open. */
int supervise(char *const *arguments, int *status);

#endif
