#include "runtime/json/document.h"

#include <errno.h>
#include <inttypes.h>
#include <solder/json.h>
#include <string.h>

enum { CHUNK = 1 << 16 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* ---- Finding where values end. Whether they are well formed is for jansson to say. ---- */

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

static const char *skip_preamble(const char *at, const char *end)
{
    const size_t length = sizeof byte_order_mark - 1;
    const bool marked = (size_t)(end - at) >= length && memcmp(at, byte_order_mark, length) == 0;
    return skip_space(marked ? at + length : at, end);
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++)
        if (*at == '\\' && at + 1 < end)
            at++;
    return at < end ? at + 1 : end;
}

static const char *skip_value(const char *at, const char *end)
{
    size_t depth = 0;
    while (at < end) {
        const char c = *at;
        const bool closes = c == ']' || c == '}';
        if (depth == 0 && (closes || c == ',' || is_space(c)))
            break;
        at = c == '"' ? skip_string(at, end) : at + 1;
        depth = depth + (c == '[' || c == '{') - closes;
        if (depth == 0 && (closes || c == '"'))
            break;
    }
    return at;
}

/* Steps over `c` and the space around it, if it comes next. */
static bool take(const Document *document, const char **at, char c)
{
    *at = skip_space(*at, document->end);
    if (*at == document->end || **at != c)
        return false;
    *at = skip_space(*at + 1, document->end);
    return true;
}

/* ---- Parsing ---- */

static bool fail_at(Document *document, const char *at, const char *cause)
{
    size_t line = 1;
    for (const char *c = document->text; c < at; c++)
        line += *c == '\n';
    return solder_json_fail(&document->reader, SOLDER_INVALID, "line %zu: %s", line, cause);
}

static bool fail_expecting(Document *document, const char *at, const char *expectation)
{
    return fail_at(document, at, at == document->end ? "the file ends too early" : expectation);
}

/* Parses the value at `*at` and steps over it. Returns NULL after reporting a fault. */
static json_t *parse_value(Document *document, const char **at)
{
    const char *start = *at;
    *at = skip_value(start, document->end);
    const size_t length = (size_t)(*at - start);
    if (length == 0) {
        fail_expecting(document, start, "expected a value");
        return NULL;
    }
    const size_t allowed = length < SOLDER_JSON_MAX_VALUE ? length : SOLDER_JSON_MAX_VALUE;
    json_error_t fault;
    json_t *value = json_loadb(start, allowed, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    if (value && allowed == length)
        return value;
    if (value || (allowed < length && (size_t)fault.position >= allowed))
        solder_json_fail(&document->reader, SOLDER_TOO_LARGE,
                         "a value is past the limit of %d bytes", SOLDER_JSON_MAX_VALUE);
    else if (!fault.text[0] || json_error_code(&fault) == json_error_out_of_memory)
        solder_json_fail_memory(&document->reader);
    else
        fail_at(document, start + fault.position, fault.text);
    json_decref(value);
    return NULL;
}

/* A stray quote or bracket derails the outline, perhaps much later. Parsing each element up to
 * there finds the place itself. */
static bool fail_in_list(Document *document, const LongList *list, const char *at)
{
    return solder_json_each(document, list, NULL, NULL) &&
           fail_expecting(document, at, "expected ',' or ']'");
}

static bool outline_list(Document *document, const char **at, LongList *list)
{
    list->start = *at;
    list->count = 0;
    take(document, at, '[');
    if (take(document, at, ']'))
        return true;
    do {
        if (++list->count > list->limit)
            return solder_json_fail(&document->reader, SOLDER_TOO_LARGE,
                                    "\"%s\" is past the limit of %zu entries", list->key,
                                    list->limit);
        *at = skip_value(*at, document->end);
    } while (take(document, at, ','));
    return take(document, at, ']') || fail_in_list(document, list, *at);
}

static bool read_member(Document *document, const char **at, const json_t *key, LongList *lists,
                        size_t list_count)
{
    const char *name = json_string_value(key);
    const size_t length = json_string_length(key);
    if (!take(document, at, ':'))
        return fail_expecting(document, *at, "expected ':'");
    for (size_t i = 0; i < list_count; i++)
        if (*at < document->end && **at == '[' && length == strlen(lists[i].key) &&
            strcmp(name, lists[i].key) == 0)
            return outline_list(document, at, &lists[i]);
    json_t *value = parse_value(document, at);
    return value && (json_object_setn_new(document->header, name, length, value) == 0 ||
                     solder_json_fail_memory(&document->reader));
}

static bool outline(Document *document, LongList *lists, size_t list_count)
{
    const char *at = skip_preamble(document->text, document->end);
    if (at == document->end)
        return solder_json_fail(&document->reader, SOLDER_INVALID, "the file is empty");
    if (!take(document, &at, '{'))
        return fail_at(document, at, "expected '{': this is not a JSON object in UTF-8");
    for (bool more = at == document->end || *at != '}'; more; more = take(document, &at, ',')) {
        if (at == document->end || *at != '"')
            return fail_expecting(document, at, "expected a key in double quotes");
        json_t *key = parse_value(document, &at);
        const bool read = key && read_member(document, &at, key, lists, list_count);
        json_decref(key);
        if (!read)
            return false;
    }
    if (!take(document, &at, '}'))
        return fail_expecting(document, at, "expected ',' or '}'");
    return at == document->end || fail_at(document, at, "text follows the closing '}'");
}

static bool check_format(Reader *reader, const json_t *header, const char *format)
{
    const char *found;
    int64_t version;
    if (!json_object_get(header, "format"))
        return solder_json_fail(reader, SOLDER_INVALID, "not a %s file: \"format\" is missing",
                                format);
    if (!solder_json_word(reader, json_object_get(header, "format"), "format", &found))
        return false;
    if (strcmp(found, format) != 0)
        return solder_json_fail(reader, SOLDER_INVALID, "not a %s file: its format is \"%.64s\"",
                                format, found);
    if (!solder_json_integer(reader, json_object_get(header, "version"), "version", 1, INT64_MAX,
                             &version))
        return false;
    return version <= FORMAT_VERSION ||
           solder_json_fail(reader, SOLDER_INVALID,
                            "%s version %" PRId64
                            " is newer than version %d, which Solder %s reads",
                            format, version, FORMAT_VERSION, SOLDER_VERSION);
}

/* A long list that is in the header is not a list. */
static bool check_list(Document *document, const LongList *list)
{
    const json_t *other = json_object_get(document->header, list->key);
    if (!other && (list->start || list->optional))
        return true;
    return solder_json_expect(&document->reader, other, list->key, JSON_ARRAY);
}

static solder_status fail_too_large(solder_error *error)
{
    return solder_fail(error, SOLDER_TOO_LARGE, "the file is past the limit of %d bytes",
                       SOLDER_JSON_MAX_FILE);
}

bool solder_json_open(Document *document, const char *text, size_t length, const char *format,
                      LongList *lists, size_t list_count)
{
    if (length > SOLDER_JSON_MAX_FILE) {
        document->reader.status = fail_too_large(document->reader.error);
        return false;
    }
    document->text = length > 0 ? text : "";
    document->end = document->text + length;
    document->header = json_object();
    if (!document->header)
        return solder_json_fail_memory(&document->reader);
    if (!outline(document, lists, list_count) ||
        !check_format(&document->reader, document->header, format))
        return false;
    for (size_t i = 0; i < list_count; i++)
        if (!check_list(document, &lists[i]))
            return false;
    return true;
}

solder_status solder_json_close(Document *document)
{
    json_decref(document->header);
    return document->reader.status;
}

bool solder_json_each(Document *document, const LongList *list,
                      bool (*read)(void *context, const json_t *element), void *context)
{
    Reader *reader = &document->reader;
    const char *at = list->start;
    reader->noun = list->noun;
    for (reader->index = 0; reader->index < list->count; reader->index++) {
        take(document, &at, reader->index == 0 ? '[' : ',');
        json_t *element = parse_value(document, &at);
        const bool fine = element && solder_json_expect(reader, element, list->key, JSON_OBJECT) &&
                          (!read || read(context, element));
        reader->name = NULL;
        json_decref(element);
        if (!fine)
            return false;
    }
    reader->noun = NULL;
    return true;
}

/* ---- Streams ---- */

/* What is left of a file; 0 for a pipe, which cannot tell. */
static size_t bytes_left(FILE *file)
{
    const long here = ftell(file);
    if (here < 0 || fseek(file, 0, SEEK_END) != 0)
        return 0;
    const long end = ftell(file);
    return fseek(file, here, SEEK_SET) == 0 && end > here ? (size_t)(end - here) : 0;
}

static bool starts_wrongly(const Text *text)
{
    const char *end = text->at + (text->count < CHUNK ? text->count : CHUNK);
    const char *first = skip_preamble(text->at, end);
    return first < end && *first != '{';
}

solder_status solder_json_load(FILE *file, Pool *pool, Text *text, solder_error *error)
{
    size_t wanted = CHUNK;
    for (;;) {
        if (text->count + wanted > SOLDER_JSON_MAX_FILE)
            return fail_too_large(error);
        if (!RESERVE(pool, text, wanted))
            return solder_fail_memory(error);
        const size_t got = fread(text->at + text->count, 1, wanted, file);
        text->count += (uint32_t)got;
        if (ferror(file))
            return solder_fail(error, SOLDER_FAILED, "cannot read: %s", strerror(errno));
        if (got < wanted || starts_wrongly(text))
            return SOLDER_OK;
        const size_t left = bytes_left(file);
        wanted = left > 0 ? left + 1 : CHUNK;
    }
}
