#include "tests/support/rules.h"

#include "tests/support/test.h"

const Generated *generate_rules(Diagnostics *diagnostics, const char *text, GenerateOptions options)
{
    const char *folder = "rules";
    const char *whole = TEXT("use ggml %s", text);
    const Source *source = source_from_text(test_arena(), "test.solder", whole, strlen(whole));
    const Library *library = load_source(diagnostics, source, &(PathList){&folder, 1});
    return library ? generate(diagnostics, library, &options) : NULL;
}

const Generated *generated_from(const char *text, GenerateOptions options)
{
    Diagnostics *diagnostics = new_diagnostics();
    const Generated *generated = generate_rules(diagnostics, text, options);
    ck_assert_msg(generated, "%.1500s", printed(diagnostics));
    return generated;
}
