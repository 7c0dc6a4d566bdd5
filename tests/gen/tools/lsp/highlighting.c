#include "grammar/vocabulary.h"
#include "tests/gen/tools/lsp/fixture.h"

#include <string.h>

#define EDITORS BUILD_DIR "/share/solder/editors/"

static bool lists(const char *patterns, const char *word)
{
    for (const char *at = patterns; (at = strstr(at, word)); at++)
        if (strchr("|(:", at[-1]) && strchr("|)\\", at[strlen(word)]))
            return true;
    return false;
}

TEST(both_highlighters_know_every_keyword)
{
    const char *vim = file_text(EDITORS "vim/syntax/solder.vim");
    const char *textmate = file_text(EDITORS "vscode/solder.tmLanguage.json");
    for (int kind = FIRST_KEYWORD; kind <= LAST_KEYWORD; kind++)
        ck_assert_msg(lists(vim, token_spelling(kind)) && lists(textmate, token_spelling(kind)),
                      "add '%s' in gen/tools/lsp/editors", token_spelling(kind));
    ck_assert(!lists(vim, "gene") && !lists(textmate, "gene"));
}
END_TEST

TEST(the_extension_is_json)
{
    const char *const files[] = {"package", "solder.tmLanguage", "language-configuration"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_t *file = json_load_file(TEXT(EDITORS "vscode/%s.json", files[i]), 0, NULL);
        ck_assert_msg(json_is_object(file), "%s", files[i]);
        json_decref(file);
    }
}
END_TEST
