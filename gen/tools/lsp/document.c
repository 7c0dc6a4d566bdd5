#include "gen/tools/lsp/document.h"

#include "gen/examples/example.h"
#include "gen/generate.h"
#include "gen/tools/check/check.h"
#include "gen/tools/lsp/places.h"
#include "gen/tools/lsp/transport.h"

#include <string.h>

enum { LSP_ERROR = 1, LSP_WARNING = 2 };

/* A byte-order mark becomes a space, so that the first line keeps its columns. */
static const Source *source_of(Arena *arena, const Document *document)
{
    const char *path = path_of_uri(arena, json_string_value(document->uri));
    size_t length = json_string_length(document->text);
    length = length > MAX_SOURCE_BYTES ? 0 : length;
    char *text = arena_text(arena, json_string_value(document->text), length);
    if (strncmp(text, "\xef\xbb\xbf", 3) != 0)
        return source_from_text(arena, path, text, length);
    text[2] = ' ';
    return source_from_text(arena, path, text + 2, length - 2);
}

static void check_library(Diagnostics *diagnostics, const Library *library, bool thorough)
{
    const Program *program = find_faults(diagnostics, library);
    check_examples(diagnostics, library);
    if (diagnostics->errors == 0 && thorough)
        check_intent(diagnostics, library, program);
    else if (diagnostics->errors == 0)
        check_intent_quickly(diagnostics, library, program);
}

static const OpTable *installed_table(Arena *arena, const PathList *folders)
{
    static const char TEXT[] = "use ggml";
    const Library *library =
        load_source(&(Diagnostics){.arena = arena},
                    source_from_text(arena, "<unsaved>/table", TEXT, strlen(TEXT)), folders);
    return library ? library->table : NULL;
}

void analyze_document(Document *document, const DocumentList *open, const PathList *folders)
{
    Arena *arena = &document->arena;
    arena_release(arena);
    SourceList unsaved = {0};
    document->source = source_of(arena, document);
    APPEND(arena, &unsaved, document->source);
    for (size_t i = 0; i < open->count; i++)
        if (open->at[i] != document)
            APPEND(arena, &unsaved, source_of(arena, open->at[i]));

    Diagnostics *diagnostics = &document->diagnostics;
    *diagnostics = (Diagnostics){.arena = arena};
    if (json_string_length(document->text) > MAX_SOURCE_BYTES)
        report_error(diagnostics, NOWHERE, "this file is larger than the limit of %d MiB",
                     MAX_SOURCE_BYTES >> 20);
    document->tokens = tokenize(&(Diagnostics){.arena = arena}, document->source);
    Diagnostics unheard = {.arena = arena};
    document->loaded = load_partly(diagnostics->errors ? &unheard : diagnostics, document->source,
                                   folders, &unsaved);
    const Library *library = document->loaded.library;
    document->table = library ? library->table : installed_table(arena, folders);
    if (library)
        check_library(diagnostics, library, !document->edited);
}

bool document_uses(const Document *document, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < document->loaded.files.count; i++) {
        const ItemList items = document->loaded.files.at[i]->items;
        for (size_t k = 0; k < items.count; k++)
            if (items.at[k]->kind == ITEM_USE &&
                strncmp(name, items.at[k]->name.text, strlen(items.at[k]->name.text)) == 0)
                return true;
    }
    return false;
}

/* ---- Diagnostics ---- */

json_t *location_of(Arena *arena, const Document *document, Span span)
{
    const char *uri = span.source == document->source ? json_string_value(document->uri)
                                                      : uri_of_path(arena, span.source->path);
    return json_pack("{soso}", "uri", json_text(arena, uri), "range", range_of(span));
}

static bool has_line(Span span)
{
    return span.source && span.source->text;
}

/* A fault in another file is shown at a note in this one, or else at the first `use`. */
static Span own_span(const Document *document, const Diagnostic *first, const Diagnostic *end)
{
    for (; first < end; first++)
        if (first->span.source == document->source)
            return first->span;
    const ItemList items = document->loaded.files.at[0]->items;
    return items.count > 0 && items.at[0]->kind == ITEM_USE ? items.at[0]->span
                                                            : (Span){document->source, 0, 0};
}

static json_t *spell_diagnostic(Arena *arena, const Document *document, const Diagnostic *first,
                                const Diagnostic *end)
{
    const bool is_foreign = has_line(first->span) && first->span.source != document->source;
    const char *message = is_foreign ? arena_format(arena, "in %s:%u: %s", first->span.source->path,
                                                    span_position(first->span).line, first->message)
                                     : first->message;
    json_t *related = json_array();
    for (const Diagnostic *part = first; part < end; part++) {
        if (part > first)
            message = arena_format(arena, "%s\n%s", message, part->message);
        if (has_line(part->span) && (part > first || is_foreign))
            json_array_append_new(related, json_pack("{soso}", "location",
                                                     location_of(arena, document, part->span),
                                                     "message", json_text(arena, part->message)));
    }
    return json_pack("{sosisssoso}", "range", range_of(own_span(document, first, end)), "severity",
                     first->severity == SEVERITY_ERROR ? LSP_ERROR : LSP_WARNING, "source",
                     "solder", "message", json_text(arena, message), "relatedInformation", related);
}

json_t *list_diagnostics(Arena *arena, const Document *document)
{
    const Diagnostic *all = document->diagnostics.all.at;
    const size_t count = document->diagnostics.all.count;
    json_t *list = json_array();
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && all[end].severity == SEVERITY_NOTE;)
            end++;
        json_array_append_new(list, spell_diagnostic(arena, document, &all[first], &all[end]));
    }
    return list;
}
