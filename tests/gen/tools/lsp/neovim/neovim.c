#include "tests/support/command.h"

#include <limits.h>
#include <stdlib.h>

/* session.lua asserts each step, and prints the first that fails. */
TEST(neovim_highlights_a_file_and_edits_it_with_the_server)
{
    char build[PATH_MAX];
    ck_assert_ptr_nonnull(realpath(BUILD_DIR, build));
    setenv("PATH", TEXT("%s:%s", build, getenv("PATH")), 1);
    const char *const folders[] = {"CONFIG", "CACHE", "DATA", "STATE"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        setenv(TEXT("XDG_%s_HOME", folders[i]), scratch_path("home"), 1);
    const char *set_up =
        TEXT("lua vim.opt.runtimepath:append('%s/share/solder/editors/vim')", BUILD_DIR);
    const Outcome outcome = SOLDER_WITH(
        (Setup){.program = "/usr/bin/env"}, "nvim", "--headless", "-n", "-i", "NONE", "--cmd",
        set_up, scratch_path("né.solder"), "-c", "luafile tests/gen/tools/lsp/neovim/session.lua");
    ck_assert_msg(outcome.status == 0, "%.1500s", outcome.err);
    ck_assert_str_eq(outcome.out, "done");
}
END_TEST
