#include "gen/tools/gen/items.h"

#include "gen/text/writer.h"

#include <ctype.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Just past the first `mark`, or at the end. */
static const char *past(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found ? found + strlen(mark) : text + strlen(text);
}

/* Past a comment or a literal that starts here; else NULL. */
static const char *past_opaque(const char *at)
{
    if (starts_with(at, "/*"))
        return past(at + 2, "*/");
    if (*at != '"' && *at != '\'')
        return NULL;
    const char quote = *at++;
    while (*at && *at != quote)
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

const char *next_word(const char *text, size_t *length)
{
    while (*text) {
        for (*length = 0; isalnum((unsigned char)text[*length]) || text[*length] == '_';)
            ++*length;
        if (*length > 0)
            return text;
        const char *end = past_opaque(text);
        text = end ? end : text + 1;
    }
    return NULL;
}

static const char *resolve_conditions(Arena *arena, const char *text, const Names *defined)
{
    static const char CONDITION[] = "#ifndef SOLDER_WITHOUT_";
    Writer kept = {.arena = arena};
    for (const char *at; (at = strstr(text, CONDITION));) {
        const char *macro = at + strlen("#ifndef "), *body = past(at, "\n");
        const char *rest = past(body, "#endif\n");
        write_raw(&kept, arena_text(arena, text, (size_t)(at - text)));
        if (!names_contain(defined, arena_text(arena, macro, strcspn(macro, "\n"))))
            write_raw(&kept, arena_text(arena, body, (size_t)(rest - body) - strlen("#endif\n")));
        text = rest;
    }
    write_raw(&kept, text);
    return writer_text(&kept);
}

static const char *end_of_directive(const char *at)
{
    if (starts_with(at, "#if"))
        return past(at, "#endif\n");
    do
        at = past(at, "\n");
    while (*at && at[-2] == '\\');
    return at;
}

/* It ends with the line of its semicolon, or of a brace that closes a function. */
static const char *end_of_declaration(const char *at)
{
    bool ended = false;
    for (int depth = 0; *at && !(ended && *at == '\n');) {
        const char *end = past_opaque(at);
        if (!end) {
            depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
            ended |= depth == 0 && (*at == ';' || (*at == '}' && at[1] == '\n'));
        }
        at = end ? end : at + 1;
    }
    return at + (*at != '\0');
}

/* Past what belongs to no item, if that starts here; else NULL. */
static const char *past_wrapping(const char *at)
{
    const char *next = past(at, "\n");
    if (starts_with(at, "#ifdef __cplusplus"))
        return past(at, "#endif\n");
    if (starts_with(at, "#ifndef ") && starts_with(next - strlen("_H\n"), "_H\n"))
        return past(next, "\n");
    return *at == '\n' || starts_with(at, "#endif") ? next : NULL;
}

static void name_item(Arena *arena, SourceItem *item)
{
    size_t length;
    item->names = find_declarations(arena, item->text);
    const char *tag = starts_with(item->text, "struct ")
                          ? next_word(item->text + strlen("struct "), &length)
                          : NULL;
    if (tag && starts_with(tag + length, " {"))
        APPEND(arena, &item->names, (Declaration){arena_text(arena, tag, length), DECLARES_OTHER});
    const bool is_prototype =
        item->names.count == 1 && item->names.at[0].kind == DECLARES_PROTOTYPE;
    item->kind = starts_with(item->text, "#include ") ? SOURCE_INCLUDE
                 : is_prototype                       ? SOURCE_PROTOTYPE
                 : strstr(item->text, ")\n{\n")       ? SOURCE_FUNCTION
                                                      : SOURCE_OTHER;
}

SourceItemList split_source(Arena *arena, const char *text, const Names *defined)
{
    SourceItemList items = {0};
    SourceItem item = {.comment = "", .follows_gap = true};
    for (const char *at = resolve_conditions(arena, text, defined), *end; *at; at = end) {
        if ((end = past_wrapping(at))) {
            item = (SourceItem){.comment = "", .follows_gap = true};
        } else if (starts_with(at, "/*")) {
            end = past(past(at, "*/"), "\n");
            item.comment = arena_text(arena, at, (size_t)(end - at));
        } else {
            end = *at == '#' ? end_of_directive(at) : end_of_declaration(at);
            item.text = arena_text(arena, at, (size_t)(end - at));
            name_item(arena, &item);
            APPEND(arena, &items, item);
            item = (SourceItem){.comment = ""};
        }
    }
    return items;
}
