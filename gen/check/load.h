/* Reads rule files and the files that they use. */
#ifndef GEN_CHECK_LOAD_H
#define GEN_CHECK_LOAD_H

#include "gen/table/table.h"

typedef LIST(const char *) PathList;

/* A file that the user named. */
typedef struct {
    const File *file;
    ItemList visible; /* the patterns and externs of the file and of all that it uses */
} Unit;

typedef struct {
    const OpTable *table; /* the one that all the files use */
    LIST(Unit) units;
    LIST(const Source *) sources; /* every file that was read */
} Library;

/* A path is a file, "-", or a folder, which stands for its *.solder files in order of name. A file
 * named twice is read once. `use` looks beside the file, then in `folders`.
 * Returns NULL after reporting every fault. */
const Library *load_library(Diagnostics *diagnostics, const PathList *paths,
                            const PathList *folders);

/* The same for one text that is already in memory. */
const Library *load_source(Diagnostics *diagnostics, const Source *source, const PathList *folders);

/* Replaces each folder by its *.solder files, and reports one that has none. */
PathList expand_folders(Diagnostics *diagnostics, const PathList *paths);

#endif
