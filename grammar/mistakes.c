/* Common mistakes that the automaton meets a token or two late, since almost any word can start a
 * step or a scalar. Each function reports one, or returns false. */
#include "grammar/automaton.h"
#include "grammar/vocabulary.h"

#include <ctype.h>
#include <string.h>

static const char *text_of(const Parser *p, const Token *token)
{
    return span_text(p->arena, token->span);
}

static uint32_t indent_at(const Token *token)
{
    const char *text = token->span.source->text;
    uint32_t line = token->span.start;
    while (line > 0 && text[line - 1] != '\n')
        line--;
    return (uint32_t)strspn(text + line, " \t");
}

/* Counting would always blame the outermost brace, so this goes by the indentation. */
static const Token *unclosed_brace(const Token *first, const Token *end, const Token *outermost)
{
    const Token *open[MAX_NESTING];
    size_t depth = 0;
    for (const Token *token = first; token < end; token++) {
        if (token->kind == TOKEN_LBRACE && depth < MAX_NESTING)
            open[depth++] = token;
        if (token->kind != TOKEN_RBRACE || depth == 0)
            continue;
        depth--;
        if (token_starts_line(token) && indent_at(token) < indent_at(open[depth]))
            return open[depth];
    }
    return outermost;
}

static bool missing_brace(const Parser *p, const Token *first)
{
    for (const Token *next = p->token; next > first && next + 2 >= p->token; next--) {
        const Token *open = token_starts_item(next) ? token_open_bracket(first, next) : NULL;
        if (!open || open->kind != TOKEN_LBRACE)
            continue;
        report_error(p->diagnostics, next->span, "a '}' is missing before this '%s'",
                     text_of(p, next));
        report_note(p->diagnostics, unclosed_brace(first, next, open)->span,
                    "this '{' is still open");
        return true;
    }
    return false;
}

/* The next statement starts where the list on the line before could have ended. */
static bool missing_parenthesis(const Parser *p, const Automaton *automaton, const Token *first)
{
    const Token *next = p->token, *open = token_open_bracket(first, next);
    if (!open || open->kind != TOKEN_LPAREN || automaton_move(automaton, TOKEN_RPAREN) == NO_MOVE ||
        next->kind == TOKEN_END || !token_starts_line(next) || indent_at(next) > indent_at(open))
        return false;
    const Span end = {next->span.source, next[-1].span.end, next[-1].span.end};
    report_error(p->diagnostics, end, "a ')' is missing at the end of this line");
    report_note(p->diagnostics, open->span, "this '(' is still open");
    return true;
}

static bool is_in_condition(const Token *first, const Token *token)
{
    while (token > first && token->kind != TOKEN_WHERE && token->kind != TOKEN_WHEN &&
           token->kind != TOKEN_ASSIGN && token->kind != TOKEN_LBRACE)
        token--;
    return token->kind == TOKEN_WHERE || token->kind == TOKEN_WHEN;
}

static bool word_for_operator(const Parser *p, const Automaton *automaton, const Token *first)
{
    static const char *const SYMBOLS[][2] = {{"and", "&&"}, {"or", "||"}, {"not", "!"}};
    const bool in_expression = automaton_move(automaton, TOKEN_LOGICAL_AND) != NO_MOVE;
    for (const Token *word = p->token; word > first && word + 2 >= p->token; word--)
        for (size_t i = 0; i < sizeof SYMBOLS / sizeof *SYMBOLS; i++)
            if (token_is(word, SYMBOLS[i][0]) && (in_expression || is_in_condition(first, word))) {
                report_error(p->diagnostics, word->span, "in an expression, '%s' is written '%s'",
                             SYMBOLS[i][0], SYMBOLS[i][1]);
                return true;
            }
    return false;
}

/* The op table is not known yet, but types look like f16, bf16, q8_0 and iq4_nl. */
static bool looks_like_qualifier(const char *word)
{
    static const char *const WORDS[] = {"any",       "rows",   "strided",
                                        "broadcast", "reuses", "overlaps"};
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++)
        if (strcmp(word, WORDS[i]) == 0)
            return true;
    const char *bits = word + strspn(word, "bfiq");
    return bits > word && isdigit((unsigned char)bits[0]) && bits[1];
}

/* `word` was taken for the name of a scalar. */
static bool bare_argument(const Parser *p, const Token *first, const Token *word)
{
    const Token *open = token_open_bracket(first, word);
    if (!open || open->kind != TOKEN_LPAREN || open < first + 2 ||
        (open[-1].kind != TOKEN_GENERATE && open[-2].kind != TOKEN_EMIT))
        return false;
    const char *text = text_of(p, word);
    if (word > open + 1 && looks_like_qualifier(text)) {
        report_error(p->diagnostics, span_join(word[-1].span, word->span),
                     "the qualifier '%s' cannot follow a comma", text);
        report_note(p->diagnostics, NOWHERE,
                    "qualifiers stand side by side after a colon: in w: f16 broadcast");
    } else if (token_is_word(p->token->kind)) {
        report_error(p->diagnostics, word->span, "a binding starts with 'in' or 'out', not '%s'",
                     text);
    } else if (p->token->kind == TOKEN_DOT && token_is_word(p->token[1].kind)) {
        const char *field = text_of(p, p->token + 1);
        report_error(p->diagnostics, span_join(word->span, p->token[1].span),
                     "this scalar needs a name, as in %s = %s.%s", field, text, field);
    } else {
        report_error(p->diagnostics, word->span, "'%s' needs 'in' or 'out' before it", text);
        report_note(p->diagnostics, NOWHERE,
                    "a kernel reads 'in %s', stores 'out %s', or takes a scalar '%s = ...'", text,
                    text, text);
    }
    return true;
}

/* `word` was taken for the name of a step. */
static bool stray_word(const Parser *p, const Token *word)
{
    const char *text = text_of(p, word);
    Spelling spelling = {.word = text};
    for (int kind = TOKEN_EXTERN; kind <= TOKEN_EXPECT && strlen(text) > 2; kind++)
        spelling_consider(&spelling, token_spelling(kind));
    const bool starts = token_starts_line(word) || word[-1].kind == TOKEN_LBRACE;
    if (spelling.best) {
        report_error(p->diagnostics, word->span, "no statement starts with '%s'", text);
        report_spelling(p->diagnostics, &spelling);
    } else if (!starts) {
        report_error(p->diagnostics, word->span, "'%s' follows a complete statement", text);
        report_note(p->diagnostics, NOWHERE, "a comma or an operator may be missing before it");
    } else if (p->token->kind == TOKEN_LPAREN) {
        report_error(p->diagnostics, word->span, "this step needs a name, as in y = %s(...)", text);
    } else if (token_is_word(p->token->kind) && !token_starts_line(p->token)) {
        report_error(p->diagnostics, word->span, "no statement starts with '%s'", text);
        report_note(p->diagnostics, NOWHERE,
                    "a step is written 'y = op(x)', and a condition starts with 'where'");
    } else {
        return false;
    }
    return true;
}

bool report_common_mistake(const Parser *p, const Automaton *automaton, const Token *first)
{
    if (missing_brace(p, first) || word_for_operator(p, automaton, first))
        return true;
    const bool after_lone_name = p->token > first + 1 && token_is_word(p->token[-1].kind) &&
                                 automaton_move(automaton, TOKEN_ASSIGN) != NO_MOVE &&
                                 automaton_move(automaton, TOKEN_NAME) == NO_MOVE &&
                                 automaton_move(automaton, TOKEN_COMMA) == NO_MOVE;
    if (!after_lone_name)
        return missing_parenthesis(p, automaton, first);
    return automaton_move(automaton, TOKEN_COLON) == NO_MOVE ? bare_argument(p, first, p->token - 1)
                                                             : stray_word(p, p->token - 1);
}
