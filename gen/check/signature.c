/* Gives each command its kernel, and sees that all commands of one kernel agree. */
#include "gen/check/checker.h"

static const char *describe_binding(Checker *c, const Binding *binding)
{
    const char *kind = binding->scratch                     ? "scratch "
                       : binding->encoding                  ? "encoded "
                       : binding->value->kind == VALUE_LIST ? "list "
                                                            : "";
    return arena_format(c->arena, "%s %s%s", binding->out ? "out" : "in", kind, binding->name);
}

static const char *describe_parameter(Checker *c, const Command *command, size_t index)
{
    static const char *const sorts[] = {
        [SORT_BOOL] = "bool", [SORT_INT] = "int", [SORT_FLOAT] = "float",
        [SORT_TYPE] = "type", [SORT_OP] = "op",   [SORT_TENSOR] = "node"};
    if (index < command->bindings.count)
        return describe_binding(c, &command->bindings.at[index]);
    index -= command->bindings.count;
    if (index >= command->scalars.count)
        return NULL;
    const Scalar *scalar = &command->scalars.at[index];
    return arena_format(c->arena, "%s %s", sorts[scalar->term->sort], scalar->name);
}

static void compare_signatures(Checker *c, const Kernel *kernel, const Command *command)
{
    if (command->generated || kernel->command->generated) {
        report_error(c->diagnostics, command->span,
                     "kernel '%s' is generated for one rule, so no other command can name it",
                     kernel->name);
        report_note(c->diagnostics, kernel->command->span, "this is the other command");
        return;
    }
    for (size_t i = 0;; i++) {
        const char *here = describe_parameter(c, command, i);
        const char *there = describe_parameter(c, kernel->command, i);
        if (!here && !there)
            return;
        if (here && there && same_text(here, there))
            continue;
        report_error(c->diagnostics, command->span,
                     "kernel '%s' has another signature in rule '%s'", kernel->name,
                     kernel->rule->syntax->name.text);
        report_note(c->diagnostics, kernel->command->span, "parameter %zu is '%s' there, not '%s'",
                    i + 1, there ? there : "nothing", here ? here : "nothing");
        return;
    }
}

static const Kernel *find_kernel(Checker *c, const char *name)
{
    for (size_t i = 0; i < c->program->kernels.count; i++)
        if (same_text(c->program->kernels.at[i]->name, name))
            return c->program->kernels.at[i];
    return NULL;
}

static void register_command(Checker *c, Command *command)
{
    const char *name = command->name.text;
    command->kernel = find_kernel(c, name);
    if (command->kernel) {
        compare_signatures(c, command->kernel, command);
        return;
    }
    Kernel *kernel = NEW(c->arena, Kernel);
    const char *constant = names_claim(c->kernel_constants, upper_case(c->arena, name));
    *kernel = (Kernel){name, constant, c->rule, command};
    command->kernel = kernel;
    APPEND(c->arena, &c->program->kernels, kernel);
}

void register_kernels(Checker *c)
{
    Names generated = {.arena = c->arena};
    for (size_t i = 0; i < c->rule->variants.count; i++)
        for (size_t k = 0; k < c->rule->variants.at[i]->commands.count; k++) {
            Command *command = c->rule->variants.at[i]->commands.at[k];
            if (command->kernel)
                continue; /* it stands before a `when`, so variants share it */
            if (command->generated)
                command->name.text = names_claim(&generated, command->name.text);
            register_command(c, command);
        }
}
