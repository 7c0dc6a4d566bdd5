#include "gen/tools/cache.h"

#include "gen/tools/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The user may name a folder that holds other files, so nothing else is ever removed. */
#define OWN_PREFIX "solder-cached-"

enum { KEPT_SECONDS = 14 * 24 * 60 * 60 };

/* FNV-1a. Only its owner writes to the cache, so collisions need only be unlikely. */
static void key_add(CacheKey *key, const void *data, size_t length)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < length; i++)
        key->hash = (key->hash ^ bytes[i]) * 0x100000001b3;
}

void key_add_text(CacheKey *key, const char *text)
{
    key_add(key, text, strlen(text) + 1);
}

void key_add_file(CacheKey *key, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file) {
        char block[1 << 14];
        for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
            key_add(key, block, length);
        fclose(file);
    }
    key_add_text(key, file ? "end" : "missing");
}

/* The value of a variable that holds an absolute path, or NULL. */
static const char *folder_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static const char *choose_folder(Arena *arena)
{
    const char *chosen = getenv("SOLDER_CACHE");
    if (chosen && *chosen)
        return chosen;

    const char *caches = folder_variable("XDG_CACHE_HOME"), *home = folder_variable("HOME");
    const char *usual = caches ? arena_format(arena, "%s/solder", caches)
                        : home ? arena_format(arena, "%s/.cache/solder", home)
                               : NULL;
    if (usual && make_folders(arena, usual, S_IRWXU))
        return usual;

    /* Builds often run with no home, or one that they cannot write. */
    const char *temporary = folder_variable("TMPDIR");
    return arena_format(arena, "%s/solder-%ju", temporary ? temporary : "/tmp",
                        (uintmax_t)geteuid());
}

const char *cache_open(Diagnostics *diagnostics)
{
    const char *folder = choose_folder(diagnostics->arena);
    char resolved[PATH_MAX];
    struct stat status;
    if (!make_folders(diagnostics->arena, folder, S_IRWXU) || !realpath(folder, resolved) ||
        lstat(resolved, &status) != 0)
        report_error(diagnostics, NOWHERE, "cannot make the cache %s: %s", folder, strerror(errno));
    else if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        report_error(diagnostics, NOWHERE, "other users can write to the cache %s", folder);
    else
        return arena_format(diagnostics->arena, "%s", resolved);
    report_note(diagnostics, NOWHERE, "set SOLDER_CACHE to a folder that is yours alone");
    return NULL;
}

const char *cache_entry(Arena *arena, const char *cache, CacheKey key)
{
    return arena_format(arena, "%s/" OWN_PREFIX "%016" PRIx64, cache, key.hash);
}

bool cache_use(const char *entry)
{
    utimensat(AT_FDCWD, entry, NULL, 0);
    return access(entry, R_OK) == 0;
}

const char *cache_workshop(Diagnostics *diagnostics, const char *cache)
{
    const char *folder =
        mkdtemp(arena_format(diagnostics->arena, "%s/" OWN_PREFIX "XXXXXX", cache));
    if (!folder)
        report_error(diagnostics, NOWHERE, "cannot write to the cache %s: %s", cache,
                     strerror(errno));
    return folder;
}

void cache_prune(Arena *arena, const char *cache)
{
    DIR *folder = opendir(cache);
    if (!folder)
        return;
    const time_t oldest = time(NULL) - KEPT_SECONDS;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *path = arena_format(arena, "%s/%s", cache, entry->d_name);
        struct stat status;
        if (strncmp(entry->d_name, OWN_PREFIX, strlen(OWN_PREFIX)) == 0 &&
            lstat(path, &status) == 0 && status.st_mtime < oldest)
            remove_tree(path);
    }
    closedir(folder);
}
