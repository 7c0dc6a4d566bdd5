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

/* The `use` in a file that names the file at `path`; or NULL. */
static const Item *find_use(const File *file, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < file->items.count; i++) {
        const Item *item = file->items.at[i];
        const size_t length = item->kind == ITEM_USE ? strlen(item->name.text) : 0;
        if (length > 0 && strncmp(name, item->name.text, length) == 0 && name[length] == '.')
            return item;
    }
    return NULL;
}

bool document_uses(const Document *document, const char *path)
{
    for (size_t i = 0; i < document->loaded.files.count; i++)
        if (find_use(document->loaded.files.at[i], path))
            return true;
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

/* A fault in another file is shown at a note in this one, or else at the `use` that leads there. */
static Span own_span(const Document *document, const Diagnostic *first, const Diagnostic *end)
{
    for (const Diagnostic *part = first; part < end; part++)
        if (part->span.source == document->source)
            return part->span;
    /* A file is read after the one that first uses it, so this walks back to the document. */
    const PartialLibrary *loaded = &document->loaded;
    const Source *used = first->span.source;
    for (size_t i = loaded->files.count; used && i-- > 0;) {
        const Item *own = find_use(loaded->files.at[0], used->path);
        if (own)
            return own->span;
        const Item *use = find_use(loaded->files.at[i], used->path);
        used = use ? use->span.source : used;
    }
    return (Span){document->source, 0, 0};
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
