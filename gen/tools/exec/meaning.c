#include "gen/tools/exec/meaning.h"

#include "gen/emit/matchers.h"
#include "gen/generate.h"

#include <ctype.h>
#include <string.h>

/* The C that the rule would become with no others beside it, or NULL. */
static const char *generate_alone(Arena *arena, const Program *program, const char *name)
{
    for (size_t i = 0; i < program->rules.count; i++) {
        Rule rule = *program->rules.at[i];
        Item syntax = *rule.syntax;
        if (strcmp(syntax.name.text, name) != 0)
            continue;
        syntax.priority = 0;
        rule.syntax = &syntax;

        Diagnostics unheard = {.arena = arena};
        Lowering lowering = {&unheard, program, DEFAULT_PREFIX, {.arena = arena}, false};
        const LoweredRule *lowered = lower_rule(&lowering, &rule);
        if (!lowered)
            return NULL;
        Writer source = {.arena = arena};
        emit_matchers(&source, program->table, &(LoweredList){&lowered, 1}, DEFAULT_PREFIX, false);
        return writer_text(&source);
    }
    return NULL;
}

/* The generator writes only block comments, and its strings hold only names. */
static const char *skip_layout(const char *text)
{
    for (;;) {
        const char *end = text[0] == '/' && text[1] == '*' ? strstr(text + 2, "*/") : NULL;
        if (end)
            text = end + 2;
        else if (isspace((unsigned char)*text))
            text++;
        else
            return text;
    }
}

bool rule_means_the_same(Arena *arena, const Program *a, const Program *b, const char *name)
{
    const char *ours = generate_alone(arena, a, name), *theirs = generate_alone(arena, b, name);
    if (!ours || !theirs)
        return false;
    for (;; ours++, theirs++) {
        ours = skip_layout(ours);
        theirs = skip_layout(theirs);
        if (*ours != *theirs || !*ours)
            return *ours == *theirs;
    }
}
