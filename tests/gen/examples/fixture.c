#include "tests/gen/examples/fixture.h"

#include "tests/support/test.h"

#include <stdlib.h>

Arena arena = {.exhausted = abort};
Diagnostics diagnostics = {.arena = &arena};

const OpTable *ggml_table(void)
{
    static const OpTable *table;
    if (!table) {
        const char *cause = NULL;
        const File *file =
            parse_file(&diagnostics, source_read(&arena, "rules/ggml.solder", &cause));
        table = file ? check_table(&diagnostics, &file->items) : NULL;
        diagnostics_print(&diagnostics, stderr, false);
        ck_assert_ptr_nonnull(table);
    }
    return table;
}

const Example *example_of(const char *body)
{
    const char *text = arena_format(
        &arena, "rule r { } extern fits(tensor) -> bool test \"t\" { %s\nexpect r fires }", body);
    Library library = {.table = ggml_table()};
    const File *file =
        parse_file(&diagnostics, source_from_text(&arena, "tests/cases/t", text, strlen(text)));
    ck_assert_msg(file, "%s%s", messages_of(&diagnostics), body);
    APPEND(&arena, &library.units, (Unit){.file = file, .visible = file->items});
    const ExampleList *examples = check_examples(&diagnostics, &library);
    return examples ? examples->at : NULL;
}
