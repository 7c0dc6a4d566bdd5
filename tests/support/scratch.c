#include "tests/support/scratch.h"

#include "tests/support/test.h"

#include <dirent.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Check runs each test in a process of its own. */
static Arena arena = {.exhausted = abort};
static char folder[] = "/tmp/solder-test-XXXXXX";
static pid_t folder_owner;

Arena *test_arena(void)
{
    return &arena;
}

Diagnostics *new_diagnostics(void)
{
    Diagnostics *diagnostics = NEW(&arena, Diagnostics);
    diagnostics->arena = &arena;
    return diagnostics;
}

const char *printed(const Diagnostics *diagnostics)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    diagnostics_print(diagnostics, stream, false);
    ck_assert_int_eq(fclose(stream), 0);
    const char *kept = arena_text(&arena, text, length);
    free(text);
    return kept;
}

const char *messages_of(const Diagnostics *diagnostics)
{
    const char *all = "";
    for (size_t i = 0; i < diagnostics->all.count; i++)
        all = TEXT("%s%s\n", all, diagnostics->all.at[i].message);
    return all;
}

size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

const char *repeated(const char *text, size_t times)
{
    const size_t length = strlen(text);
    char *all = arena_alloc(&arena, length * times + 1, 1);
    for (size_t i = 0; i < length * times; i++)
        all[i] = text[i % length];
    return all;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    if (getpid() == folder_owner)
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!folder_owner) {
        ck_assert_ptr_nonnull(mkdtemp(folder));
        folder_owner = getpid();
        atexit(remove_folder);
    }
    return TEXT("%s/%s", folder, name);
}

const char *scratch_file(const char *name, const char *text)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(TEXT("%.*s", (int)(slash - name), name)), S_IRWXU);
    FILE *file = fopen(scratch_path(name), "wb");
    ck_assert_msg(file, "cannot write %s", name);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    return scratch_path(name);
}

const char *file_text(const char *path)
{
    struct stat status = {0};
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file && stat(path, &status) == 0, "cannot read %s", path);
    const size_t size = (size_t)status.st_size;
    char *text = arena_alloc(&arena, size + 1, 1);
    ck_assert_uint_eq(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

size_t entry_count(const char *path)
{
    DIR *entries = opendir(path);
    ck_assert_msg(entries, "cannot list %s", path);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(entries));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(entries);
    return count;
}
