#include "gen/tools/compile/module.h"

#include "gen/tools/compile/stubs.h"

#include <dlfcn.h>

void job_add_file(Arena *arena, CompileJob *job, GeneratedFile file)
{
    APPEND(arena, &job->texts, (TextFile){file.name, file.text});
}

void job_add_rules(Arena *arena, CompileJob *job, const Generated *generated)
{
    job_add_file(arena, job, generated->header);
    job_add_file(arena, job, generated->source);
    if (generated->program->externs.count > 0)
        job_add_file(arena, job, generate_stubs(arena, generated));
}

bool rule_module_load(Diagnostics *diagnostics, const CompileJob *job, const Generated *generated,
                      RuleModule *module)
{
    *module = (RuleModule){.handle = compile_and_load(diagnostics, job)};
    if (!module->handle)
        return false;

    const char *symbol = arena_format(diagnostics->arena, "%s_rules", generated->prefix);
    module->rules = dlsym(module->handle, symbol);
    if (!module->rules) {
        report_error(diagnostics, NOWHERE, "the compiled rules do not export %s", symbol);
        report_note(diagnostics, NOWHERE, "CC must not hide symbols");
        rule_module_unload(module);
    }
    return module->rules != NULL;
}

void rule_module_unload(RuleModule *module)
{
    if (module->handle)
        dlclose(module->handle);
    *module = (RuleModule){0};
}
