/* Any input to the language server. Run it from the top of the tree.
 *
 * An input that starts with `Content` is the stream itself. Any other is a document, about which
 * every question is asked at each few places, since mutations seldom keep a header true. */
#include "gen/tools/lsp/server.h"
#include "gen/tools/lsp/transport.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { PLACES = 12 };

static void ask(FILE *stream, const char *method, json_t *params)
{
    json_object_set_new(params, "textDocument", json_pack("{ss}", "uri", "untitled:1"));
    write_message(stream, json_pack("{sissso}", "id", 1, "method", method, "params", params));
}

static void write_session(Arena *arena, FILE *stream, const char *text)
{
    write_message(stream, json_pack("{siss}", "id", 0, "method", "initialize"));
    write_message(stream,
                  json_pack("{sss{s{ssso}}}", "method", "textDocument/didOpen", "params",
                            "textDocument", "uri", "untitled:1", "text", json_text(arena, text)));
    const size_t length = strlen(text), step = length / PLACES + 1;
    int line = 0, column = 0;
    for (size_t i = 0; i <= length; i++) {
        static const char *const METHODS[] = {"textDocument/completion", "textDocument/hover",
                                              "textDocument/definition"};
        for (size_t k = 0; k < 3 && (length - i) % step == 0; k++)
            ask(stream, METHODS[k],
                json_pack("{s{sisi}}", "position", "line", line, "character", column));
        line += text[i] == '\n';
        column = text[i] == '\n' ? 0 : column + 1;
    }
    ask(stream, "textDocument/formatting", json_object());
}

/* All that the server writes must be framed JSON. */
static void check_output(Arena *arena, char *text, size_t size)
{
    FILE *stream = fmemopen(text, size, "r");
    json_t *message;
    for (const char *fault; read_message(arena, stream, &message, &fault); json_decref(message))
        if (!json_object_get(message, "jsonrpc"))
            abort();
    fclose(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {.exhausted = abort};
    char *input, *output;
    size_t input_size, output_size;
    FILE *session = open_memstream(&input, &input_size);
    const char *text = arena_text(&arena, (const char *)data, size), *folder = "tests/fuzz/table";
    if (strncmp(text, "Content", strlen("Content")) == 0)
        fwrite(data, 1, size, session);
    else
        write_session(&arena, session, text);
    fclose(session);

    FILE *from = fmemopen(input, input_size, "r"), *to = open_memstream(&output, &output_size);
    serve_editor(from, to, &(PathList){&folder, 1}, abort);
    fclose(from);
    fclose(to);
    if (output_size > 0)
        check_output(&arena, output, output_size);
    free(input);
    free(output);
    arena_release(&arena);
    return 0;
}
