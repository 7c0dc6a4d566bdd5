#include "gen/tools/system/files.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat status_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status;
}

static bool write_one(const char *path, const char *text)
{
    return write_files(new_diagnostics(), &(TextFile){path, text}, 1);
}

TEST(only_a_file_that_would_change_is_replaced)
{
    const char *path = scratch_file("a", "text");
    const ino_t before = status_of(path).st_ino;
    ck_assert(write_one(path, "text"));
    ck_assert_uint_eq(status_of(path).st_ino, before);
    ck_assert(write_one(path, "tex"));
    ck_assert_uint_ne(status_of(path).st_ino, before);
    ck_assert_str_eq(file_text(path), "tex");
}
END_TEST

TEST(permissions_and_links_survive)
{
    const char *path = scratch_file("a", "old"), *link = scratch_path("link");
    ck_assert(chmod(path, 0640) == 0 && symlink(path, link) == 0);
    ck_assert(write_one(link, "new"));
    ck_assert(S_ISLNK(status_of(link).st_mode));
    ck_assert_uint_eq(status_of(path).st_mode & 0777, 0640);
    ck_assert_str_eq(file_text(path), "new");

    umask(022);
    ck_assert(write_one(scratch_path("fresh"), "new"));
    ck_assert_uint_eq(status_of(scratch_path("fresh")).st_mode & 0777, 0644);
}
END_TEST

TEST(a_write_that_fails_half_way_changes_no_file_and_leaves_none)
{
    enum { ROOM = 1 << 20 };
    const TextFile files[] = {{scratch_file("out/a", "old"), "new"},
                              {scratch_file("out/b", "old"), repeated("new", ROOM)}};
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ROOM, ROOM}), 0);

    Diagnostics *diagnostics = new_diagnostics();
    ck_assert(!write_files(diagnostics, files, 2));
    assert_contains(printed(diagnostics), "out/b: File too large");
    ck_assert_str_eq(file_text(files[0].path), "old");
    ck_assert_str_eq(file_text(files[1].path), "old");
    ck_assert_uint_eq(entry_count(scratch_path("out")), 2);
}
END_TEST

TEST(what_is_not_a_plain_file_is_never_replaced)
{
    const char *pipe = scratch_path("pipe");
    ck_assert_int_eq(mkfifo(pipe, 0600), 0);
    ck_assert(!write_one(pipe, "text"));
    ck_assert(S_ISFIFO(status_of(pipe).st_mode));
}
END_TEST
