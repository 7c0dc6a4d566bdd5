/* Generated rules, compiled and loaded into this process. */
#ifndef GEN_TOOLS_COMPILE_MODULE_H
#define GEN_TOOLS_COMPILE_MODULE_H

#include "gen/generate.h"
#include "gen/tools/compile/compile.h"

#include <solder/planner.h>

typedef struct {
    const solder_rules *rules;
    void *handle; /* for dlsym() */
} RuleModule;

void job_add_file(Arena *arena, CompileJob *job, GeneratedFile file);

/* Adds the generated header and source to a job, with stubs for any externs. */
void job_add_rules(Arena *arena, CompileJob *job, const Generated *generated);

/* `job` is a module to which those rules were added. Returns false after reporting a fault. */
bool rule_module_load(Diagnostics *diagnostics, const CompileJob *job, const Generated *generated,
                      RuleModule *module);

/* Accepts a module that has no handle. Destroy its planners, graphs and plans first. */
void rule_module_unload(RuleModule *module);

#endif
