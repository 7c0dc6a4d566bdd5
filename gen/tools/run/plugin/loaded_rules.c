#include "gen/tools/run/plugin/loaded_rules.h"

#include "rules/kernels/kernels.h"

#include <dlfcn.h>
#include <solder/verify.h>

extern const solder_rules fusion_rules;
extern const solder_cpu_kernel fusion_cpu_kernels[];

/* The command compiled these files for itself, so they expect to find the runtime in the global
 * scope. An empty path gives `otherwise`. */
static const void *load(SharedState *shared, const char *path, const char *symbol,
                        const void *otherwise)
{
    if (!path[0])
        return otherwise;
    void *runtime = dlopen(shared->module, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    void *handle = runtime ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    const void *found = handle ? dlsym(handle, symbol) : NULL;
    if (!found)
        print_fault(shared, "cannot load the compiled code: %s", dlerror());
    return found;
}

SharedRule *solder_shared_rule(const LoadedRules *loaded, const char *name)
{
    size_t rule = 0;
    while (solder_rules_name(loaded->rules, rule) != name)
        rule++;
    return &loaded->shared->rules[rule];
}

void solder_disable_rules(const LoadedRules *loaded, solder_ggml *fusion)
{
    for (size_t i = 0; i < solder_rules_count(loaded->rules); i++)
        if (loaded->shared->rules[i].disabled)
            solder_ggml_enable(fusion, solder_rules_name(loaded->rules, i), false);
}

bool solder_passes_verifier(const LoadedRules *loaded, const solder_plan *plan)
{
    solder_error error;
    if (!loaded->shared->verify)
        return true;
    if (solder_verify(plan, NULL, NULL, &error) != SOLDER_OK) {
        print_fault(loaded->shared, "the verifier rejected a plan: %s", error.message);
        return false;
    }
    loaded->shared->verified += solder_plan_count(plan) > 0;
    return true;
}

static bool is_library_rule(void *loaded, const char *rule)
{
    return solder_shared_rule(loaded, rule)->is_the_librarys;
}

static bool is_linked_rule(void *loaded, const char *rule)
{
    return solder_shared_rule(loaded, rule)->is_linked;
}

static bool record_refusal(const solder_provider *self, const solder_call *call, const char **why)
{
    SharedRule *rule = solder_shared_rule(self->context, solder_command_rule(call->command));
    *(*why ? &rule->declined : &rule->lacks_kernel) = true;
    return false;
}

static void chain_providers(LoadedRules *loaded, const solder_cpu_kernel *users,
                            const solder_cpu_kernel *generated)
{
    const size_t size = sizeof(solder_provider);
    loaded->users = (solder_provider){size, .next = &loaded->generated};
    loaded->generated = (solder_provider){size, .next = &loaded->linked.provider};
    loaded->recorder = (solder_provider){size, loaded, .accepts = record_refusal};
    solder_provide_cpu_table(&loaded->users, users);
    solder_provide_cpu_table(&loaded->generated, generated);
    provide_library(&loaded->linked, fusion_cpu_kernels, is_linked_rule, loaded);
    loaded->linked.provider.next = &loaded->library.provider;
    provide_library(&loaded->library, solder_library_kernels, is_library_rule, loaded);
    loaded->library.provider.next = &loaded->recorder;
}

bool solder_load_rules(LoadedRules *loaded, SharedState *shared)
{
    *loaded = (LoadedRules){
        .shared = shared, .rules = load(shared, shared->rules_file, "fusion_rules", &fusion_rules)};
    const solder_cpu_kernel *generated = load(shared, shared->written_file, "fusion_cpu_kernels",
                                              shared->rules_file[0] ? NULL : fusion_cpu_kernels);
    const solder_cpu_kernel *users = load(shared, shared->kernels_file, "solder_kernels", NULL);
    chain_providers(loaded, users, generated);
    return loaded->rules && (generated || !shared->written_file[0]) &&
           (users || !shared->kernels_file[0]) &&
           solder_accept_ggml(shared, solder_rules_dialect(loaded->rules), &loaded->abi);
}
