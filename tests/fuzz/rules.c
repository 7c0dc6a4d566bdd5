/* Any text, through the formatter and the whole rule compiler. Run it from the top of the tree. */
#include "gen/generate.h"
#include "grammar/format.h"
#include "grammar/lexer.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "expected that %s\n", what);
        abort();
    }
}

static bool same_tokens(Diagnostics *diagnostics, const Source *one, const Source *other)
{
    const TokenList a = tokenize(diagnostics, one), b = tokenize(diagnostics, other);
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = strcmp(span_text(diagnostics->arena, a.at[i].span),
                      span_text(diagnostics->arena, b.at[i].span)) == 0;
    return same;
}

static void check_format(Diagnostics *diagnostics, const Source *source, const char *formatted)
{
    const Source *once = source_from_text(diagnostics->arena, "once", formatted, strlen(formatted));
    require(same_tokens(diagnostics, source, once), "formatting keeps the tokens");
    const char *twice = format_source(diagnostics, once);
    require(twice && strcmp(twice, formatted) == 0, "formatting settles at once");
}

/* Reading it for every input would take most of the time. */
static const OpTable *ggml_table(void)
{
    static Arena arena = {.exhausted = abort};
    static const Library *library;
    const char *path = "rules/ggml.solder";
    if (!library)
        library =
            load_library(&(Diagnostics){.arena = &arena}, &(PathList){&path, 1}, &(PathList){0});
    require(library, "rules/ggml.solder loads");
    return library->table;
}

/* A file that starts with `use` is taken to use ggml. Any other brings its own op table. */
static const Library *load(Diagnostics *diagnostics, const Source *source)
{
    const File *file = parse_with_recovery(diagnostics, source);
    if (file->incomplete)
        return NULL;
    if (file->items.count == 0 || file->items.at[0]->kind != ITEM_USE)
        return load_source(diagnostics, source, &(PathList){0});

    Unit unit = {.file = file};
    for (size_t i = 0; i < file->items.count; i++)
        if (file->items.at[i]->kind == ITEM_PATTERN || file->items.at[i]->kind == ITEM_EXTERN)
            APPEND(diagnostics->arena, &unit.visible, file->items.at[i]);
    Library *library = NEW(diagnostics->arena, Library);
    library->table = ggml_table();
    APPEND(diagnostics->arena, &library->units, unit);
    APPEND(diagnostics->arena, &library->sources, source);
    return library;
}

static bool compiles(Diagnostics *diagnostics, const Source *source)
{
    const Library *library = load(diagnostics, source);
    const GenerateOptions options = {.line_directives = source->length % 2};
    return library && generate(diagnostics, library, &options) &&
           !library->units.at[0].file->broken;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    Diagnostics diagnostics = {.arena = &arena};
    const Source *source = source_from_text(&arena, "fuzz.solder", (const char *)data, size);

    const char *formatted = format_source(&diagnostics, source);
    if (formatted)
        check_format(&diagnostics, source, formatted);
    const bool accepted = compiles(&diagnostics, source);
    require(accepted == (diagnostics.errors == 0),
            "a file is refused if and only if it has an error");

    FILE *nowhere = fopen("/dev/null", "w");
    diagnostics_print(&diagnostics, nowhere, false);
    fclose(nowhere);
    arena_release(&arena);
    return 0;
}
