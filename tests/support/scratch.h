/* Memory, diagnostics and files that last for one test. A suite that uses them links LIBGRAMMAR. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include "grammar/diagnostics.h"

Arena *test_arena(void);
Diagnostics *new_diagnostics(void);

#define TEXT(...) arena_format(test_arena(), __VA_ARGS__)

/* As the command would print them, with no color. */
const char *printed(const Diagnostics *diagnostics);

/* Without their places, a line each. */
const char *messages_of(const Diagnostics *diagnostics);

const char *repeated(const char *text, size_t times);
size_t occurrences(const char *text, const char *part);

/* An absolute path in the test's own folder, which is removed if the test passes. */
const char *scratch_path(const char *name);

/* Writes a file there, in a folder that is made if need be, and returns its path. */
const char *scratch_file(const char *name, const char *text);

const char *file_text(const char *path);

/* How many files and folders a folder holds. */
size_t entry_count(const char *path);

#endif
