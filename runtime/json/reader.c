#include "runtime/json/reader.h"

#include <inttypes.h>
#include <string.h>

bool solder_json_fail(Reader *reader, solder_status status, const char *format, ...)
{
    char cause[384];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    reader->status = status;
    if (!reader->noun)
        solder_fail(reader->error, status, "%s", cause);
    else if (reader->name && reader->name[0])
        solder_fail(reader->error, status, "%s %zu (%.64s): %s", reader->noun, reader->index,
                    reader->name, cause);
    else
        solder_fail(reader->error, status, "%s %zu: %s", reader->noun, reader->index, cause);
    return false;
}

bool solder_json_fail_memory(Reader *reader)
{
    reader->status = solder_fail_memory(reader->error);
    return false;
}

bool solder_json_expect(Reader *reader, const json_t *value, const char *key, json_type kind)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object",   [JSON_ARRAY] = "a list",       [JSON_STRING] = "a string",
        [JSON_INTEGER] = "an integer", [JSON_REAL] = "a real number", [JSON_TRUE] = "a boolean",
        [JSON_FALSE] = "a boolean",    [JSON_NULL] = "null",
    };
    if (!value)
        return solder_json_fail(reader, SOLDER_INVALID, "\"%s\" is missing", key);
    return json_typeof(value) == kind ||
           solder_json_fail(reader, SOLDER_INVALID, "\"%s\" has %s where %s belongs", key,
                            kinds[json_typeof(value)], kinds[kind]);
}

bool solder_json_integer(Reader *reader, const json_t *value, const char *key, int64_t least,
                         int64_t most, int64_t *result)
{
    *result = json_integer_value(value);
    if (!solder_json_expect(reader, value, key, JSON_INTEGER))
        return false;
    if (*result < 0 && least == 0)
        return solder_json_fail(reader, SOLDER_INVALID, "\"%s\" has %" PRId64 ", which is negative",
                                key, *result);
    return (*result >= least && *result <= most) ||
           solder_json_fail(reader, SOLDER_INVALID,
                            "\"%s\" has %" PRId64 ", which is outside %" PRId64 " to %" PRId64, key,
                            *result, least, most);
}

bool solder_json_index(Reader *reader, const json_t *value, const char *key, int32_t least,
                       int32_t *result)
{
    int64_t wide;
    const bool fits = solder_json_integer(reader, value, key, least, INT32_MAX, &wide);
    *result = fits ? (int32_t)wide : 0;
    return fits;
}

bool solder_json_list(Reader *reader, const json_t *value, const char *key, size_t least,
                      size_t most)
{
    if (!solder_json_expect(reader, value, key, JSON_ARRAY))
        return false;
    const size_t count = json_array_size(value);
    if (count >= least && count <= most)
        return true;
    if (least == most)
        return solder_json_fail(reader, SOLDER_INVALID, "\"%s\" has %zu entries, not %zu", key,
                                count, least);
    return solder_json_fail(reader, SOLDER_INVALID, "\"%s\" has %zu entries, not %zu to %zu", key,
                            count, least, most);
}

bool solder_json_word(Reader *reader, const json_t *value, const char *key, const char **result)
{
    *result = json_string_value(value);
    if (!solder_json_expect(reader, value, key, JSON_STRING))
        return false;
    return strlen(*result) == json_string_length(value) ||
           solder_json_fail(reader, SOLDER_INVALID, "\"%s\" holds a NUL character", key);
}

bool solder_json_sizes(Reader *reader, const json_t *object, const char *key, size_t count,
                       int64_t *result)
{
    const json_t *list = json_object_get(object, key);
    if (!solder_json_list(reader, list, key, count, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!solder_json_integer(reader, json_array_get(list, i), key, 0, SOLDER_MAX_BYTES,
                                 &result[i]))
            return false;
    return true;
}

const json_t *solder_json_optional(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool solder_json_flag(Reader *reader, const json_t *object, const char *key, bool *result)
{
    const json_t *value = solder_json_optional(object, key);
    *result = json_is_true(value);
    return !value || *result || solder_json_expect(reader, value, key, JSON_FALSE);
}

bool solder_json_text(Reader *reader, const json_t *object, const char *key, const char **result)
{
    const json_t *value = solder_json_optional(object, key);
    *result = json_is_string(value) ? json_string_value(value) : "";
    return !value || solder_json_expect(reader, value, key, JSON_STRING);
}

bool solder_json_type(Reader *reader, const json_t *object, const solder_dialect *dialect,
                      solder_type *result)
{
    const char *name;
    if (!solder_json_word(reader, json_object_get(object, "type"), "type", &name))
        return false;
    *result = solder_dialect_find_type(dialect, name);
    return *result != SOLDER_TYPE_UNKNOWN ||
           solder_json_fail(reader, SOLDER_INVALID, "unknown type \"%.64s\": the %s table lacks it",
                            name, solder_dialect_name(dialect));
}
