/* The user's own folder of compiled code, and the names of the entries in it. */
#ifndef GEN_TOOLS_COMPILE_CACHE_H
#define GEN_TOOLS_COMPILE_CACHE_H

#include "gen/text/digest.h"
#include "grammar/diagnostics.h"

/* Adds a file's contents, or that it is missing. */
void digest_add_file(Digest *key, const char *path);

/* Returns the folder, made if need be: $SOLDER_CACHE, or else solder in $XDG_CACHE_HOME or
 * ~/.cache, or else in the temporary folder. Code is loaded from it, so one that others can write
 * is reported, and the result is then NULL. */
const char *cache_open(Diagnostics *diagnostics);

/* Where the entry lies that was made from all that `key` digests. */
const char *cache_entry(Arena *arena, const char *cache, Digest key);

/* Whether the entry is there, with the very bytes that were stored: a crash or a full disk can
 * leave less, and loading that would be fatal. Asking keeps it from being pruned. */
bool cache_use(const char *entry);

/* The bytes that were stored, if cache_use() holds; or else NULL. */
const void *cache_read(Arena *arena, const char *entry, size_t *bytes);

/* Moves an executable from a work folder to the entry, in one step, whatever was there. On failure
 * returns false and sets errno. */
bool cache_store(const char *entry, const char *product);

/* Returns a new folder in the cache, for the caller to build in and remove; or NULL after
 * reporting why not. */
const char *cache_work_folder(Diagnostics *diagnostics, const char *cache);

/* Removes the entries and abandoned work folders that have not been used for a while. */
void cache_prune(Arena *arena, const char *cache);

#endif
