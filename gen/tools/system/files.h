/* Output files, which appear whole or not at all. */
#ifndef GEN_TOOLS_SYSTEM_FILES_H
#define GEN_TOOLS_SYSTEM_FILES_H

#include "grammar/diagnostics.h"

#include <sys/types.h>

typedef struct {
    const char *path;
    const char *text;
} TextFile;
typedef LIST(TextFile) TextFileList;

typedef struct {
    const char *path;
    const void *data;
    size_t bytes;
} BinaryFile;
typedef LIST(BinaryFile) BinaryFileList;

BinaryFile as_binary(TextFile file);

/* Whether the file is there and holds exactly that text. */
bool file_is_current(TextFile file);
bool binary_file_is_current(BinaryFile file);

/* No file is replaced until all have been written, and one that is current is left alone. A file
 * keeps its permissions, and a link to it stays a link. Returns false after reporting a fault. */
bool write_files(Diagnostics *diagnostics, const TextFile *files, size_t count);
bool write_binary_files(Diagnostics *diagnostics, const BinaryFile *files, size_t count);

/* Makes a folder and any that are missing above it. On failure returns false and sets errno. */
bool make_folders(Arena *arena, const char *path, mode_t mode);

/* Removes a file, or a folder with all that is in it. Links are not followed. */
void remove_tree(const char *path);

#endif
