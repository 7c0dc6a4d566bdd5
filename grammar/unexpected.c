/* Words a syntax error: what was found, and everything that could have stood there. */
#include "grammar/automaton.h"
#include "grammar/vocabulary.h"

#include <string.h>

/* Tokens that go by one phrase when all of them would do. */
typedef struct {
    const char *phrase;
    int kinds[24];
} Family;

static const Family FAMILIES[] = {
    {"an operator",
     {TOKEN_QUESTION, TOKEN_LOGICAL_OR, TOKEN_LOGICAL_AND, TOKEN_EQ,          TOKEN_NE,
      TOKEN_LT,       TOKEN_LE,         TOKEN_GT,          TOKEN_GE,          TOKEN_PLUS,
      TOKEN_MINUS,    TOKEN_STAR,       TOKEN_SLASH,       TOKEN_PERCENT,     TOKEN_BAR,
      TOKEN_CARET,    TOKEN_AMPERSAND,  TOKEN_SHIFT_LEFT,  TOKEN_SHIFT_RIGHT, TOKEN_DOT,
      TOKEN_LBRACKET}},
    {"an expression",
     {TOKEN_NAME, TOKEN_INT, TOKEN_FLOAT, TOKEN_STRING, TOKEN_LPAREN, TOKEN_LBRACKET, TOKEN_MINUS,
      TOKEN_NOT}},
    {"an op or an operand",
     {TOKEN_NAME, TOKEN_CONTEXT, TOKEN_INPLACE, TOKEN_BROADCAST, TOKEN_INPUT, TOKEN_WEIGHT,
      TOKEN_STATE, TOKEN_SLICE, TOKEN_SLICES}},
    {"a statement",
     {TOKEN_NAME, TOKEN_EXTERN, TOKEN_OPTIONAL, TOKEN_WHERE, TOKEN_SCRATCH, TOKEN_EMIT,
      TOKEN_GENERATE, TOKEN_WHEN, TOKEN_OUTPUT, TOKEN_PLACE, TOKEN_GRAPH, TOKEN_RELEASE,
      TOKEN_EXPECT}},
    {"an op table's entry", {TOKEN_DIALECT, TOKEN_TYPE, TOKEN_ENUM, TOKEN_OP, TOKEN_EXTEND}},
};

typedef LIST(const char *) Phrases;

static const char *phrase_of(Arena *arena, int kind)
{
    switch (kind) {
    case TOKEN_END:
        return "the end of the file";
    case TOKEN_NAME:
        return "a name";
    case TOKEN_INT:
        return "a whole number";
    case TOKEN_STRING:
        return "a string";
    default:
        return arena_format(arena, "'%s'", token_spelling(kind));
    }
}

/* A keyword that would only be taken as a name is not worth listing. */
static bool is_expected(const Automaton *automaton, int kind)
{
    const int move = automaton_move(automaton, kind);
    return move != NO_MOVE &&
           !(token_is_keyword(kind) && move == automaton_move(automaton, TOKEN_NAME));
}

static bool take_family(bool expected[TOKEN_KINDS], const Family *family)
{
    for (const int *kind = family->kinds; *kind; kind++)
        if (!expected[*kind])
            return false;
    for (const int *kind = family->kinds; *kind; kind++)
        expected[*kind] = false;
    return true;
}

static const char *list_expected(Arena *arena, const Automaton *automaton)
{
    bool expected[TOKEN_KINDS] = {0}; /* the end of the file goes without saying */
    for (int kind = TOKEN_END + 1; kind < TOKEN_KINDS; kind++)
        expected[kind] = is_expected(automaton, kind);

    Phrases families = {0}, phrases = {0};
    for (size_t i = 0; i < sizeof FAMILIES / sizeof *FAMILIES; i++)
        if (take_family(expected, &FAMILIES[i]))
            APPEND(arena, &families, FAMILIES[i].phrase);
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        if (expected[kind])
            APPEND(arena, &phrases, phrase_of(arena, kind));
    for (size_t i = 0; i < families.count; i++)
        APPEND(arena, &phrases, families.at[i]);

    const char *list = "";
    for (size_t i = 0; i < phrases.count; i++) {
        const char *joint = i == 0 ? "" : i + 1 < phrases.count ? ", " : " or ";
        list = arena_format(arena, "%s%s%s", list, joint, phrases.at[i]);
    }
    return list;
}

static void suggest_keyword(const Parser *p, const Automaton *automaton)
{
    if (p->token->kind != TOKEN_NAME)
        return;
    Spelling spelling = {.word = span_text(p->arena, p->token->span)};
    for (int kind = FIRST_KEYWORD; kind <= LAST_KEYWORD; kind++)
        if (is_expected(automaton, kind))
            spelling_consider(&spelling, token_spelling(kind));
    report_spelling(p->diagnostics, &spelling);
}

/* Points at a bracket on an earlier line that the token found may have been meant to follow. */
static void note_open_bracket(const Parser *p)
{
    const Token *open = token_open_bracket(p->tokens.at, p->token);
    if (!open)
        return;

    const bool is_earlier = span_position(open->span).line < span_position(p->token->span).line;
    if (p->token->kind == TOKEN_END || (is_earlier && open->kind != TOKEN_LBRACE))
        report_note(p->diagnostics, open->span, "this '%s' is still open",
                    token_spelling(open->kind));
}

void report_unexpected(const Parser *p, const Automaton *automaton)
{
    Span span = p->token->span;
    const char *found = phrase_of(p->arena, TOKEN_END);
    if (p->token->kind == TOKEN_END)
        span.start = span.end = p->token[-1].span.end;
    else if (p->token->kind == TOKEN_STRING)
        found = phrase_of(p->arena, TOKEN_STRING);
    else
        found = arena_format(p->arena, "'%.60s'", span_text(p->arena, span));

    report_error(p->diagnostics, span, "expected %s, but found %s",
                 list_expected(p->arena, automaton), found);
    suggest_keyword(p, automaton);
    if (p->token->kind == TOKEN_ASSIGN && automaton_move(automaton, TOKEN_EQ) != NO_MOVE)
        report_note(p->diagnostics, NOWHERE, "to compare, write '=='");
    if ((p->token->kind == TOKEN_INT || p->token->kind == TOKEN_FLOAT) &&
        p->token[-1].kind == TOKEN_COMMA && is_expected(automaton, TOKEN_CONTEXT))
        report_note(p->diagnostics, NOWHERE,
                    "an attribute is given by its name, as in 'scale(x, factor = 0.5)'");
    note_open_bracket(p);
}
