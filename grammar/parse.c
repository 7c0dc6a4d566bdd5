/* Feeds tokens to the automaton. After an error it looks for more in the later statements of the
 * same item, and then goes on with the next item. */
#include "grammar/automaton.h"
#include "grammar/vocabulary.h"

typedef struct {
    Parser parser;
    Automaton *automaton;
    File *file;
    size_t errors_before;
} Reader;

static bool has_reported_enough(const Reader *r)
{
    return r->parser.diagnostics->errors > r->errors_before + MAX_REPORTS;
}

static bool is_between_items(const Reader *r)
{
    return !r->parser.too_deep && automaton_move(r->automaton, TOKEN_END) != NO_MOVE;
}

static void restart(Reader *r)
{
    automaton_restart(r->automaton, &r->parser);
    r->parser.failed = r->parser.too_deep = false;
}

/* Returns false at the first token that does not fit, which is then the current one. */
static bool feed(Reader *r, const Token *from, const Token *end, int brackets)
{
    Parser *p = &r->parser;
    for (p->token = from; p->token < end; p->token++) {
        const int kind = token_kind_in_context(p->token);
        if (kind < 0 || automaton_move(r->automaton, kind) == NO_MOVE)
            return false;
        brackets += token_nesting(kind);
        if (brackets > MAX_NESTING) {
            report_too_deep(p, p->token->span);
            p->too_deep = true;
        } else {
            automaton_feed(r->automaton, kind, p->token->span);
        }
        if (p->too_deep)
            return false;
    }
    return true;
}

static void report(Reader *r, const Token *first)
{
    const Parser *p = &r->parser;
    if (p->too_deep)
        return;
    if (p->token->kind < 0)
        report_malformed(p->diagnostics, *p->token);
    else if (!report_common_mistake(p, r->automaton, first))
        report_unexpected(p, r->automaton);
}

/* ---- Within an item ---- */

static bool starts_statement(const Token *token)
{
    if (!token_starts_line(token) || token[-1].kind == TOKEN_COMMA ||
        token[-1].kind == TOKEN_LPAREN)
        return false;
    const int kind = token_kind_in_context(token);
    return (kind >= TOKEN_EXTERN && kind <= TOKEN_EXPECT) ||
           (kind == TOKEN_NAME && token[1].kind == TOKEN_ASSIGN);
}

/* Puts the automaton inside `depth` blocks, as after `rule r { when c {`. */
static void enter_blocks(Reader *r, const Token *at, int depth)
{
    restart(r);
    r->parser.token = at;
    for (int i = 0; i < depth; i++) {
        automaton_feed(r->automaton, i == 0 ? TOKEN_RULE : TOKEN_WHEN, at->span);
        automaton_feed(r->automaton, TOKEN_NAME, at->span);
        automaton_feed(r->automaton, TOKEN_LBRACE, at->span);
    }
}

/* Braces that do not add up are not reported, since the first error may be the reason. */
static void report_later_statements(Reader *r, const Token *first, const Token *end)
{
    const size_t items = r->parser.items.count;
    const Token *stuck = r->parser.token;
    int depth = 0;
    for (const Token *token = first; token < end && !has_reported_enough(r); token++) {
        if (token >= stuck && depth > 0 && depth <= MAX_NESTING && starts_statement(token)) {
            enter_blocks(r, token, depth);
            if (feed(r, token, end, depth) || is_between_items(r))
                break;
            report(r, first);
            stuck = r->parser.token > token ? r->parser.token : token + 1;
        }
        depth += (token->kind == TOKEN_LBRACE) - (token->kind == TOKEN_RBRACE);
    }
    r->parser.items.count = items;
}

/* ---- Between items ---- */

static const Token *start_of_current_item(const Parser *p, const Token *from)
{
    const uint32_t done = p->items.count ? p->items.at[p->items.count - 1]->span.end : 0;
    while (from < p->token && from->span.start < done)
        from++;
    return from;
}

/* An item's keyword may have been taken for a name, a token or two before the error. */
static const Token *start_of_next_item(const Token *first, const Token *stuck)
{
    const Token *next = stuck > first + 2 ? stuck - 2 : first + (first->kind != TOKEN_END);
    while (next->kind != TOKEN_END && !token_starts_item(next))
        next++;
    return next;
}

/* Other items may name a rule or a pattern, which they can still find. */
static void keep_name(Reader *r, const Token *first, const Token *end)
{
    Parser *p = &r->parser;
    if (first->kind == TOKEN_TEST)
        return;
    if ((first->kind != TOKEN_RULE && first->kind != TOKEN_PATTERN) || first + 1 == end ||
        !token_is_word(first[1].kind)) {
        r->file->incomplete = true;
        return;
    }
    p->token = end;
    const ItemKind kind = first->kind == TOKEN_RULE ? ITEM_RULE : ITEM_PATTERN;
    add_item(p, broken_item(named_item(p, kind, first->span, first[1].span)));
}

/* Returns where to go on. */
static const Token *recover(Reader *r, const Token *from)
{
    Parser *p = &r->parser;
    const Token *stuck = p->token;
    const bool between = is_between_items(r);
    const Token *first = between ? stuck : start_of_current_item(p, from);
    const Token *next = start_of_next_item(first, stuck);
    report(r, first);
    if (between) /* so that the item before is added */
        automaton_feed(r->automaton, TOKEN_END, stuck->span);
    if (first->kind == TOKEN_RULE || first->kind == TOKEN_PATTERN || first->kind == TOKEN_TEST)
        report_later_statements(r, first, next);
    keep_name(r, first, next);
    return next;
}

const File *parse_with_recovery(Diagnostics *diagnostics, const Source *source)
{
    Reader r = {.errors_before = diagnostics->errors, .file = NEW(diagnostics->arena, File)};
    Parser *p = &r.parser;
    *p = (Parser){diagnostics->arena, diagnostics, .tokens = tokenize(diagnostics, source)};
    r.automaton = automaton_new(p);
    bool finished = false;
    for (const Token *from = p->tokens.at; from && !finished && !has_reported_enough(&r);) {
        restart(&r);
        finished = feed(&r, from, p->tokens.at + p->tokens.count, 0);
        if (!finished)
            from = recover(&r, from);
    }
    for (size_t i = 0; i < p->items.count; i++)
        r.file->incomplete |= p->items.at[i]->broken && p->items.at[i]->kind >= ITEM_DIALECT;
    r.file->incomplete |= !finished;
    r.file->source = source;
    r.file->items = p->items;
    r.file->broken = diagnostics->errors > r.errors_before;
    return r.file;
}

const File *parse_file(Diagnostics *diagnostics, const Source *source)
{
    const File *file = parse_with_recovery(diagnostics, source);
    return file->broken ? NULL : file;
}
