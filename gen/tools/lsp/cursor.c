#include "gen/tools/lsp/cursor.h"

#include "grammar/vocabulary.h"

#include <string.h>

enum { DEEPEST_PATTERN = 8 };

static bool is_commented(const char *text, uint32_t from, uint32_t offset)
{
    bool commented = false;
    for (uint32_t i = from; i < offset; i++)
        commented = text[i] == '/' || (commented && text[i] != '\n');
    return commented;
}

bool place_cursor(Arena *arena, const Document *document, uint32_t offset, Cursor *cursor)
{
    const Token *all = document->tokens.at, *at = all;
    if (document->tokens.count == 0)
        return false;
    while (at->kind != TOKEN_END &&
           (at->span.end < offset || (at->span.end == offset && !token_is_word(at->kind))))
        at++;
    *cursor =
        (Cursor){arena, document, at,
                 at,    at,       .on_word = token_is_word(at->kind) && at->span.start <= offset};
    cursor->in_comment =
        at->span.start < offset
            ? !cursor->on_word
            : is_commented(document->source->text, at > all ? at[-1].span.end : 0, offset);
    cursor->first -= at > all && !cursor->on_word;
    while (cursor->first > all && !token_starts_item(cursor->first))
        cursor->first--;
    while (cursor->end->kind != TOKEN_END &&
           (cursor->end == cursor->first || !token_starts_item(cursor->end)))
        cursor->end++;
    return true;
}

const char *token_text(const Cursor *cursor, const Token *token)
{
    return span_text(cursor->arena, token->span);
}

int kind_before(const Cursor *cursor, const Token *token, int count)
{
    return token - cursor->first >= count ? token[-count].kind : TOKEN_END;
}

const Token *bracket_around(const Cursor *cursor, const Token *token)
{
    return token_open_bracket(cursor->first, token);
}

bool is_callee(const Token *word)
{
    const Token *next = word + 1;
    while (next->kind == TOKEN_BAR && token_is_word(next[1].kind))
        next += 2;
    next += next->kind == TOKEN_QUESTION || next->kind == TOKEN_STAR;
    return next->kind == TOKEN_LPAREN || (next->kind == TOKEN_LBRACE && next[1].kind == TOKEN_INT);
}

const Token *find_step(const Cursor *cursor, const char *name)
{
    for (const Token *token = cursor->first; token < cursor->end; token++) {
        if (!token_is(token, name) || token[1].kind != TOKEN_ASSIGN)
            continue;
        const int before = kind_before(cursor, token, 1);
        if (before != TOKEN_COMMA && before != TOKEN_LPAREN)
            return token;
    }
    return NULL;
}

const Item *find_item(const Cursor *cursor, ItemKind kind, const char *name)
{
    const PartialLibrary *loaded = &cursor->document->loaded;
    for (size_t i = 0; i < loaded->files.count; i++)
        for (size_t k = 0; k < loaded->files.at[i]->items.count; k++) {
            const Item *item = loaded->files.at[i]->items.at[k];
            if (item->kind == kind && strcmp(item->name.text, name) == 0)
                return item;
        }
    return NULL;
}

/* ---- Ops ---- */

static void add_ops(const Cursor *cursor, const char *callee, const char *step, int depth,
                    OpList *ops);

/* Those of a named pattern's step, or with no name of its last. */
static void add_ops_within(const Cursor *cursor, const Item *pattern, const char *step, int depth,
                           OpList *ops)
{
    for (size_t i = pattern->body.count; i-- > 0;) {
        const Statement *statement = pattern->body.at[i];
        if (statement->kind != STATEMENT_STEP ||
            (step && (!statement->name.text || strcmp(statement->name.text, step) != 0)))
            continue;
        const Pattern *call = statement->patterns.at[0];
        if (call->kind == PATTERN_CALL)
            for (size_t k = 0; k < call->names.count && ops->count < MAX_STEPS; k++)
                add_ops(cursor, call->names.at[k].text, NULL, k == 0 ? depth + 1 : DEEPEST_PATTERN,
                        ops);
        return;
    }
}

static void add_ops(const Cursor *cursor, const char *callee, const char *step, int depth,
                    OpList *ops)
{
    const OpTable *table = cursor->document->table;
    const Item *pattern = find_item(cursor, ITEM_PATTERN, callee);
    const Op *op = table ? table_find_op(table, callee) : NULL;
    if (pattern && depth < DEEPEST_PATTERN)
        add_ops_within(cursor, pattern, step, depth, ops);
    else if (op)
        APPEND(cursor->arena, ops, op);
}

static OpList ops_of_callee(const Cursor *cursor, const Token *word)
{
    OpList ops = {0};
    for (; token_is_word(word->kind); word += 2) {
        add_ops(cursor, token_text(cursor, word), NULL, 0, &ops);
        if (word[1].kind != TOKEN_BAR)
            break;
    }
    return ops;
}

OpList ops_of_call(const Cursor *cursor, const Token *parenthesis)
{
    const Token *word = parenthesis - (kind_before(cursor, parenthesis, 1) == TOKEN_QUESTION);
    if (!token_is_word(kind_before(cursor, word, 1)))
        return (OpList){0};
    for (word--; kind_before(cursor, word, 1) == TOKEN_BAR && word - cursor->first >= 2;)
        word -= 2;
    return ops_of_callee(cursor, word);
}

/* An argument gives its name to the pattern's step of that parameter. */
static void add_ops_of_argument(const Cursor *cursor, const Token *argument, OpList *ops)
{
    const Token *open = bracket_around(cursor, argument);
    const Item *pattern = open && open > cursor->first && open->kind == TOKEN_LPAREN
                              ? find_item(cursor, ITEM_PATTERN, token_text(cursor, open - 1))
                              : NULL;
    if (!pattern)
        return;
    size_t index = 0;
    int depth = 0;
    for (const Token *token = open + 1; token < argument; token++) {
        depth += token_nesting(token->kind);
        index += depth == 0 && token->kind == TOKEN_COMMA;
    }
    if (index < pattern->parameters.count)
        add_ops_within(cursor, pattern, pattern->parameters.at[index].name.text, 0, ops);
}

OpList ops_of_name(const Cursor *cursor, const char *name)
{
    enum { MOST_MENTIONS = 64 };
    const Token *step = find_step(cursor, name);
    if (step)
        return ops_of_callee(
            cursor, step + 2 + (step[2].kind == TOKEN_CONTEXT || step[2].kind == TOKEN_INPLACE));
    OpList ops = {0};
    size_t mentions = 0;
    for (const Token *token = cursor->first; token < cursor->end && ops.count == 0; token++)
        if (token_is(token, name) && token[1].kind != TOKEN_DOT && ++mentions <= MOST_MENTIONS)
            add_ops_of_argument(cursor, token, &ops);
    return ops;
}
