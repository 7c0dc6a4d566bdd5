#include "tests/install/installed.h"

TEST_EACH(nothing_points_into_the_deleted_source, INSTALLATIONS)
{
    ck_assert_str_eq(output_of(use(_i, "test ! -e \"$work/source\"\n"
                                       "find \"$prefix\" -xtype l\n"
                                       "! grep -rlF \"$work/source\" \"$prefix\"")),
                     "");
}
END_TEST

TEST(everybody_may_read_it_whatever_the_umask_was)
{
    ck_assert_str_eq(output_of(use(FROM_TARBALL, "find \"$prefix\" ! -perm -o=r")), "");
}
END_TEST

TEST(a_second_make_does_nothing)
{
    ck_assert_str_eq(output_of(use(FROM_TARBALL, "cat \"$work/second-make\"")),
                     "make: Nothing to be done for 'all'.\n");
}
END_TEST

TEST(a_deleted_source_leaves_its_archive)
{
    assert_contains(output_of(use(FROM_CLONE, "cat \"$work/members-before\"")), "doomed.o");
    const char *members = output_of(use(FROM_CLONE, "ar t \"$prefix/lib/libsolder-json.a\""));
    assert_contains(members, ".o\n");
    ck_assert_ptr_null(strstr(members, "doomed.o"));
}
END_TEST

TEST_EACH(uninstall_removes_all_but_the_users_files, INSTALLATIONS)
{
    const char *left =
        output_of(use(_i, "cp -a \"$prefix\" 'a copy'\n"
                          "touch 'a copy'/{bin/mine,share/solder/mine.solder}\n"
                          "make -sC \"$tests/..\" uninstall DESTDIR=\"$PWD\" "
                          "PREFIX='/a copy'\n"
                          "cd 'a copy'; find . ! -type d -o -name solder | LC_ALL=C sort"));
    ck_assert_str_eq(left, "./bin/mine\n./share/solder\n./share/solder/mine.solder\n");
}
END_TEST
