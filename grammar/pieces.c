#include "grammar/pieces.h"

#include "grammar/text.h"
#include "grammar/vocabulary.h"
#include "grammar/walk.h"

#include <string.h>

typedef LIST(Piece) PieceList;

static bool gap_has(const Piece *piece, char character)
{
    const Span gap = piece->gap;
    return memchr(gap.source->text + gap.start, character, gap.end - gap.start) != NULL;
}

bool gap_has_newline(const Piece *piece)
{
    return gap_has(piece, '\n');
}

bool gap_has_blank_line(const Piece *piece)
{
    const char *text = piece->gap.source->text;
    for (uint32_t i = piece->gap.start; i < piece->gap.end; i++)
        if (text[i] == '\n' && text[i + 1 + strspn(text + i + 1, " \t\f\v")] == '\n')
            return true;
    return false;
}

/* ---- Parts in the tree ---- */

/* The first piece that starts at the offset or after it. */
static Piece *piece_at(const PieceList *pieces, uint32_t offset)
{
    size_t low = 0, high = pieces->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (pieces->at[middle].span.start < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return &pieces->at[low];
}

static Fold fold_of_operator(int kind)
{
    switch (kind) {
    case TOKEN_QUESTION:
    case TOKEN_COLON:
        return FOLD_CHOICE;
    case TOKEN_LOGICAL_OR:
        return FOLD_LOGICAL_OR;
    case TOKEN_LOGICAL_AND:
        return FOLD_LOGICAL_AND;
    case TOKEN_BAR:
    case TOKEN_CARET:
    case TOKEN_AMPERSAND:
        return FOLD_BITS;
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return FOLD_SHIFT;
    case TOKEN_PLUS:
    case TOKEN_MINUS:
        return FOLD_SUM;
    case TOKEN_STAR:
    case TOKEN_SLASH:
    case TOKEN_PERCENT:
        return FOLD_PRODUCT;
    default:
        return FOLD_COMPARISON;
    }
}

static void mark_expr(const PieceList *pieces, const Expr *expr)
{
    piece_at(pieces, expr->span.start)->starts_expression = true;
    if (expr->kind != EXPR_BINARY && expr->kind != EXPR_CHOICE)
        return;
    for (size_t i = 0; i + 1 < expr->operands.count; i++) {
        Piece *symbol = piece_at(pieces, expr->operands.at[i]->span.end);
        symbol->fold = fold_of_operator(symbol->kind);
    }
}

static void mark_statement(const PieceList *pieces, const Statement *statement)
{
    Piece *first = piece_at(pieces, statement->span.start);
    const bool is_step = statement->kind == STATEMENT_STEP;
    const bool follows_else = first[-1].kind == TOKEN_ELSE && first[-2].bounds_block;
    first->names_step = is_step && statement->name.text;
    first->starts_line = is_step ? first->names_step : !follows_else;
}

static bool mark_node(void *pieces, SyntaxNode node)
{
    if (node.expr) {
        mark_expr(pieces, node.expr);
    } else if (node.statement) {
        mark_statement(pieces, node.statement);
    } else {
        Piece *after = piece_at(pieces, node.span.end);
        if (after->kind == TOKEN_OR)
            after->fold = FOLD_OR;
    }
    return true;
}

static void mark_item(PieceList *pieces, const Item *item)
{
    piece_at(pieces, item->span.start)->starts_line = true;
    for (size_t i = 0; i < item->settings.count; i++)
        piece_at(pieces, item->settings.at[i].name.span.start)->starts_line = true;
    for (size_t i = 0; i < item->attributes.count; i++)
        piece_at(pieces, item->attributes.at[i].name.span.start)[-1].starts_line = true;
    walk_item(&(SyntaxVisitor){mark_node, pieces}, item);

    const Piece *last = piece_at(pieces, item->span.end) - 1;
    if (last->bounds_block && item->settings.count > 0 && item->attributes.count == 0)
        piece_at(pieces, last->partner->span.start)->may_share_line = true;
}

static void pair_brackets(PieceList *pieces)
{
    Piece *open[MAX_NESTING];
    size_t depth = 0;
    for (Piece *piece = pieces->at; piece->kind != TOKEN_END; piece++) {
        if (token_nesting(piece->kind) > 0) {
            open[depth++] = piece;
            piece->bounds_block = piece->kind == TOKEN_LBRACE && piece[1].kind != TOKEN_INT;
        } else if (token_nesting(piece->kind) < 0 && depth > 0) {
            open[--depth]->partner = piece;
            piece->partner = open[depth];
            piece->bounds_block = open[depth]->bounds_block;
        } else if (piece->kind == TOKEN_COMMA) {
            const Piece *around = depth > 0 ? open[depth - 1] : NULL;
            const bool in_bounds = around && around->kind == TOKEN_LBRACE && !around->bounds_block;
            piece->fold = in_bounds ? FOLD_NEVER : FOLD_COMMA;
        }
    }
}

/* ---- Spaces ---- */

static bool is_infix(const Piece *piece)
{
    return piece->fold != FOLD_NEVER && piece->kind != TOKEN_COMMA;
}

static bool clings_to_next(const Piece *piece)
{
    switch (piece->kind) {
    case TOKEN_LPAREN:
    case TOKEN_LBRACKET:
    case TOKEN_DOT:
    case TOKEN_NOT:
        return true;
    case TOKEN_LBRACE:
        return !piece->bounds_block;
    case TOKEN_BAR:
    case TOKEN_COMMA:
    case TOKEN_MINUS:
        return piece->fold == FOLD_NEVER;
    default:
        return false;
    }
}

static bool clings_to_previous(const Piece *piece)
{
    const int previous = piece[-1].kind;
    switch (piece->kind) {
    case TOKEN_COMMA:
    case TOKEN_RPAREN:
    case TOKEN_RBRACKET:
        return true;
    case TOKEN_DOT: /* `1.ne` would be a malformed number */
        return previous != TOKEN_INT && previous != TOKEN_FLOAT;
    case TOKEN_LPAREN:
    case TOKEN_LBRACKET:
        return !piece->starts_expression && previous != TOKEN_COLON;
    case TOKEN_LBRACE:
    case TOKEN_RBRACE:
        return !piece->bounds_block || piece->partner == piece - 1;
    case TOKEN_QUESTION:
    case TOKEN_COLON:
    case TOKEN_BAR:
    case TOKEN_STAR:
        return !is_infix(piece);
    case TOKEN_MINUS: /* as in outside-reader */
        return !is_infix(piece) && !piece->starts_expression && piece[1].kind != TOKEN_INT;
    default:
        return false;
    }
}

static void measure(PieceList *pieces)
{
    for (size_t i = 1; i < pieces->count; i++) {
        Piece *piece = &pieces->at[i];
        const Piece *previous = piece - 1;
        const Span span = previous->span;
        const bool opens_list = previous->kind == TOKEN_LPAREN || previous->kind == TOKEN_LBRACKET;
        const bool stays_open = opens_list && previous->partner != piece && gap_has_newline(piece);

        piece->spaced = !clings_to_next(previous) && !clings_to_previous(piece);
        piece->offset = previous->offset + piece->spaced +
                        text_width(span.source->text + span.start, span.end - span.start);
        piece->forced_breaks = previous->forced_breaks + (stays_open || gap_has(piece, '/'));
    }
}

const Piece *split_into_pieces(Diagnostics *diagnostics, const File *file)
{
    const TokenList tokens = tokenize(diagnostics, file->source);
    PieceList pieces = {arena_alloc(diagnostics->arena, tokens.count, sizeof(Piece)), tokens.count};
    for (size_t i = 0; i < tokens.count; i++) {
        const Span span = tokens.at[i].span;
        const Span gap = {span.source, i > 0 ? tokens.at[i - 1].span.end : 0, span.start};
        pieces.at[i] = (Piece){tokens.at[i].kind, span, gap, .fold = FOLD_NEVER};
    }
    pair_brackets(&pieces);
    for (size_t i = 0; i < file->items.count; i++)
        mark_item(&pieces, file->items.at[i]);
    measure(&pieces);
    return pieces.at;
}
