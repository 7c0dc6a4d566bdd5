#include "gen/tools/compile/cache.h"

#include "gen/tools/system/files.h"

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

static void digest_add_stream(Digest *key, FILE *file, uintmax_t most)
{
    char block[1 << 14];
    for (size_t length = 1; length > 0; most -= length) {
        length = fread(block, 1, most < sizeof block ? (size_t)most : sizeof block, file);
        digest_add(key, block, length);
    }
}

void digest_add_file(Digest *key, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file) {
        digest_add_stream(key, file, UINTMAX_MAX);
        fclose(file);
    }
    digest_add_text(key, file ? "end" : "missing");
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

const char *cache_entry(Arena *arena, const char *cache, Digest key)
{
    return arena_format(arena, "%s/" OWN_PREFIX "%016" PRIx64, cache, key.hash);
}

/* An entry ends in a seal, which loaders pass over: a digest of its name and of the `length` bytes
 * before the seal. This reads those. */
static Digest find_seal(const char *entry, FILE *file, off_t length)
{
    Digest seal = EMPTY_DIGEST;
    digest_add_text(&seal, strrchr(entry, '/'));
    digest_add_stream(&seal, file, (uintmax_t)length);
    return seal;
}

static bool is_whole(const char *entry)
{
    struct stat status;
    if (lstat(entry, &status) != 0 || !S_ISREG(status.st_mode) || !(status.st_mode & S_IXUSR))
        return false;
    FILE *file = fopen(entry, "rb");
    if (!file)
        return false;
    Digest stored;
    /* Another run may have replaced it since. */
    bool whole = fstat(fileno(file), &status) == 0 && status.st_size > (off_t)sizeof stored;
    if (whole) {
        const Digest seal = find_seal(entry, file, status.st_size - (off_t)sizeof stored);
        whole = fread(&stored, sizeof stored, 1, file) == 1 && stored.hash == seal.hash;
    }
    fclose(file);
    return whole;
}

bool cache_use(const char *entry)
{
    utimensat(AT_FDCWD, entry, NULL, AT_SYMLINK_NOFOLLOW);
    return is_whole(entry);
}

const void *cache_read(Arena *arena, const char *entry, size_t *bytes)
{
    struct stat status;
    FILE *file = cache_use(entry) ? fopen(entry, "rb") : NULL;
    if (!file)
        return NULL;
    const bool has_seal =
        fstat(fileno(file), &status) == 0 && status.st_size > (off_t)sizeof(Digest);
    *bytes = has_seal ? (size_t)status.st_size - sizeof(Digest) : 0;
    char *data = arena_alloc(arena, 1, *bytes);
    const bool read = fread(data, *bytes, 1, file) == 1;
    fclose(file);
    return read ? data : NULL;
}

static bool add_seal(const char *entry, const char *product)
{
    struct stat status;
    FILE *file = stat(product, &status) == 0 ? fopen(product, "r+b") : NULL;
    if (!file)
        return false;
    const Digest seal = find_seal(entry, file, status.st_size);
    const bool written = fseek(file, 0, SEEK_END) == 0 && fwrite(&seal, sizeof seal, 1, file) == 1;
    return fclose(file) == 0 && written;
}

bool cache_store(const char *entry, const char *product)
{
    struct stat status;
    if (lstat(entry, &status) == 0 && S_ISDIR(status.st_mode))
        remove_tree(entry);
    return chmod(product, S_IRWXU) == 0 && add_seal(entry, product) && rename(product, entry) == 0;
}

const char *cache_work_folder(Diagnostics *diagnostics, const char *cache)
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
