#include "gen/tools/check/check.h"

void check_intent_quickly(Diagnostics *diagnostics, const Library *library, const Program *program)
{
    for (size_t i = 0; i < program->rules.count; i++)
        find_loose_views(diagnostics, program->rules.at[i]);
    find_unused_names(diagnostics, library);
}

bool check_intent(Diagnostics *diagnostics, const Library *library, const Program *program)
{
    Forms *forms = arena_alloc(diagnostics->arena, program->rules.count, sizeof *forms);
    for (size_t i = 0; i < program->rules.count; i++) {
        forms[i] = list_forms(diagnostics->arena, program->table, program->rules.at[i]);
        find_false_conditions(diagnostics, &forms[i]);
    }
    check_intent_quickly(diagnostics, library, program);
    return find_rivalries(diagnostics, forms, program->rules.count);
}
