#include "gen/tools/gen/sources.h"

#include "gen/tools/system/home.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

static void list_folder(Diagnostics *diagnostics, const char *folder, PathList *paths)
{
    Arena *arena = diagnostics->arena;
    const char *installed = home_path(arena, arena_format(arena, HOME_SOURCES "/%s", folder));
    struct dirent **entries = NULL;
    const int count = scandir(installed, &entries, NULL, alphasort);
    if (count < 0)
        report_error(diagnostics, NOWHERE, "the runtime's sources are not in %s", installed);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            APPEND(arena, paths, arena_format(arena, "%s/%s", folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

void list_runtime(Diagnostics *diagnostics, bool for_ggml, PathList *paths)
{
    static const char *const CORE_FOLDERS[] = {"runtime/base", "runtime/graph", "runtime/plan"};
    for (size_t i = 0; !for_ggml && i < sizeof CORE_FOLDERS / sizeof *CORE_FOLDERS; i++)
        list_folder(diagnostics, CORE_FOLDERS[i], paths);
    if (for_ggml)
        list_folder(diagnostics, "runtime/host/ggml", paths);
}

const char *read_runtime(Diagnostics *diagnostics, const char *name)
{
    Arena *arena = diagnostics->arena;
    const char *folder =
        strncmp(name, "solder/", strlen("solder/")) == 0 ? HOME_HEADERS : HOME_SOURCES;
    const char *cause, *path = home_path(arena, arena_format(arena, "%s/%s", folder, name));
    const Source *source = source_read(arena, path, &cause);
    if (!source)
        report_error(diagnostics, NOWHERE, "cannot read %s: %s", path, cause);
    return source ? source->text : "";
}
