#include "runtime/testing/report.h"

#include "runtime/testing/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { AS_PLAIN, AS_TAP, AS_XML } Quoting;

/* The bytes of the character at `c`; 0 if it is a control, malformed, or one that XML forbids. */
static size_t character_length(const unsigned char *c)
{
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    if (*c < 0xc0)
        return *c >= ' ' && *c <= '~';
    const size_t length = *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
    uint32_t code = *c & (0xffU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((c[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (c[i] & 0x3fU);
    }
    const bool excluded = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return code >= least[length] && code <= 0x10ffff && !excluded ? length : 0;
}

static void print_quoted(FILE *out, const char *text, const char *end, Quoting quoting)
{
    while (text < end) {
        const size_t length = character_length((const unsigned char *)text);
        if (quoting == AS_XML && strchr("<>&\"\n", *text))
            fprintf(out, "&#%d;", *text);
        else if (quoting == AS_TAP && strchr("#\\", *text))
            fprintf(out, "\\%c", *text);
        else if (length == 0)
            fputc('?', out);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
}

static void print_text(FILE *out, const char *text, Quoting quoting)
{
    print_quoted(out, text, text + strlen(text), quoting);
}

void solder_print_lines(FILE *out, const char *margin, const char *text)
{
    while (*text) {
        const char *end = text + strcspn(text, "\n");
        fputs(margin, out);
        print_quoted(out, text, end, AS_PLAIN);
        fputc('\n', out);
        text = end + (*end == '\n');
    }
}

static void print_name(FILE *out, const Result *result, Quoting quoting)
{
    print_text(out, result->example->name, quoting);
    if (result->derived) {
        fputs(" / ", out);
        print_text(out, result->derived, quoting);
    }
}

size_t solder_count_failures(const solder_session *session)
{
    size_t failures = 0;
    for (uint32_t i = 0; i < session->results.count; i++)
        failures += session->results.at[i].failure != NULL;
    return failures;
}

void solder_print_results(const solder_session *session, FILE *out, bool all)
{
    for (uint32_t i = 0; i < session->results.count; i++) {
        const Result *result = &session->results.at[i];
        if (!result->failure && !all)
            continue;
        fputs(result->failure ? "FAIL " : "ok   ", out);
        print_name(out, result, AS_PLAIN);
        fputc('\n', out);
        if (result->failure)
            solder_print_lines(out, "", result->failure);
    }
}

void solder_print_totals(const solder_session *session, FILE *out, const char *margin)
{
    const size_t failures = solder_count_failures(session);
    size_t derived = 0;
    for (uint32_t i = 0; i < session->results.count; i++)
        derived += session->results.at[i].derived != NULL;
    fprintf(out, "%s%zu passed, %zu failed (%zu written, %zu derived)\n", margin,
            session->results.count - failures, failures, session->results.count - derived, derived);
}

void solder_print_tap(const solder_session *session, FILE *out)
{
    fprintf(out, "TAP version 13\n1..%u\n", session->results.count);
    for (uint32_t i = 0; i < session->results.count; i++) {
        const Result *result = &session->results.at[i];
        fprintf(out, "%s %u - ", result->failure ? "not ok" : "ok", i + 1);
        print_name(out, result, AS_TAP);
        fputc('\n', out);
        if (result->failure)
            solder_print_lines(out, "# ", result->failure);
    }
}

static void print_junit_case(FILE *out, const Result *result)
{
    fputs("    <testcase name=\"", out);
    print_name(out, result, AS_XML);
    fputs("\" classname=\"", out);
    print_text(out, result->example->file, AS_XML);
    fputs("\" file=\"", out);
    print_text(out, result->example->file, AS_XML);
    fprintf(out, "\" line=\"%d\"", result->example->line);
    if (result->failure) {
        fputs(">\n      <failure message=\"", out);
        print_text(out, result->failure, AS_XML);
        fputs("\"/>\n    </testcase>\n", out);
    } else
        fputs("/>\n", out);
}

/* Closes the file. */
static bool print_junit(const solder_session *session, FILE *out)
{
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"solder\" tests=\"%u\" failures=\"%zu\" errors=\"0\">\n",
            session->results.count, solder_count_failures(session));
    for (uint32_t i = 0; i < session->results.count; i++)
        print_junit_case(out, &session->results.at[i]);
    fputs("  </testsuite>\n</testsuites>\n", out);
    const bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

bool solder_write_junit(const solder_session *session, const char *path)
{
    /* A link, a pipe or a device must be written through, not replaced. */
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        FILE *out = fopen(path, "w");
        return out && print_junit(session, out);
    }
    Text partial = {0};
    solder_say(&partial, "%s.%ld.part", path, (long)getpid());
    FILE *out = fopen(partial.at, "wx");
    if (!out)
        return false;
    if (print_junit(session, out) && rename(partial.at, path) == 0)
        return true;
    const int cause = errno;
    remove(partial.at);
    errno = cause;
    return false;
}
