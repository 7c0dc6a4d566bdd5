#include "grammar/lexer.h"

#include "grammar/text.h"
#include "grammar/vocabulary.h"

#include <string.h>

enum { SKIPPED = -6, BAD_NUMBER, OPEN_STRING, OTHER_COMMENT, STRAY, LONG_NAME };
enum { LONGEST_NAME = 255 };

/* Moves past one token. Words and symbols are told apart by the table in vocabulary.c. */
static int scan(const char **cursor, const char *limit)
{
    const unsigned char *YYCURSOR = (const unsigned char *)*cursor, *YYMARKER;
    const unsigned char *YYLIMIT = (const unsigned char *)limit;
    size_t length;
    int kind;
    /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:yyfill:enable = 0;
        re2c:eof = 0;

        digits   = [0-9]+;
        exponent = [eE] [+-]? digits;
        integer  = "0" | [1-9][0-9]* | '0x' [0-9a-fA-F]+;
        float    = (digits "." [0-9]* | "." digits) exponent? | digits exponent;
        quoted   = [^"\\\n] | "\\" [^\n];
        word     = [a-zA-Z_][a-zA-Z0-9_]*;
        symbol   = "->" | "||" | "&&" | "<<" | ">>" | [=!<>] "=" | [(){}[\],:.?|&^=!<>+*/%-];

        [ \t\n\f\v]+ | "//" [^\n]*         { kind = SKIPPED; goto done; }
        word | symbol                      { kind = TOKEN_NAME; goto done; }
        integer                            { kind = TOKEN_INT; goto done; }
        float                              { kind = TOKEN_FLOAT; goto done; }
        (digits | float) [a-zA-Z0-9_.]*    { kind = BAD_NUMBER; goto done; }
        ["] quoted* ["]                    { kind = TOKEN_STRING; goto done; }
        ["] quoted*                        { kind = OPEN_STRING; goto done; }
        ("/" "*" | "#") [^\n]*             { kind = OTHER_COMMENT; goto done; }
        [\x80-\xff]+                       { kind = STRAY; goto done; }
        *                                  { kind = STRAY; goto done; }
        $                                  { kind = TOKEN_END; goto done; }
    */
done:
    length = (size_t)((const char *)YYCURSOR - *cursor);
    if (kind == TOKEN_NAME)
        kind = length > LONGEST_NAME ? LONG_NAME : token_kind_of(*cursor, length);
    *cursor = (const char *)YYCURSOR;
    return kind;
}

static bool is_utf16(const Source *source)
{
    const char *text = source->text;
    if (source->length < 4)
        return strcmp(text, "\xff\xfe") == 0 || strcmp(text, "\xfe\xff") == 0;
    return memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0 ||
           (text[0] && !text[1] && text[2] && !text[3]) ||
           (!text[0] && text[1] && !text[2] && text[3]);
}

static bool check_encoding(Diagnostics *diagnostics, const Source *source)
{
    if (is_utf16(source)) {
        report_error(diagnostics, (Span){source, 0, 0}, "this file is UTF-16; save it as UTF-8");
        return false;
    }
    for (uint32_t i = 0; i < source->length;) {
        const Character character = text_decode(source->text + i);
        const Span span = {source, i, i + 1};
        if (!character.valid)
            report_error(diagnostics, span, "byte 0x%02x is not valid UTF-8; save the file as UTF-8",
                         character.code);
        else if (character.code == 0)
            report_error(diagnostics, span, "a rule file is text, and cannot hold a NUL byte");
        if (!character.valid || character.code == 0)
            return false;
        i += character.length;
    }
    return true;
}

static void report_stray(Diagnostics *diagnostics, Span span)
{
    const Character character = text_decode(span.source->text + span.start);
    if (character.code > ' ' && character.code <= '~')
        report_error(diagnostics, span, "unexpected character '%c'", (char)character.code);
    else
        report_error(diagnostics, span, "unexpected character U+%04X", character.code);

    if (character.code == ';')
        report_note(diagnostics, NOWHERE, "statements have no terminator");
    else if (character.code == '\'')
        report_note(diagnostics, NOWHERE, "a string stands in double quotes");
    else if (character.code > 0x7f)
        report_note(diagnostics, NOWHERE, "only comments and strings may hold more than ASCII");
}

void report_malformed(Diagnostics *diagnostics, Token token)
{
    const Span span = token.span;
    if (token.kind == BAD_NUMBER) {
        report_error(diagnostics, span, "malformed number");
        report_note(diagnostics, NOWHERE, "numbers look like 42, 0x2a, 0.5 and 1e-6, with no "
                                          "suffix and no leading zero");
    } else if (token.kind == OPEN_STRING) {
        report_error(diagnostics, span, "this string has no closing quote on its line");
    } else if (token.kind == OTHER_COMMENT) {
        report_error(diagnostics, span, "a comment starts with '//'");
    } else if (token.kind == STRAY) {
        report_stray(diagnostics, span);
    } else {
        report_error(diagnostics, span, "this name is longer than the limit of %d characters",
                     LONGEST_NAME);
    }
}

TokenList tokenize(Diagnostics *diagnostics, const Source *source)
{
    TokenList tokens = {0};
    if (!check_encoding(diagnostics, source))
        return tokens;

    for (const char *cursor = source->text;;) {
        const uint32_t start = (uint32_t)(cursor - source->text);
        const int kind = scan(&cursor, source->text + source->length);
        const Token token = {kind, {source, start, (uint32_t)(cursor - source->text)}};
        if (kind != SKIPPED)
            APPEND(diagnostics->arena, &tokens, token);
        if (kind == TOKEN_END)
            return tokens;
    }
}
