#include "gen/tools/exec/kernels.h"

#include "gen/check/stack.h"
#include "gen/tools/plan/phrases.h"
#include "gen/tools/system/home.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool is_listed(const WordList *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->at[i], word) == 0)
            return true;
    return false;
}

/* It is asked only about what all the others have refused. */
static bool record_refusal(const solder_provider *self, const solder_call *call, const char **why)
{
    KernelSet *set = self->context;
    const char *rule = solder_command_rule(call->command);
    WordList *rules = *why ? &set->declined : &set->lacking;
    set->why_declined = *why ? *why : set->why_declined;
    if (rule && !is_listed(rules, rule))
        APPEND(set->arena, rules, rule);
    return false;
}

bool kernel_set_open(Diagnostics *diagnostics, AddKernels *add_kernels,
                     const KernelSources *sources, KernelSet *set)
{
    *set = (KernelSet){.arena = diagnostics->arena,
                       .module = sources->module,
                       .provider = &set->recorder,
                       .recorder = {sizeof set->recorder, set, .accepts = record_refusal},
                       .generated = sources->generated};
    if (sources->user_file && access(sources->user_file, R_OK) != 0) {
        report_error(diagnostics, NOWHERE, "cannot read %s: %s", sources->user_file,
                     strerror(errno));
        return false;
    }
    return add_kernels(diagnostics, sources, set);
}

void kernel_set_add(KernelSet *set, solder_provider *provider)
{
    provider->size = sizeof *provider;
    provider->next = &set->recorder;
    *(set->last ? &set->last->next : &set->provider) = provider;
    set->last = provider;
}

const solder_provider *kernel_set_provider_for(const KernelSet *set, const solder_graph *graph)
{
    for (solder_id id = 0; (size_t)id < solder_graph_count(graph); id++)
        if (!set->module->has_type(tensor_type(graph, id)))
            return NULL;
    return set->provider;
}

/* Faults in the installed sources are not the user's. */
const Generated *kernel_set_rules(Diagnostics *diagnostics, KernelSet *set)
{
    if (set->generated || set->library)
        return set->generated ? set->generated : set->library;
    Diagnostics unheard = {.arena = set->arena};
    const char *folder = home_path(set->arena, HOME_RULES);
    const Library *sources = load_with_installed(&unheard, &(PathList){&folder, 1}, &(PathList){0});
    set->library = sources ? generate(&unheard, sources, &(GenerateOptions){0}) : NULL;
    if (!set->library)
        report_error(diagnostics, NOWHERE, "cannot read %s", folder);
    return set->library;
}

bool kernel_set_is_the_librarys(KernelSet *set, const char *rule)
{
    if (!set->generated)
        return true;
    for (size_t i = 0; i < set->judged.count; i++)
        if (strcmp(set->judged.at[i].name, rule) == 0)
            return set->judged.at[i].is_the_librarys;

    if (!set->checked)
        set->checked = check_rules(&(Diagnostics){.arena = set->arena}, set->generated->library);
    const bool same = rule_is_the_librarys(set->arena, &set->versions, set->checked, rule);
    APPEND(set->arena, &set->judged, (JudgedRule){rule, same});
    return same;
}

bool kernel_set_is_linked(KernelSet *set, const char *rule)
{
    return set->generated && is_base_rule(set->generated->library, rule) &&
           kernel_set_is_the_librarys(set, rule);
}

bool kernel_set_serves(KernelSet *set, const char *rule, const char *kernel)
{
    return is_listed(&set->names, kernel) ||
           (is_listed(&set->library_names, kernel) && kernel_set_is_the_librarys(set, rule));
}
