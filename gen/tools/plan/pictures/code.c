#include "gen/tools/plan/pictures/code.h"

#include "gen/tools/plan/pictures/markup.h"
#include "grammar/vocabulary.h"

#include <string.h>

#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

typedef bool IsKeyword(const char *word, size_t length);

static bool is_rule_keyword(const char *word, size_t length)
{
    return token_is_keyword(token_kind_of(word, length));
}

/* Only those that steer, so that the exits stand out. */
static bool is_c_keyword(const char *word, size_t length)
{
    static const char *const KEYWORDS[] = {"break", "case",   "continue", "else",    "for",  "goto",
                                           "if",    "return", "static",   "typedef", "while"};
    for (size_t i = 0; i < sizeof KEYWORDS / sizeof *KEYWORDS; i++)
        if (strlen(KEYWORDS[i]) == length && memcmp(KEYWORDS[i], word, length) == 0)
            return true;
    return false;
}

/* The length of the comment that starts a text, or 0. */
static size_t comment_length(const char *text)
{
    if (strncmp(text, "//", 2) == 0)
        return strcspn(text, "\n");
    const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    return end ? (size_t)(end - text) + 2 : 0;
}

static const char *escaped_part(Arena *arena, const char *start, const char *end)
{
    return escaped(arena, arena_text(arena, start, (size_t)(end - start)));
}

/* Comments become <i> and keywords <b>. */
static void write_highlighted(Writer *writer, const char *text, IsKeyword *is_keyword)
{
    const char *written = text;
    while (*text) {
        const size_t comment = comment_length(text), word = strspn(text, WORD_CHARACTERS);
        const char *end = text + (comment ? comment : word ? word : 1);
        if (comment || (word && is_keyword(text, word))) {
            const char tag = comment ? 'i' : 'b';
            write_markup(writer, "%s<%c>%s</%c>", escaped_part(writer->arena, written, text), tag,
                         escaped_part(writer->arena, text, end), tag);
            written = end;
        }
        text = end;
    }
    write_raw(writer, escaped(writer->arena, written));
}

static void write_listing(Writer *writer, const char *title, const char *text,
                          IsKeyword *is_keyword)
{
    write_markup(writer, "<h5>%s</h5><pre>", escaped(writer->arena, title));
    write_highlighted(writer, text, is_keyword);
    write_raw(writer, "</pre>\n");
}

/* Without its folder, so that the page is the same wherever it is made. */
static const char *place_of(Arena *arena, Span span)
{
    const char *path = source_name(span.source->path), *slash = strrchr(path, '/');
    return arena_format(arena, "%s:%u", slash ? slash + 1 : path, span_position(span).line);
}

static void write_item(Writer *writer, const Item *item)
{
    const Span span =
        item->doc.end > item->doc.start ? span_join(item->doc, item->span) : item->span;
    write_listing(writer, place_of(writer->arena, item->span), span_text(writer->arena, span),
                  is_rule_keyword);
}

/* A rule, and then the patterns that it turns out to use. */
typedef struct {
    Arena *arena;
    const ItemList *visible;
    ItemList found;
} Uses;

static void note_call(Uses *uses, const char *name)
{
    for (size_t i = 1; i < uses->found.count; i++)
        if (strcmp(uses->found.at[i]->name.text, name) == 0)
            return;
    for (size_t i = 0; i < uses->visible->count; i++) {
        const Item *item = uses->visible->at[i];
        if (item->kind == ITEM_PATTERN && strcmp(item->name.text, name) == 0)
            APPEND(uses->arena, &uses->found, item);
    }
}

static void search_patterns(Uses *uses, const PatternList *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (patterns->at[i]->kind == PATTERN_CALL)
            note_call(uses, patterns->at[i]->names.at[0].text);
        search_patterns(uses, &patterns->at[i]->operands);
    }
}

static void search_block(Uses *uses, const Block *block)
{
    for (size_t i = 0; i < block->count; i++) {
        search_patterns(uses, &block->at[i]->patterns);
        search_block(uses, &block->at[i]->body);
    }
}

static void write_source(Writer *writer, const Library *library, const Item *rule)
{
    const Unit *unit = library->units.at;
    while (unit->file->source != rule->span.source)
        unit++;
    Uses uses = {.arena = writer->arena, .visible = &unit->visible};
    APPEND(writer->arena, &uses.found, rule);
    for (size_t i = 0; i < uses.found.count; i++) {
        write_item(writer, uses.found.at[i]);
        search_block(&uses, &uses.found.at[i]->body);
    }
}

static void write_stretch(Writer *writer, GeneratedFile file, Stretch stretch)
{
    write_listing(writer, file.name,
                  arena_text(writer->arena, file.text + stretch.start, stretch.end - stretch.start),
                  is_c_keyword);
}

void write_rule_code(Writer *writer, const Library *library, const Generated *generated,
                     size_t rule)
{
    const Rule *checked = generated->program->rules.at[rule];
    write_raw(writer, "<div class=\"code\">\n<div class=\"source\">\n");
    write_source(writer, library, checked->syntax);
    write_raw(writer, "</div>\n<div class=\"generated\">\n");
    write_stretch(writer, generated->source, generated->rule_code[rule]);
    for (size_t i = 0; i < generated->kernel_irs.count; i++)
        if (generated->kernel_irs.at[i]->kernel->rule == checked)
            write_stretch(writer, generated->kernels, generated->kernel_code[i]);
    write_raw(writer, "</div>\n</div>\n");
}

void write_marked_line(Writer *writer, Span span)
{
    Arena *arena = writer->arena;
    const char *start = span.source->text + span.start, *end = span.source->text + span.end;
    const char *line = start, *line_end = start + strcspn(start, "\n");
    while (line > span.source->text && line[-1] != '\n')
        line--;
    while (line < start && (*line == ' ' || *line == '\t'))
        line++;
    if (end > line_end)
        end = line_end;
    write_markup(writer, "<pre><i>%s</i>  %s<mark>%s</mark>%s</pre>\n",
                 escaped(arena, place_of(arena, span)), escaped_part(arena, line, start),
                 escaped_part(arena, start, end), escaped_part(arena, end, line_end));
}
