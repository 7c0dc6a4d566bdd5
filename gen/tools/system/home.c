#include "gen/tools/system/home.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *assumed_home;

void home_assume(const char *folder)
{
    assumed_home = folder;
}

const char *home_path(Arena *arena, const char *relative)
{
    if (assumed_home)
        return arena_format(arena, "%s/%s", assumed_home, relative);
    char executable[PATH_MAX];
    char *home = realpath("/proc/self/exe", executable) ? dirname(executable) : NULL;
    if (home && access(arena_format(arena, "%s/" HOME_RULES, home), F_OK) != 0)
        home = dirname(home);
    return arena_format(arena, "%s/%s", home ? home : "/usr/local", relative);
}

bool is_built_in(const char *path)
{
    return strcmp(path, BUILT_IN) == 0;
}

const Library *load_with_installed(Diagnostics *diagnostics, const PathList *paths,
                                   const PathList *folders)
{
    Arena *arena = diagnostics->arena;
    const char *installed = home_path(arena, HOME_RULES);
    PathList all_paths = {0}, all_folders = {0};
    for (size_t i = 0; i < paths->count; i++)
        APPEND(arena, &all_paths, is_built_in(paths->at[i]) ? installed : paths->at[i]);
    APPEND_ALL(arena, &all_folders, folders);
    APPEND(arena, &all_folders, installed);
    return load_stacked(diagnostics, &all_paths, &all_folders, installed);
}
