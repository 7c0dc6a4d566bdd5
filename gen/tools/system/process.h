/* Runs other programs, never through a shell. */
#ifndef GEN_TOOLS_SYSTEM_PROCESS_H
#define GEN_TOOLS_SYSTEM_PROCESS_H

#include "gen/text/digest.h"
#include "grammar/diagnostics.h"

typedef LIST(const char *) WordList;

enum { PROCESS_NOT_STARTED = -1, PROCESS_KILLED = 128 };

/* Splits a text such as $CC into words as a shell would, quotes included, but runs nothing.
 * Returns false if it is more than words. */
bool append_words(Arena *arena, WordList *words, const char *text);

/* Runs words->at[0], found on PATH, with `output` for its standard output, and waits. Returns its
 * exit status, or PROCESS_KILLED plus the signal, or PROCESS_NOT_STARTED after reporting why. */
int run_process(Diagnostics *diagnostics, const WordList *words, FILE *output);

/* Calls `work` in a copy of this process, for work that leaves a process changed or may crash it.
 * The words that it adds to its empty list are added to `words`. Returns whether it returned true.
 */
bool call_in_child(Arena *arena, bool (*work)(void *context, WordList *words), void *context,
                   WordList *words);

/* The file that a command name stands for, or NULL. */
const char *find_program(Arena *arena, const char *name);

/* Adds a command line, and which release of its programs is installed. */
void digest_add_command(Digest *key, Arena *arena, const WordList *command);

#endif
