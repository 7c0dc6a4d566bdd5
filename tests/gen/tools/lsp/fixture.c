#include "tests/gen/tools/lsp/fixture.h"

#include <stdlib.h>
#include <string.h>

const char *uri_of(const char *name)
{
    return TEXT("file://%s", scratch_path(name));
}

const char *framed(const char *body)
{
    return TEXT("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
}

static const char *message(const char *method, bool is_request, json_t *params)
{
    json_t *all = json_pack("{ssssso}", "jsonrpc", "2.0", "method", TEXT("textDocument/%s", method),
                            "params", params);
    if (is_request)
        json_object_set_new(all, "id", json_integer(7));
    char *body = json_dumps(all, 0);
    const char *result = framed(body);
    free(body);
    json_decref(all);
    return result;
}

const char *opened(const char *name, const char *text)
{
    return message("didOpen", false,
                   json_pack("{s{ssss}}", "textDocument", "uri", uri_of(name), "text", text));
}

const char *changed(const char *name, const char *text)
{
    return message("didChange", false,
                   json_pack("{s{sssi}s[{ss}]}", "textDocument", "uri", uri_of(name), "version", 2,
                             "contentChanges", "text", text));
}

const char *saved(const char *name)
{
    return message("didSave", false, json_pack("{s{ss}}", "textDocument", "uri", uri_of(name)));
}

const char *closed(const char *name)
{
    return message("didClose", false, json_pack("{s{ss}}", "textDocument", "uri", uri_of(name)));
}

const char *asked(const char *method, const char *name, int line, int character)
{
    return message(method, true,
                   json_pack("{s{ss}s{sisi}}", "textDocument", "uri", uri_of(name), "position",
                             "line", line, "character", character));
}

const char *answers_to(const char *messages)
{
    const Setup setup = {.input = TEXT("%s%s%s%s", framed("{\"id\":1,\"method\":\"initialize\"}"),
                                       messages, framed("{\"id\":2,\"method\":\"shutdown\"}"),
                                       framed("{\"method\":\"exit\"}"))};
    const char *output = output_of(SOLDER_WITH(setup, "lsp"));
    LIST(const char *) bodies = {0};
    while (*output) {
        char *end;
        const size_t length = strtoul(output + strlen("Content-Length: "), &end, 10);
        ck_assert(strncmp(end, "\r\n\r\n", 4) == 0);
        APPEND(test_arena(), &bodies, arena_text(test_arena(), end + 4, length));
        output = end + 4 + length;
    }
    ck_assert_uint_ge(bodies.count, 2);
    assert_contains(bodies.at[0], "\"capabilities\"");
    assert_contains(bodies.at[bodies.count - 1], "\"id\":2,\"result\":null");
    const char *lines = "";
    for (size_t i = 1; i + 1 < bodies.count; i++)
        lines = TEXT("%s%s%s", lines, i > 1 ? "\n" : "", bodies.at[i]);
    return lines;
}

const char *last_line(const char *lines)
{
    const char *newline = strrchr(lines, '\n');
    return newline ? newline + 1 : lines;
}

const char *answer_at(const char *method, const char *marked)
{
    const char *mark = strstr(marked, CURSOR);
    const char *before = TEXT("%.*s", (int)(mark - marked), marked);
    return last_line(
        answers_to(TEXT("%s%s", opened("a.solder", TEXT("%s%s", before, mark + strlen(CURSOR))),
                        asked(method, "a.solder", (int)occurrences(before, "\n"),
                              (int)strlen(last_line(before))))));
}

const char *range(int line, int from, int to)
{
    return TEXT("\"range\":{\"start\":{\"line\":%d,\"character\":%d},"
                "\"end\":{\"line\":%d,\"character\":%d}}",
                line, from, line, to);
}
