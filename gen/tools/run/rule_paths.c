/* The shared text has three lists of absolute paths, each of which ends in an empty one. */
#include "gen/tools/run/rule_paths.h"

#include "gen/text/digest.h"
#include "gen/tools/exec/upgrade.h"
#include "gen/tools/system/home.h"

#include <stdio.h>
#include <unistd.h>

static uint64_t digest_sources(const Library *library)
{
    Digest digest = EMPTY_DIGEST;
    for (size_t i = 0; i < library->sources.count; i++)
        digest_add_text(&digest, library->sources.at[i]->text);
    return digest.hash;
}

static bool put_list(Arena *arena, const PathList *paths, SharedState *shared, size_t *length)
{
    char folder[PATH_MAX];
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->at[i];
        if (strcmp(path, "-") == 0 || (path[0] != '/' && !getcwd(folder, sizeof folder)))
            return false;
        path =
            path[0] == '/' || is_built_in(path) ? path : arena_format(arena, "%s/%s", folder, path);
        if (*length + strlen(path) + 4 > sizeof shared->rule_paths)
            return false;
        memcpy(shared->rule_paths + *length, path, strlen(path) + 1);
        *length += strlen(path) + 1;
    }
    ++*length;
    return true;
}

void share_rule_paths(Arena *arena, const RulePaths *paths, const Library *library,
                      SharedState *shared)
{
    const char *built_in = home_path(arena, HOME_RULES), *kernel_file = paths->kernel_file;
    size_t length = 0;
    snprintf(shared->home, sizeof shared->home, "%s", home_path(arena, "."));
    shared->rules_digest = library ? digest_sources(library) : 0;
    if (!put_list(arena, paths->rules.count ? &paths->rules : &(PathList){&built_in, 1}, shared,
                  &length) ||
        !put_list(arena, &paths->folders, shared, &length) ||
        !put_list(arena, &(PathList){&kernel_file, kernel_file != NULL}, shared, &length))
        shared->rule_paths[0] = '\0';
}

static PathList take_list(Arena *arena, const char **text)
{
    PathList paths = {0};
    for (; **text; *text += strlen(*text) + 1)
        APPEND(arena, &paths, *text);
    ++*text;
    return paths;
}

const Library *load_shared_rules(Diagnostics *diagnostics, const SharedState *shared)
{
    Arena *arena = diagnostics->arena;
    const char *text = shared->rule_paths;
    const PathList rules = take_list(arena, &text);
    if (rules.count == 0) {
        report_error(diagnostics, NOWHERE, "they came from standard input, or from too many paths");
        return NULL;
    }
    const PathList folders = take_list(arena, &text);
    home_assume(shared->home);
    const Library *library = load_with_installed(diagnostics, &rules, &folders);
    if (!library || shared->rules_digest == 0)
        return library;
    if (digest_sources(library) == shared->rules_digest)
        return upgrade_released_rules(arena, library, *text ? text : NULL);
    report_error(diagnostics, NOWHERE, "they have changed since the program started");
    return NULL;
}
