#include "gen/tools/gen/declarations.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const char *at;
    DeclarationList found;
    int depth;        /* of brackets of any kind */
    char previous;    /* the last punctuation, or 0 after a word */
    bool enumeration; /* the declaration under way has `enum` in it */
    bool initializer; /* it is past its `=` */
    bool function;    /* it has declared one, which is the last found */
} Scanner;

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static const char *skip_blanks(const char *text)
{
    for (;;) {
        const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        if (!end && !isspace((unsigned char)*text))
            return text;
        text = end ? end + 2 : text + 1;
    }
}

/* To just past `end`, which a backslash escapes. */
static const char *skip_past(const char *text, char end)
{
    while (*text && *text != end)
        text += text[0] == '\\' && text[1] ? 2 : 1;
    return *text ? text + 1 : text;
}

static void declare(Scanner *s, const char *name, DeclarationKind kind)
{
    APPEND(s->arena, &s->found, (Declaration){arena_text(s->arena, name, word_length(name)), kind});
}

static void scan_directive(Scanner *s)
{
    if (strncmp(s->at, "#define ", strlen("#define ")) == 0)
        declare(s, s->at + strlen("#define "), DECLARES_MACRO);
    s->at = skip_past(s->at, '\n');
}

/* Macros, such as VECTOR(), and the compiler's own words look like functions. The name of a
 * function, or of its type, has a small letter first or second. */
static bool can_name_function(const char *word)
{
    return islower((unsigned char)word[isupper((unsigned char)word[0]) ? 1 : 0]);
}

static void scan_word(Scanner *s)
{
    const char *word = s->at;
    const size_t length = word_length(word);
    s->at += length;
    const char next = *skip_blanks(s->at);
    if (s->depth == 1 && s->enumeration && (s->previous == '{' || s->previous == ',')) {
        declare(s, word, DECLARES_OTHER);
    } else if (s->depth == 0 && !s->initializer && !s->function) {
        s->enumeration |= length == strlen("enum") && strncmp(word, "enum", length) == 0;
        s->function = next == '(' && can_name_function(word);
        if (s->function || (next && strchr("=[;,", next)))
            declare(s, word, DECLARES_OTHER);
    }
    s->previous = 0;
}

static void scan_punctuation(Scanner *s)
{
    const char c = s->previous = *s->at++;
    if (c == '"' || c == '\'')
        s->at = skip_past(s->at, c);
    s->depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
    s->enumeration = s->enumeration && !s->function;
    if (s->depth > 0)
        return;
    s->initializer |= c == '=';
    if (c == ';' && s->function)
        s->found.at[s->found.count - 1].kind = DECLARES_PROTOTYPE;
    if (c == ';' || (c == '}' && s->function))
        s->enumeration = s->initializer = s->function = false;
}

DeclarationList find_declarations(Arena *arena, const char *text)
{
    static const char LINKAGE[] = "extern \"C\" {";
    Scanner s = {arena, .at = text};
    while (*(s.at = skip_blanks(s.at))) {
        if (*s.at == '#')
            scan_directive(&s);
        else if (strncmp(s.at, LINKAGE, strlen(LINKAGE)) == 0)
            s.at += strlen(LINKAGE);
        else if (*s.at == '}' && s.depth == 0)
            s.at++;
        else if (word_length(s.at) > 0)
            scan_word(&s);
        else
            scan_punctuation(&s);
    }
    return s.found;
}
