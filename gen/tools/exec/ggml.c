#include "gen/tools/exec/ggml.h"

#include "gen/tools/exec/launch.h"
#include "gen/tools/system/home.h"
#include "gen/tools/system/process.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *prefix;
} Probe;

/* Answers with the release, or with nothing and then why it cannot be used. */
static bool probe_ggml(void *context, WordList *answer)
{
    const Probe *probe = context;
    const char *why_not;
    const ExecModule *module = exec_module_load(probe->arena, CPU_DEVICE, probe->prefix, &why_not);
    APPEND(probe->arena, answer,
           module ? arena_format(probe->arena, "%u", module->release()) : why_not);
    return module != NULL;
}

/* Returns NULL, or why it was not added. */
static const char *add_ggml(Arena *arena, GgmlList *ggmls, const char *prefix, bool is_named)
{
    WordList answer = {0};
    if (!call_in_child(arena, probe_ggml, &(Probe){arena, prefix}, &answer))
        return answer.count > 0 ? answer.at[0]
                                : arena_format(arena, "the ggml in %s crashed on loading", prefix);
    APPEND(arena, ggmls, (Ggml){prefix, (uint32_t)strtoul(answer.at[0], NULL, 10), is_named});
    return NULL;
}

/* The one that the modules were built with comes first, and its fault is the one returned. */
static const char *add_installed(Arena *arena, GgmlList *ggmls)
{
    const char *fault = add_ggml(arena, ggmls, home_path(arena, HOME_GGML), false);
    const char *folder = home_path(arena, HOME_MODULES);
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (strncmp(entries[i]->d_name, OTHER_GGML, strlen(OTHER_GGML)) == 0)
            add_ggml(arena, ggmls, arena_format(arena, "%s/%s", folder, entries[i]->d_name), false);
        free(entries[i]);
    }
    free(entries);
    return fault;
}

GgmlList find_ggmls(Diagnostics *diagnostics, const char *only, const char **why_not)
{
    Arena *arena = diagnostics->arena;
    GgmlList ggmls = {0};
    if (only) {
        *why_not = add_ggml(arena, &ggmls, only, true);
        return ggmls;
    }
    const char *named = getenv("GGML_PREFIX");
    const char *fault = named && *named ? add_ggml(arena, &ggmls, named, true) : NULL;
    *why_not = add_installed(arena, &ggmls);
    if (fault && ggmls.count > 0)
        report_warning(diagnostics, NOWHERE, "ignoring GGML_PREFIX: %s", fault);
    return ggmls;
}

bool ggml_shares_meaning(const Ggml *ggml, const solder_graph *graph)
{
    return solder_graph_check_release(graph, ggml->release, NULL, NULL) == SOLDER_OK;
}

const Ggml *choose_ggml(Arena *arena, const GgmlList *ggmls, const solder_graph *graph,
                        const char **why_not)
{
    const Ggml *first = NULL;
    for (size_t i = 0; i < ggmls->count; i++) {
        const Ggml *ggml = &ggmls->at[i];
        if (!ggml_shares_meaning(ggml, graph))
            continue;
        if (ggml->is_named || ggml->release == solder_graph_release(graph))
            return ggml;
        first = first ? first : ggml;
    }
    solder_error mismatch;
    if (!first && solder_graph_check_release(graph, ggmls->at[0].release, NULL, &mismatch))
        *why_not = arena_format(arena, "%s; name such a ggml with --ggml PREFIX", mismatch.message);
    return first;
}

const char *describe_ggml(Arena *arena, const Ggml *ggml)
{
    return arena_format(arena, "ggml %u.%u.%u", ggml->release >> 20, ggml->release >> 10 & 1023U,
                        ggml->release & 1023U);
}
