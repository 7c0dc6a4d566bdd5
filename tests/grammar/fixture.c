#include "tests/grammar/fixture.h"

const Source *source_of(const char *text)
{
    return source_from_text(test_arena(), "t.solder", text, strlen(text));
}

const File *parsed(const char *text)
{
    Diagnostics *diagnostics = new_diagnostics();
    const File *file = parse_file(diagnostics, source_of(text));
    ck_assert_msg(file && diagnostics->errors == 0, "%s", printed(diagnostics));
    return file;
}

const char *syntax_error_in(const Source *source)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(parse_file(diagnostics, source));
    ck_assert_uint_eq(diagnostics->errors, 1);
    return printed(diagnostics);
}
