#include "tests/gen/cli/fixture.h"

#include <glob.h>

Paths matching(const char *pattern)
{
    glob_t found;
    ck_assert_msg(glob(pattern, 0, NULL, &found) == 0, "nothing matches %s", pattern);
    Paths paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        APPEND(test_arena(), &paths, TEXT("%s", found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

const char *replaced(const char *text, const char *old, const char *new)
{
    assert_contains(text, old);
    const char *at = strstr(text, old);
    return TEXT("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}
