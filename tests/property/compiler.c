#include "tests/property/compiler.h"

#include "gen/tools/compile/module.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <stdlib.h>

static const Generated *generate_from(Diagnostics *diagnostics, const char *text)
{
    const Source *source =
        source_from_text(diagnostics->arena, "tests/property/random.solder", text, strlen(text));
    const Library *library = load_source(diagnostics, source, &(PathList){0});
    ck_assert_msg(library, "%.2000s", printed(diagnostics));
    return generate(diagnostics, library, &(GenerateOptions){0});
}

bool compiler_accepts(const char *text)
{
    Arena arena = {.exhausted = abort};
    Diagnostics diagnostics = {.arena = &arena};
    const bool accepted = generate_from(&diagnostics, text);
    for (size_t i = 0; i < diagnostics.all.count; i++)
        ck_assert_msg(!strstr(diagnostics.all.at[i].message, "internal error"), "%.2000s",
                      printed(&diagnostics));
    arena_release(&arena);
    return accepted;
}

const solder_rules *compile_rules(const char *text, void **module)
{
    Arena arena = {.exhausted = abort};
    Diagnostics diagnostics = {.arena = &arena};
    const Generated *generated = generate_from(&diagnostics, text);
    ck_assert_msg(generated, "%.2000s", printed(&diagnostics));

    CompileJob job = {.product = PRODUCT_MODULE};
    RuleModule loaded;
    setenv("SOLDER_CACHE", scratch_path("cache"), true);
    append_words(&arena, &job.flags, "-O0 -Iruntime/include");
    job_add_rules(&arena, &job, generated);
    ck_assert_msg(rule_module_load(&diagnostics, &job, generated, &loaded), "%.2000s",
                  printed(&diagnostics));
    arena_release(&arena);
    *module = loaded.handle;
    return loaded.rules;
}
