#include "gen/tools/exec/meaning.h"

#include "gen/generate.h"
#include "gen/match/emit/matchers.h"
#include "gen/tools/system/home.h"

#include <ctype.h>
#include <string.h>

/* A copy of a released file may use the installed op table, or a copy of the released one. */
static const struct {
    const char *rules, *table;
} VERSIONS[] = {
    {HOME_RULES, HOME_RULES},
    {HOME_RULES "/released/0.1", HOME_RULES},
    {HOME_RULES "/released/0.1", HOME_RULES "/released/0.1/table"},
};

/* NULL if its files are missing or faulty, which is not the user's fault. */
static const Program *read_version(Arena *arena, size_t index)
{
    Diagnostics unheard = {.arena = arena};
    const char *rules = home_path(arena, VERSIONS[index].rules);
    const char *table = home_path(arena, VERSIONS[index].table);
    const Library *files = load_library(&unheard, &(PathList){&rules, 1}, &(PathList){&table, 1});
    return files ? check_rules(&unheard, files) : NULL;
}

/* The C that the rule would become, or NULL. */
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
        Lowering lowering = {&unheard, program, DEFAULT_PREFIX, .file_names.arena = arena};
        const LoweredRule *lowered = lower_rule(&lowering, &rule);
        if (!lowered)
            return NULL;
        Writer source = {.arena = arena};
        const Stretch *code = emit_matchers(&source, program->table, &(LoweredList){&lowered, 1},
                                            &(FileOptions){.prefix = DEFAULT_PREFIX});
        return arena_format(arena, "%.*s", (int)(code->end - code->start),
                            writer_text(&source) + code->start);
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

static bool is_same_code(const char *ours, const char *theirs)
{
    for (;; ours++, theirs++) {
        ours = skip_layout(ours);
        theirs = skip_layout(theirs);
        if (*ours != *theirs || !*ours)
            return *ours == *theirs;
    }
}

/* Kernels are told of ops and types by number. A user may add ops, which no library rule names, but
 * not types, since weights may have any. */
static bool has_same_numbers(const OpTable *table, const OpTable *library)
{
    if (table->types.count != library->types.count || table->ops.count < library->ops.count)
        return false;
    for (size_t i = 0; i < library->types.count; i++)
        if (strcmp(table->types.at[i].name.text, library->types.at[i].name.text) != 0)
            return false;
    for (size_t i = 0; i < library->ops.count; i++)
        if (strcmp(table->ops.at[i].name.text, library->ops.at[i].name.text) != 0)
            return false;
    return true;
}

bool rule_is_the_librarys(Arena *arena, LibraryVersions *versions, const Program *program,
                          const char *name)
{
    const char *code = generate_alone(arena, program, name);
    for (size_t i = 0; code && i < sizeof VERSIONS / sizeof *VERSIONS; i++) {
        if (i == versions->count)
            APPEND(arena, versions, read_version(arena, i));
        const Program *library = versions->at[i];
        const char *librarys = library && has_same_numbers(program->table, library->table)
                                   ? generate_alone(arena, library, name)
                                   : NULL;
        if (librarys && is_same_code(code, librarys))
            return true;
    }
    return false;
}
