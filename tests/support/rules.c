#include "tests/support/rules.h"

#include "tests/support/test.h"

const Generated *generate_text(Diagnostics *diagnostics, const char *text, GenerateOptions options)
{
    const char *folder = "rules";
    const Source *source = source_from_text(test_arena(), "test.solder", text, strlen(text));
    const Library *library = load_source(diagnostics, source, &(PathList){&folder, 1});
    return library ? generate(diagnostics, library, &options) : NULL;
}

const Generated *generate_rules(Diagnostics *diagnostics, const char *text, GenerateOptions options)
{
    return generate_text(diagnostics, TEXT("use ggml %s", text), options);
}

const Generated *generated_from(const char *text, GenerateOptions options)
{
    Diagnostics *diagnostics = new_diagnostics();
    const Generated *generated = generate_rules(diagnostics, text, options);
    ck_assert_msg(generated, "%.1500s", printed(diagnostics));
    return generated;
}
