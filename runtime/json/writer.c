#include "runtime/json/writer.h"

#include "runtime/base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* The length of the UTF-8 sequence that starts with a byte past ASCII, or 0 if it is malformed. */
static size_t sequence_length(const unsigned char *bytes)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0xc0 || bytes[0] > 0xf7)
        return 0;
    const size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t point = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3fU);
    }
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least[length] || point > 0x10ffff || surrogate ? 0 : length;
}

void solder_json_put_string(FILE *file, const char *text)
{
    putc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const size_t length = *at < 0x80 ? 1 : sequence_length(at);
        if (length == 0)
            fputs("\\ufffd", file);
        else if (*at < ' ')
            fprintf(file, "\\u%04x", *at);
        else if (*at == '"' || *at == '\\')
            fprintf(file, "\\%c", *at);
        else
            fwrite(at, 1, length, file);
        at += length > 0 ? length : 1;
    }
    putc('"', file);
}

void solder_json_put_sizes(FILE *file, const char *key, const int64_t *sizes, size_t count)
{
    fprintf(file, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%s%" PRId64, solder_json_comma(i), sizes[i]);
    putc(']', file);
}

solder_status solder_json_finish(FILE *file, solder_error *error)
{
    fputs("}\n", file);
    if (fflush(file) != 0 || ferror(file))
        return solder_fail(error, SOLDER_FAILED, "cannot write: %s", strerror(errno));
    return SOLDER_OK;
}
