#include "tests/property/rule_set.h"

#include "tests/property/compiler.h"
#include "tests/support/test.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The caller frees it. */
static char *spell(const Rule *rules, int count)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    fputs("use ops\n", stream);
    for (int i = 0; i < count; i++)
        rule_print(&rules[i], stream);
    fclose(stream);
    return text;
}

RuleSet *rule_set_create(uint64_t seed)
{
    RuleSet *set = calloc(1, sizeof *set);
    Random random = {seed};
    for (int number = 0; number < RULES_IN_A_SET;) {
        random_rule(&set->rules[number], number, &random);
        char *text = spell(&set->rules[number], 1);
        if (compiler_accepts(text))
            number++;
        else
            set->rejected++;
        free(text);
    }
    char *text = spell(set->rules, RULES_IN_A_SET);
    set->compiled = compile_rules(text, &set->module);
    free(text);
    ck_assert_int_eq(solder_planner_create(set->compiled, NULL, &set->planner, NULL), SOLDER_OK);
    return set;
}

void rule_set_destroy(RuleSet *set)
{
    solder_planner_destroy(set->planner);
    dlclose(set->module);
    free(set);
}

void rule_set_enable(RuleSet *set, const Rules *active)
{
    for (size_t i = 0; i < RULES_IN_A_SET; i++) {
        bool enabled = false;
        for (int k = 0; k < active->count; k++)
            enabled |= active->at[k] == &set->rules[i];
        solder_planner_enable(set->planner, solder_rules_name(set->compiled, i), enabled);
    }
}
