#include "gen/tools/gen/declarations.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

TEST(only_names_at_file_scope_are_found)
{
    static const char TEXT_OF_FILE[] =
        "#define LIMIT(x) \\\n    int hidden;\n"
        "extern \"C\" {\n"
        "/* int commented; */ enum { FIRST = OTHER + 1, SECOND };\n"
        "typedef struct { int member; enum { INNER } kind; } Type;\n"
        "typedef bool Callback(int argument);\ntypedef VECTOR(int) List;\n"
        "static const char *const names[] = {\"a; int b;\", elsewhere};\n"
        "PRINTF(1, 2) static enum status work(int parameter) { int local = '}'; return local; }\n"
        "void *exported(void (*callback)(void))\n    PRINTF(1, 2);\n"
        "}\n";
    const DeclarationList found = find_declarations(test_arena(), TEXT_OF_FILE);
    const char *names = "";
    for (size_t i = 0; i < found.count; i++)
        names = TEXT("%s%s%s ", names, found.at[i].name,
                     found.at[i].kind == DECLARES_PROTOTYPE ? "()"
                     : found.at[i].kind == DECLARES_MACRO   ? "#"
                                                            : "");
    ck_assert_str_eq(names, "LIMIT# FIRST SECOND Type Callback() List names work exported() ");
}
END_TEST
