#include "gen/tools/system/home.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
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

const Library *load_with_installed(Diagnostics *diagnostics, const PathList *paths,
                                   const PathList *folders)
{
    PathList all = {0};
    for (size_t i = 0; i < folders->count; i++)
        APPEND(diagnostics->arena, &all, folders->at[i]);
    APPEND(diagnostics->arena, &all, home_path(diagnostics->arena, HOME_RULES));
    return load_library(diagnostics, paths, &all);
}
