/* Ranges of pieces run from `first` up to, and not including, `end`. */
#include "grammar/format.h"

#include "grammar/pieces.h"
#include "grammar/text.h"
#include "grammar/vocabulary.h"

#include <string.h>

/* A list that would be aligned past DEEPEST gets a line for each element instead. */
enum { INDENT = 4, WIDTH = 100, DEEPEST = 60 };

typedef struct {
    Arena *arena;
    LIST(char) text;
    size_t column;
    const Piece *separated; /* the last piece whose gap has been written */
} Page;

/* What goes before a piece. Comments force at least a new line. */
typedef enum {
    SAME_LINE,
    NEW_LINE,
    NEW_LINE_OR_BLANK, /* as the author had it */
    BLANK_LINE
} Separator;

/* ---- Text ---- */

static void put(Page *page, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        APPEND(page->arena, &page->text, text[i]);
    page->column += text_width(text, length);
}

static void pad_to(Page *page, size_t column)
{
    while (page->column < column)
        put(page, " ", 1);
}

static void start_line(Page *page, size_t indent, bool after_blank)
{
    if (page->text.count > 0)
        put(page, "\n\n", after_blank ? 2 : 1);
    page->column = 0;
    pad_to(page, indent);
}

/* Returns where the comment ends. */
static uint32_t put_comment(Page *page, const Source *source, uint32_t start)
{
    const char *comment = source->text + start;
    const size_t whole = strcspn(comment, "\n");
    size_t length = whole;
    while (strchr(" \t\f\v", comment[length - 1]))
        length--;
    put(page, comment, length);
    return start + (uint32_t)whole;
}

/* A comment after code stays in its column if it can, since it may line up with others. */
static size_t column_in_source(const Source *source, uint32_t offset)
{
    uint32_t line = offset;
    while (line > 0 && source->text[line - 1] != '\n')
        line--;
    const bool set_off = offset >= line + 2 && strncmp(source->text + offset - 2, "  ", 2) == 0;
    return set_off ? text_width(source->text + line, offset - line) : 0;
}

static bool wants_blank(Separator separator, unsigned newlines)
{
    return separator == BLANK_LINE || (separator == NEW_LINE_OR_BLANK && newlines > 1);
}

/* Writes the comments before a piece, and moves to where the piece goes. */
static void separate(Page *page, const Piece *piece, Separator separator, size_t indent)
{
    if (page->separated == piece)
        return;
    page->separated = piece;

    const Source *source = piece->gap.source;
    const bool closes = token_nesting(piece->kind) < 0;
    bool commented = false;
    unsigned newlines = 0;
    for (uint32_t i = piece->gap.start; i < piece->gap.end;) {
        if (source->text[i] != '/') {
            newlines += source->text[i++] == '\n';
            continue;
        }
        if (newlines == 0 && page->text.count > 0) {
            put(page, " ", 1);
            pad_to(page, column_in_source(source, i));
        } else {
            start_line(page, closes ? indent + INDENT : indent, wants_blank(separator, newlines));
            separator = NEW_LINE_OR_BLANK;
        }
        i = put_comment(page, source, i);
        commented = true;
        newlines = 0;
    }

    const bool blank = wants_blank(separator, newlines);
    if (commented || separator != SAME_LINE)
        start_line(page, indent, blank && !closes && piece->kind != TOKEN_END);
    else if (piece->spaced)
        put(page, " ", 1);
}

static void put_piece(Page *page, const Piece *piece, size_t indent)
{
    separate(page, piece, SAME_LINE, indent);
    put(page, piece->span.source->text + piece->span.start, piece->span.end - piece->span.start);
}

static void put_unfolded(Page *page, const Piece *first, const Piece *end, size_t indent)
{
    for (const Piece *piece = first; piece < end; piece++)
        put_piece(page, piece, indent);
}

/* ---- Folding a long line ---- */

static bool opens(const Piece *piece)
{
    return token_nesting(piece->kind) > 0;
}

static bool opens_block(const Piece *piece)
{
    return piece->bounds_block && opens(piece);
}

/* Whether a range can stand on one line from `column`, with what must follow it there. */
static bool fits(size_t column, const Piece *first, const Piece *end)
{
    const Piece *last = end - 1;
    while (end->kind == TOKEN_RPAREN || end->kind == TOKEN_RBRACKET || end->kind == TOKEN_COMMA)
        end++;
    const size_t brace = opens_block(end) ? strlen(" {") : 0;
    return last->forced_breaks == first->forced_breaks &&
           column + end->offset - end->spaced - first->offset + brace <= WIDTH;
}

/* The next piece that is not inside a bracket which this one opens. */
static const Piece *step_over(const Piece *piece)
{
    return (opens(piece) ? piece->partner : piece) + 1;
}

static Fold best_fold(const Piece *first, const Piece *end)
{
    Fold best = FOLD_NEVER;
    for (const Piece *piece = first; piece < end; piece = step_over(piece)) {
        const bool divides = piece->fold == FOLD_COMMA ? piece + 1 < end : piece > first;
        if (divides && piece->fold < best)
            best = piece->fold;
    }
    return best;
}

/* A part ends after a comma, or before an operator. */
static const Piece *end_of_part(const Piece *first, const Piece *end, Fold fold)
{
    const Piece *piece = step_over(first);
    while (piece < end && piece->fold != fold)
        piece = step_over(piece);
    return piece < end && fold == FOLD_COMMA ? piece + 1 : piece;
}

static void put_range(Page *page, const Piece *first, const Piece *end, size_t indent);

/* As many parts on each line as fit, all lines starting in the column of the first. */
static void fill(Page *page, const Piece *first, const Piece *end, Fold fold)
{
    const size_t indent = page->column;
    bool folded = false;
    for (const Piece *part = first; part < end;) {
        const Piece *next = end_of_part(part, end, fold);
        const bool stays = !folded && fits(page->column + part->spaced, part, next);
        separate(page, part, stays ? SAME_LINE : NEW_LINE, indent);
        folded = !fits(page->column, part, next);
        put_range(page, part, next, indent);
        part = next;
    }
}

static void put_one_per_line(Page *page, const Piece *open, size_t indent)
{
    for (const Piece *part = open + 1; part < open->partner;) {
        const Piece *next = end_of_part(part, open->partner, FOLD_COMMA);
        separate(page, part, NEW_LINE, indent + INDENT);
        put_range(page, part, next, indent + INDENT);
        part = next;
    }
    separate(page, open->partner, NEW_LINE, indent);
}

/* What lies between brackets, the first of which has been written. */
static void put_inside(Page *page, const Piece *open, size_t indent)
{
    const Piece *first = open + 1, *close = open->partner;
    if (first == close || open->kind == TOKEN_LBRACE)
        put_unfolded(page, first, close, indent);
    else if (gap_has_newline(first) ||
             (page->column > DEEPEST && !fits(page->column, first, close)))
        put_one_per_line(page, open, indent);
    else
        put_range(page, first, close, page->column);
}

/* Lines after the first are indented by `indent`, unless they line up with something in it. */
static void put_range(Page *page, const Piece *first, const Piece *end, size_t indent)
{
    separate(page, first, SAME_LINE, indent);
    const Fold fold = best_fold(first, end);
    if (fits(page->column, first, end)) {
        put_unfolded(page, first, end, indent);
    } else if (fold != FOLD_NEVER) {
        fill(page, first, end, fold);
    } else {
        for (const Piece *piece = first; piece < end; piece++) {
            put_piece(page, piece, indent);
            if (opens(piece)) {
                put_inside(page, piece, indent);
                piece = piece->partner - 1;
            }
        }
    }
}

/* ---- Lines and blocks ---- */

static const Piece *end_of_line(const Piece *first)
{
    const Piece *piece = first + 1;
    while (!piece->starts_line && !piece->bounds_block && piece->kind != TOKEN_END)
        piece++;
    return piece;
}

/* An empty block stays on its line. So does an op table's, if the author had it there. */
static bool is_short_block(const Piece *first, const Piece *open)
{
    const Piece *close = open->partner;
    if (close == open + 1)
        return close->forced_breaks == open->forced_breaks;
    bool is_short = open->may_share_line && fits(0, first, close + 1);
    for (const Piece *piece = open + 1; is_short && piece <= close; piece++)
        is_short = !gap_has_newline(piece);
    return is_short;
}

static bool is_tall(const Piece *first)
{
    const Piece *end = end_of_line(first);
    return opens_block(end) && !is_short_block(first, end);
}

/* The longest name in the run of steps that starts here and ends at a blank line. */
static size_t width_of_names(const Piece *first)
{
    size_t width = 0;
    for (const Piece *step = first; step->names_step; step = end_of_line(step)) {
        if (step > first && gap_has_blank_line(step))
            break;
        if (step->span.end - step->span.start > width)
            width = step->span.end - step->span.start;
    }
    return width;
}

/* What a folded line's remainder lines up after: a keyword, or all up to the '='. */
static const Piece *end_of_head(const Piece *first, const Piece *end)
{
    for (const Piece *piece = first; piece < end && first->kind != TOKEN_PLACE;
         piece = step_over(piece))
        if (piece->kind == TOKEN_ASSIGN)
            return piece + 1;
    return first + 1;
}

static void put_line(Page *page, const Piece *first, const Piece *end, size_t indent, size_t names)
{
    const Piece *rest = end_of_head(first, end);
    put_piece(page, first, indent);
    if (first->names_step && first[1].forced_breaks == first->forced_breaks)
        pad_to(page, indent + names);
    put_unfolded(page, first + 1, rest, indent + INDENT);
    if (rest < end)
        put_range(page, rest, end, indent);
}

static const Piece *put_statement(Page *page, const Piece *first, size_t indent, size_t names);

static void put_block(Page *page, const Piece *open, size_t indent)
{
    put_piece(page, open, indent);
    size_t names = 0;
    for (const Piece *line = open + 1; line < open->partner;) {
        if (names == 0 || !line->names_step || gap_has_blank_line(line))
            names = width_of_names(line);
        separate(page, line, line == open + 1 ? NEW_LINE : NEW_LINE_OR_BLANK, indent + INDENT);
        line = put_statement(page, line, indent + INDENT, names);
    }
    separate(page, open->partner, NEW_LINE_OR_BLANK, indent);
    put_piece(page, open->partner, indent);
}

/* A line with its blocks and their `else`s. Returns the piece after them. */
static const Piece *put_statement(Page *page, const Piece *first, size_t indent, size_t names)
{
    do {
        const Piece *end = end_of_line(first);
        put_line(page, first, end, indent, names);
        if (!opens_block(end))
            return end;
        if (is_short_block(first, end))
            put_unfolded(page, end, end->partner + 1, indent);
        else
            put_block(page, end, indent);
        first = end->partner + 1;
    } while (first->kind == TOKEN_ELSE && !first->starts_line);
    return first;
}

const char *format_source(Diagnostics *diagnostics, const Source *source)
{
    const File *file = parse_file(diagnostics, source);
    if (!file)
        return NULL;

    Page page = {.arena = diagnostics->arena};
    const Piece *item = split_into_pieces(diagnostics, file);
    for (const Piece *previous = NULL; item->kind != TOKEN_END;) {
        const bool ends_uses = previous && previous->kind == TOKEN_USE && item->kind != TOKEN_USE;
        const bool set_off = ends_uses || is_tall(item) || (previous && is_tall(previous));
        separate(&page, item, set_off ? BLANK_LINE : NEW_LINE_OR_BLANK, 0);
        previous = item;
        item = put_statement(&page, item, 0, 0);
    }
    separate(&page, item, NEW_LINE_OR_BLANK, 0);
    APPEND(page.arena, &page.text, '\0');
    return page.text.at;
}
