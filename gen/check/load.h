/* Reads rule files and the files that they use. */
#ifndef GEN_CHECK_LOAD_H
#define GEN_CHECK_LOAD_H

#include "gen/table/table.h"

typedef LIST(const char *) PathList;
typedef LIST(const Source *) SourceList;

/* A file that the user named. */
typedef struct {
    const File *file;
    ItemList visible;  /* the patterns and externs of the file and of all that it uses */
    bool is_base;      /* see load_stacked() */
    ItemList replaced; /* its rules that gave way to others of their names */
} Unit;

typedef struct {
    const OpTable *table; /* the one that all the files use */
    LIST(Unit) units;
    SourceList sources; /* every file that was read */
} Library;

/* A path is a file, "-", or a folder, which stands for its *.solder files in order of name. A file
 * named twice is read once. `use` looks beside the file, then in `folders`.
 * Returns NULL after reporting every fault. */
const Library *load_library(Diagnostics *diagnostics, const PathList *paths,
                            const PathList *folders);

/* The same, where one of the paths is `base`, by its address. A rule of any other path replaces one
 * of the same name there, with a note. */
const Library *load_stacked(Diagnostics *diagnostics, const PathList *paths,
                            const PathList *folders, const char *base);

/* The same for one text that is already in memory. */
const Library *load_source(Diagnostics *diagnostics, const Source *source, const PathList *folders);

/* What an editor has, faults and all. */
typedef struct {
    const Library *library;   /* NULL if too much is missing to check its rules */
    LIST(const File *) files; /* the text's own, and then all that it uses */
} PartialLibrary;

/* Any file of `unsaved` is taken from there, and not from the disk. */
PartialLibrary load_partly(Diagnostics *diagnostics, const Source *source, const PathList *folders,
                           const SourceList *unsaved);

/* Replaces each folder by its *.solder files, and reports one that has none. */
PathList expand_folders(Diagnostics *diagnostics, const PathList *paths);

#endif
