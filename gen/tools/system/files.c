#include "gen/tools/system/files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    char *temporary; /* beside it; NULL if there is none */
} Replacement;

BinaryFile as_binary(TextFile file)
{
    return (BinaryFile){file.path, file.text, strlen(file.text)};
}

bool file_is_current(TextFile file)
{
    return binary_file_is_current(as_binary(file));
}

bool binary_file_is_current(BinaryFile file)
{
    struct stat status;
    if (stat(file.path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    FILE *stream = fopen(file.path, "rb");
    if (!stream)
        return false;

    const unsigned char *next = file.data, *end = next + file.bytes;
    while (next < end && getc(stream) == *next)
        next++;
    const bool same = next == end && getc(stream) == EOF;
    fclose(stream);
    return same;
}

/* The file's own, or those of a new one. Returns false for what must not be replaced. */
static bool find_permissions(const char *path, mode_t *permissions)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        const mode_t mask = umask(0);
        umask(mask);
        *permissions = 0666 & ~mask;
        return true;
    }
    *permissions = status.st_mode & 0777;
    errno = S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP;
    return S_ISREG(status.st_mode);
}

static bool write_all(int descriptor, const char *text, size_t left)
{
    while (left > 0) {
        const ssize_t written = write(descriptor, text, left);
        if (written < 0)
            return false;
        text += written;
        left -= (size_t)written;
    }
    return true;
}

/* On failure returns false and sets errno. */
static bool stage(Arena *arena, BinaryFile file, Replacement *replacement)
{
    char resolved[PATH_MAX];
    const char *path = realpath(file.path, resolved) ? resolved : file.path;
    mode_t permissions;
    if (!find_permissions(path, &permissions))
        return false;

    char *temporary = arena_format(arena, "%s.XXXXXX", path);
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    *replacement = (Replacement){arena_format(arena, "%s", path), temporary};
    const bool written =
        write_all(descriptor, file.data, file.bytes) && fchmod(descriptor, permissions) == 0;
    return close(descriptor) == 0 && written;
}

static bool report_unwritten(Diagnostics *diagnostics, const char *path)
{
    report_error(diagnostics, NOWHERE, "cannot write %s: %s", path, strerror(errno));
    return false;
}

bool write_files(Diagnostics *diagnostics, const TextFile *files, size_t count)
{
    BinaryFile *all = arena_alloc(diagnostics->arena, count, sizeof *all);
    for (size_t i = 0; i < count; i++)
        all[i] = as_binary(files[i]);
    return write_binary_files(diagnostics, all, count);
}

bool write_binary_files(Diagnostics *diagnostics, const BinaryFile *files, size_t count)
{
    Replacement *staged = arena_alloc(diagnostics->arena, count, sizeof *staged);
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++)
        if (!binary_file_is_current(files[i]) && !stage(diagnostics->arena, files[i], &staged[i]))
            ok = report_unwritten(diagnostics, files[i].path);

    for (size_t i = 0; i < count; i++) {
        if (!staged[i].temporary)
            continue;
        if (ok && rename(staged[i].temporary, staged[i].path) != 0)
            ok = report_unwritten(diagnostics, files[i].path);
        if (!ok)
            unlink(staged[i].temporary);
    }
    return ok;
}

static bool make_folder(const char *path, mode_t mode)
{
    const int cause = mkdir(path, mode) == 0 ? 0 : errno;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return false;
}

bool make_folders(Arena *arena, const char *path, mode_t mode)
{
    for (const char *c = path; *c; c++)
        if (*c == '/' && c > path &&
            !make_folder(arena_text(arena, path, (size_t)(c - path)), mode))
            return false;
    return make_folder(path, mode);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
