#include "grammar/vocabulary.h"

#include <string.h>

/* clang-format off */
static const char *const SPELLINGS[TOKEN_KINDS] = {
    [TOKEN_USE] = "use",             [TOKEN_RULE] = "rule",           [TOKEN_PATTERN] = "pattern",
    [TOKEN_TEST] = "test",           [TOKEN_DIALECT] = "dialect",     [TOKEN_TYPE] = "type",
    [TOKEN_ENUM] = "enum",           [TOKEN_OP] = "op",               [TOKEN_EXTERN] = "extern",
    [TOKEN_OPTIONAL] = "optional",   [TOKEN_WHERE] = "where",         [TOKEN_SCRATCH] = "scratch",
    [TOKEN_EMIT] = "emit",           [TOKEN_GENERATE] = "generate",   [TOKEN_WHEN] = "when",
    [TOKEN_OUTPUT] = "output",       [TOKEN_PLACE] = "place",         [TOKEN_GRAPH] = "graph",
    [TOKEN_EXPECT] = "expect",       [TOKEN_PRIORITY] = "priority",   [TOKEN_ATTR] = "attr",
    [TOKEN_ELSE] = "else",           [TOKEN_IN] = "in",               [TOKEN_OUT] = "out",
    [TOKEN_AS] = "as",               [TOKEN_OR] = "or",               [TOKEN_FIRES] = "fires",
    [TOKEN_REFUSED] = "refused",     [TOKEN_ABSENT] = "absent",       [TOKEN_CONTEXT] = "context",
    [TOKEN_INPLACE] = "inplace",     [TOKEN_BROADCAST] = "broadcast", [TOKEN_INPUT] = "input",
    [TOKEN_WEIGHT] = "weight",       [TOKEN_STATE] = "state",         [TOKEN_SLICE] = "slice",
    [TOKEN_SLICES] = "slices",       [TOKEN_EXTEND] = "extend",       [TOKEN_RELEASE] = "release",
    [TOKEN_ASSIGN] = "=",            [TOKEN_COMMA] = ",",             [TOKEN_ARROW] = "->",
    [TOKEN_BAR] = "|",               [TOKEN_LPAREN] = "(",            [TOKEN_RPAREN] = ")",
    [TOKEN_LBRACE] = "{",            [TOKEN_RBRACE] = "}",            [TOKEN_LBRACKET] = "[",
    [TOKEN_RBRACKET] = "]",          [TOKEN_QUESTION] = "?",          [TOKEN_COLON] = ":",
    [TOKEN_LOGICAL_OR] = "||",       [TOKEN_LOGICAL_AND] = "&&",      [TOKEN_EQ] = "==",
    [TOKEN_NE] = "!=",               [TOKEN_LT] = "<",                [TOKEN_LE] = "<=",
    [TOKEN_GT] = ">",                [TOKEN_GE] = ">=",               [TOKEN_PLUS] = "+",
    [TOKEN_MINUS] = "-",             [TOKEN_STAR] = "*",              [TOKEN_SLASH] = "/",
    [TOKEN_PERCENT] = "%",           [TOKEN_NOT] = "!",               [TOKEN_DOT] = ".",
    [TOKEN_AMPERSAND] = "&",         [TOKEN_CARET] = "^",             [TOKEN_SHIFT_LEFT] = "<<",
    [TOKEN_SHIFT_RIGHT] = ">>",
};
/* clang-format on */

int token_kind_of(const char *text, size_t length)
{
    for (int kind = 0; kind < TOKEN_KINDS; kind++) {
        const char *word = SPELLINGS[kind];
        if (word && word[0] == text[0] && strncmp(word, text, length) == 0 && !word[length])
            return kind;
    }
    return TOKEN_NAME;
}

const char *token_spelling(int kind)
{
    return SPELLINGS[kind];
}

bool token_is_keyword(int kind)
{
    return kind >= FIRST_KEYWORD && kind <= LAST_KEYWORD;
}

bool token_is_word(int kind)
{
    return kind == TOKEN_NAME || token_is_keyword(kind);
}

bool token_is(const Token *token, const char *text)
{
    const Span span = token->span;
    return span.end - span.start == strlen(text) &&
           memcmp(span.source->text + span.start, text, strlen(text)) == 0;
}

bool token_starts_line(const Token *token)
{
    const char *text = token->span.source->text;
    uint32_t at = token->span.start;
    while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t'))
        at--;
    return at == 0 || text[at - 1] == '\n';
}

bool token_starts_item(const Token *token)
{
    if (token->kind < TOKEN_USE || token->kind > TOKEN_EXTERN || !token_starts_line(token))
        return false;
    if (token->kind == TOKEN_EXTERN) /* and not a test's `extern f = true` */
        return token_is_word(token[1].kind) && token[2].kind == TOKEN_LPAREN;
    return token_is_word(token[1].kind) || token[1].kind == TOKEN_STRING;
}

int token_nesting(int kind)
{
    return (kind == TOKEN_LPAREN || kind == TOKEN_LBRACKET || kind == TOKEN_LBRACE) -
           (kind == TOKEN_RPAREN || kind == TOKEN_RBRACKET || kind == TOKEN_RBRACE);
}

const Token *token_open_bracket(const Token *first, const Token *token)
{
    int depth = 0;
    while (token > first && depth <= 0)
        depth += token_nesting((--token)->kind);
    return depth > 0 ? token : NULL;
}

static bool is_defined_here(const Token *word)
{
    return word[1].kind == TOKEN_ASSIGN || word[1].kind == TOKEN_COLON;
}

/* No keyword is ever followed by one of these. */
static bool is_used_as_name(const Token *word)
{
    const int next = word[1].kind;
    return is_defined_here(word) || next == TOKEN_COMMA || next == TOKEN_RPAREN ||
           next == TOKEN_BAR || (next == TOKEN_QUESTION && word->kind != TOKEN_OUT);
}

/* Whether `extend` or `release` lacks the rest of its syntax, and so can only be a name. */
static bool is_idle_keyword(const Token *word)
{
    if (word->kind == TOKEN_EXTEND)
        return word[1].kind != TOKEN_OP && word[1].kind != TOKEN_ENUM;
    return word->kind == TOKEN_RELEASE && word[1].kind != TOKEN_STRING;
}

/* Whether a word carries a pattern on, as in `weight f32`, or the next statement has begun. */
static bool continues_pattern(const Token *token)
{
    if (!token_is_word(token->kind))
        return false;
    const bool stands_alone =
        token->kind == TOKEN_NAME || token->kind >= TOKEN_CONTEXT || is_idle_keyword(token);
    return !is_defined_here(token) && (stands_alone || is_used_as_name(token));
}

int token_kind_in_context(const Token *token)
{
    switch (token->kind) {
    case TOKEN_SLICE:
    case TOKEN_SLICES:
        return token[1].kind == TOKEN_LPAREN ? token->kind : TOKEN_NAME;
    case TOKEN_BROADCAST:
        return token[1].kind == TOKEN_LBRACKET || continues_pattern(&token[1]) ? token->kind
                                                                               : TOKEN_NAME;
    case TOKEN_CONTEXT:
    case TOKEN_INPLACE:
    case TOKEN_INPUT:
    case TOKEN_WEIGHT:
    case TOKEN_STATE:
        return continues_pattern(&token[1]) ? token->kind : TOKEN_NAME;
    default:
        return token_is_keyword(token->kind) && is_used_as_name(token) ? TOKEN_NAME : token->kind;
    }
}
