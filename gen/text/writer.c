#include "gen/text/writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 4, WIDTH = 100, NARROWEST = 72 };

static void append(Writer *writer, const char *text, size_t length)
{
    if (!writer->text || writer->length + length >= writer->capacity) {
        writer->capacity = 2 * (writer->length + length) + 256;
        char *grown = arena_alloc(writer->arena, writer->capacity, 1);
        writer->text = memcpy(grown, writer_text(writer), writer->length);
    }
    memcpy(writer->text + writer->length, text, length);
    writer->length += length;
}

static void append_line(Writer *writer, unsigned depth, const char *text, size_t length)
{
    for (unsigned i = 0; i < depth; i++)
        append(writer, "    ", INDENT);
    append(writer, text, length);
    append(writer, "\n", 1);
}

/* How tightly the text on both sides of a space belongs together; -1 if it must stay on one line.
 */
static int binding_at(const char *space)
{
    static const char *const before[] = {" : ", " ? ", " || ", " && ", " == ", " != "};
    if (space[-1] == ';' || space[-1] == ',')
        return space[-1] == ',';
    for (size_t i = 0; i < sizeof before / sizeof *before; i++)
        if (strncmp(space, before[i], strlen(before[i])) == 0)
            return 2 + (int)i;
    return -1;
}

/* Returns the space at which to fold, or 0 to leave the line whole: the last that fits, among those
 * that are least deep in brackets and bind least. None is inside a string literal. */
static size_t find_fold(const char *line, size_t room)
{
    enum { PER_BRACKET = 8 };
    size_t fold = 0;
    int best = 0;
    int depth = 0;
    bool quoted = false;
    if (strnlen(line, room + 1) <= room)
        return 0;
    for (size_t i = 1; line[i - 1] && line[i] && (i <= room || fold == 0); i++) {
        if (line[i - 1] == '"')
            quoted = !quoted;
        else if (quoted && line[i - 1] == '\\' && line[i + 1])
            i++;
        else if (!quoted)
            depth += (strchr("([{", line[i - 1]) != NULL) - (strchr(")]}", line[i - 1]) != NULL);
        const int binding = quoted || line[i] != ' ' ? -1 : binding_at(&line[i]);
        if (binding >= 0 && (fold == 0 || depth * PER_BRACKET + binding <= best)) {
            fold = i;
            best = depth * PER_BRACKET + binding;
        }
    }
    return fold;
}

static void write_folded(Writer *writer, const char *line)
{
    const bool whole = line[0] == '#' || strstr(line, "//");
    for (unsigned depth = writer->depth;; depth = writer->depth + 2) {
        const size_t used = (size_t)depth * INDENT;
        const size_t room = used + NARROWEST > WIDTH ? NARROWEST : WIDTH - used;
        const size_t fold = whole ? 0 : find_fold(line, room);
        append_line(writer, depth, line, fold ? fold : strlen(line));
        if (!fold)
            return;
        line += fold + 1;
    }
}

void write_line(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_folded(writer, arena_vformat(writer->arena, format, arguments));
    va_end(arguments);
}

void write_open(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_folded(writer, arena_vformat(writer->arena, format, arguments));
    va_end(arguments);
    writer->depth++;
}

void write_close(Writer *writer, const char *text)
{
    writer->depth--;
    write_folded(writer, text);
}

void write_gap(Writer *writer)
{
    if (writer->length >= 2 && !strchr("\n{", writer->text[writer->length - 2]))
        append(writer, "\n", 1);
}

void write_raw(Writer *writer, const char *text)
{
    append(writer, text, strlen(text));
}

const char *writer_text(const Writer *writer)
{
    return writer->text ? writer->text : "";
}

const char *c_string(Arena *arena, const char *text)
{
    Writer literal = {.arena = arena};
    write_raw(&literal, "\"");
    for (const char *c = text; *c; c++) {
        const unsigned char byte = (unsigned char)*c;
        if (strchr("\"\\?", byte))
            write_raw(&literal, arena_format(arena, "\\%c", byte));
        else if (byte < ' ' || byte > '~')
            write_raw(&literal, arena_format(arena, "\\%03o", byte));
        else
            append(&literal, c, 1);
    }
    write_raw(&literal, "\"");
    return writer_text(&literal);
}

const char *c_float(Arena *arena, float real)
{
    if (isinf(real))
        return real < 0 ? "-INFINITY" : "INFINITY";
    const char *text = "";
    for (int digits = 6; digits <= 9 && (!*text || strtof(text, NULL) != real); digits++)
        text = arena_format(arena, "%.*g", digits, (double)real);
    return arena_format(arena, "%s%sf", text, strpbrk(text, ".e") ? "" : ".0");
}

/* Direction marks can make a reviewer's screen show other code than the compiler reads. */
static bool is_direction_mark(const unsigned char *c)
{
    return c[0] == 0xe2 && ((c[1] == 0x80 && c[2] >= 0xaa && c[2] <= 0xae) ||
                            (c[1] == 0x81 && c[2] >= 0xa6 && c[2] <= 0xa9));
}

const char *c_comment_text(Arena *arena, const char *text)
{
    Writer comment = {.arena = arena};
    for (const char *c = text; *c; c++) {
        if (is_direction_mark((const unsigned char *)c)) {
            c += 2;
            continue;
        }
        const bool control = (unsigned char)*c < ' ' || *c == '\x7f';
        append(&comment, control ? " " : *c == '\\' ? "|" : c, 1);
        if (!strncmp(c, "*/", 2) || !strncmp(c, "/*", 2) || !strncmp(c, "??", 2) ||
            (strchr("*/?", *c) && is_direction_mark((const unsigned char *)c + 1)))
            append(&comment, " ", 1);
    }
    return writer_text(&comment);
}

void write_quote(Writer *writer, Span span)
{
    write_line(writer, "/*");
    for (const char *line = span_text(writer->arena, span); *line;) {
        const size_t length = strcspn(line, "\n");
        const char *text = c_comment_text(writer->arena, arena_text(writer->arena, line, length));
        const char *quoted = arena_format(writer->arena, " *%s%s", *text ? " " : "", text);
        append_line(writer, writer->depth, quoted, strlen(quoted));
        line += length + (line[length] == '\n');
    }
    write_line(writer, " */");
}
