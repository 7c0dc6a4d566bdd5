#include "gen/tools/lsp/server.h"

#include "gen/tools/lsp/completion.h"
#include "gen/tools/lsp/lookup.h"
#include "gen/tools/lsp/places.h"
#include "gen/tools/lsp/transport.h"
#include "grammar/format.h"

#include <solder/base.h>
#include <string.h>

typedef enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    NOT_INITIALIZED = -32002,
    REQUEST_FAILED = -32803
} ErrorCode;

enum { SYNC_WHOLE_TEXT = 1, LOG_ERROR = 1 };

typedef struct {
    FILE *output;
    const PathList *folders;
    Arena lasting;
    DocumentList open;
    bool initialized, shut_down, exited;
} Server;

/* One message. A handler sets `result` or calls fail(). */
typedef struct {
    Server *server;
    Arena *arena;
    const json_t *params;
    json_t *result;
    ErrorCode code;
    const char *fault;
} Call;

static void fail(Call *call, ErrorCode code, const char *fault)
{
    call->code = code;
    call->fault = fault;
}

static void notify(const Server *server, const char *method, json_t *params)
{
    write_message(server->output,
                  json_pack("{ssssso}", "jsonrpc", "2.0", "method", method, "params", params));
}

/* ---- The session ---- */

static void initialize(Call *call)
{
    call->server->initialized = true;
    json_t *sync =
        json_pack("{sbsisb}", "openClose", true, "change", SYNC_WHOLE_TEXT, "save", true);
    json_t *capabilities = json_pack(
        "{sos{s[s]}sbsbsb}", "textDocumentSync", sync, "completionProvider", "triggerCharacters",
        ".", "hoverProvider", true, "definitionProvider", true, "documentFormattingProvider", true);
    call->result = json_pack("{sos{ssss}}", "capabilities", capabilities, "serverInfo", "name",
                             "solder", "version", SOLDER_VERSION);
}

static void shut_down(Call *call)
{
    call->server->shut_down = true;
}

/* ---- Documents ---- */

static json_t *document_field(const Call *call, const char *name)
{
    return json_object_get(json_object_get(call->params, "textDocument"), name);
}

static Document *find_document(const Call *call)
{
    const DocumentList *open = &call->server->open;
    for (size_t i = 0; i < open->count; i++)
        if (json_equal(open->at[i]->uri, document_field(call, "uri")))
            return open->at[i];
    return NULL;
}

static Document *require_document(Call *call)
{
    Document *document = find_document(call);
    if (!document)
        fail(call, INVALID_PARAMS, "textDocument.uri does not name an open document");
    return document;
}

static void publish(const Call *call, const Document *document, json_t *diagnostics)
{
    notify(call->server, "textDocument/publishDiagnostics",
           json_pack("{sOsO*so}", "uri", document->uri, "version", document->version, "diagnostics",
                     diagnostics));
}

static void analyze(const Call *call, Document *document)
{
    analyze_document(document, &call->server->open, call->server->folders);
    publish(call, document, list_diagnostics(call->arena, document));
}

static void analyze_users(const Call *call, const Document *used)
{
    const DocumentList *open = &call->server->open;
    for (size_t i = 0; i < open->count; i++)
        if (open->at[i] != used && document_uses(open->at[i], used->source->path))
            analyze(call, open->at[i]);
}

static void set_text(const Call *call, Document *document, json_t *text, bool edited)
{
    json_t *version = document_field(call, "version");
    json_decref(document->text);
    json_decref(document->version);
    document->text = json_incref(text);
    document->version = json_is_integer(version) ? json_incref(version) : NULL;
    document->edited = edited;
    document->stale = false;
    analyze(call, document);
    analyze_users(call, document);
}

static void did_open(Call *call)
{
    Server *server = call->server;
    json_t *uri = document_field(call, "uri"), *text = document_field(call, "text");
    if (!json_is_string(uri) || !json_is_string(text)) {
        fail(call, INVALID_PARAMS, "textDocument needs the strings uri and text");
        return;
    }
    Document *document = find_document(call);
    if (!document) {
        document = NEW(&server->lasting, Document);
        *document = (Document){json_incref(uri), .arena.exhausted = call->arena->exhausted};
        APPEND(&server->lasting, &server->open, document);
    }
    set_text(call, document, text, false);
}

static void did_change(Call *call)
{
    Document *document = require_document(call);
    const json_t *changes = json_object_get(call->params, "contentChanges");
    const json_t *last = json_array_get(changes, json_array_size(changes) - 1);
    json_t *text = json_object_get(last, "text");
    if (!document)
        return;
    document->stale = true;
    if (json_is_string(text) && !json_is_object(json_object_get(last, "range")))
        set_text(call, document, text, true);
    else
        fail(call, INVALID_PARAMS, "contentChanges must end in the whole text");
}

static void did_save(Call *call)
{
    Document *document = require_document(call);
    if (!document)
        return;
    document->edited = false;
    analyze(call, document);
}

static void release_document(Document *document)
{
    json_decref(document->uri);
    json_decref(document->text);
    json_decref(document->version);
    arena_release(&document->arena);
}

static void did_close(Call *call)
{
    Document *document = require_document(call);
    if (!document)
        return;
    DocumentList *open = &call->server->open;
    size_t index = 0;
    while (open->at[index] != document)
        index++;
    open->at[index] = open->at[--open->count];
    publish(call, document, json_array());
    analyze_users(call, document);
    release_document(document);
}

/* ---- Questions ---- */

/* False after failing, and also where there is nothing to ask about. */
static bool find_cursor(Call *call, Cursor *cursor)
{
    const Document *document = require_document(call);
    uint32_t offset = 0;
    if (document &&
        !offset_of(document->source, json_object_get(call->params, "position"), &offset))
        fail(call, INVALID_PARAMS, "position needs a line and a character, counted from 0");
    return !call->fault && place_cursor(call->arena, document, offset, cursor);
}

static void complete(Call *call)
{
    Cursor cursor;
    if (find_cursor(call, &cursor))
        call->result = list_completions(&cursor);
}

static void hover(Call *call)
{
    Cursor cursor;
    const Meaning meaning = find_cursor(call, &cursor) ? look_up_word(&cursor) : (Meaning){0};
    if (meaning.text)
        call->result =
            json_pack("{s{ssso}so}", "contents", "kind", "plaintext", "value",
                      json_text(call->arena, meaning.text), "range", range_of(cursor.at->span));
}

static void find_definition(Call *call)
{
    Cursor cursor;
    const Meaning meaning = find_cursor(call, &cursor) ? look_up_word(&cursor) : (Meaning){0};
    if (meaning.definition.source)
        call->result = location_of(call->arena, cursor.document, meaning.definition);
}

/* A file with a syntax error is left alone. An old text must never replace the editor's. */
static void format(Call *call)
{
    const Document *document = require_document(call);
    if (document && document->stale)
        fail(call, REQUEST_FAILED, "an edit could not be read; change the file and try again");
    if (!document || document->stale)
        return;
    const Source *source = document->source;
    const char *formatted = format_source(&(Diagnostics){.arena = call->arena}, source);
    call->result = json_array();
    if (formatted && strcmp(formatted, source->text) != 0)
        json_array_append_new(call->result,
                              json_pack("{soso}", "range",
                                        range_of((Span){source, 0, (uint32_t)source->length}),
                                        "newText", json_text(call->arena, formatted)));
}

/* ---- Dispatch ---- */

static const struct {
    const char *method;
    void (*handle)(Call *call);
} HANDLERS[] = {
    {"initialize", initialize},
    {"shutdown", shut_down},
    {"textDocument/didOpen", did_open},
    {"textDocument/didChange", did_change},
    {"textDocument/didSave", did_save},
    {"textDocument/didClose", did_close},
    {"textDocument/completion", complete},
    {"textDocument/hover", hover},
    {"textDocument/definition", find_definition},
    {"textDocument/formatting", format},
};

static void dispatch(Call *call, const char *method, bool is_request)
{
    Server *server = call->server;
    server->exited = strcmp(method, "exit") == 0;
    for (size_t i = 0; i < sizeof HANDLERS / sizeof *HANDLERS; i++) {
        if (strcmp(HANDLERS[i].method, method) != 0)
            continue;
        if (server->shut_down)
            fail(call, INVALID_REQUEST, "the server has been shut down");
        else if (!server->initialized && HANDLERS[i].handle != initialize)
            fail(call, NOT_INITIALIZED, "'initialize' must come first");
        else
            HANDLERS[i].handle(call);
        return;
    }
    if (is_request)
        fail(call, METHOD_NOT_FOUND, arena_format(call->arena, "there is no method '%s'", method));
}

static void respond(const Call *call, json_t *id)
{
    json_t *outcome = call->fault ? json_pack("{siso}", "code", (int)call->code, "message",
                                              json_text(call->arena, call->fault))
                                  : json_incref(call->result);
    write_message(call->server->output, json_pack("{sssO?so?}", "jsonrpc", "2.0", "id", id,
                                                  call->fault ? "error" : "result", outcome));
}

static void handle_message(Call *call, json_t *message)
{
    json_t *id = json_object_get(message, "id");
    const char *method = json_string_value(json_object_get(message, "method"));
    const bool has_valid_id = json_is_string(id) || json_is_number(id);
    if (!method || (id && !has_valid_id)) {
        fail(call, INVALID_REQUEST, "a message is an object with a method, and perhaps an id");
        respond(call, has_valid_id ? id : NULL);
        return;
    }
    call->params = json_object_get(message, "params");
    dispatch(call, method, id != NULL);
    if (id)
        respond(call, id);
    else if (call->fault) /* a notification cannot be answered */
        notify(call->server, "window/logMessage",
               json_pack("{siso}", "type", LOG_ERROR, "message",
                         json_text(call->arena,
                                   arena_format(call->arena, "%s: %s", method, call->fault))));
    json_decref(call->result);
}

static void refuse_unreadable(const Call *call)
{
    for (size_t i = 0; i < call->server->open.count; i++)
        call->server->open.at[i]->stale = true;
    respond(call, NULL);
}

bool serve_editor(FILE *input, FILE *output, const PathList *folders, void (*exhausted)(void))
{
    Server server = {output, folders, .lasting.exhausted = exhausted};
    for (bool more = true; more && !server.exited && !ferror(output);) {
        Arena arena = {.exhausted = exhausted};
        Call call = {&server, &arena, .code = PARSE_ERROR};
        json_t *message;
        more = read_message(&arena, input, &message, &call.fault);
        if (message)
            handle_message(&call, message);
        else if (more)
            refuse_unreadable(&call);
        json_decref(message);
        arena_release(&arena);
    }
    for (size_t i = 0; i < server.open.count; i++)
        release_document(server.open.at[i]);
    arena_release(&server.lasting);
    return server.shut_down;
}
