#include "gen/tools/compile/compile.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

/* A job that defines `answer`, for an empty cache. */
static CompileJob job_answering(const char *expression)
{
    setenv("SOLDER_CACHE", scratch_path("cache"), true);
    CompileJob job = {.product = PRODUCT_MODULE};
    APPEND(test_arena(), &job.texts, (TextFile){"a.c", TEXT("int answer = %s;", expression)});
    return job;
}

static int answer_of(const CompileJob *job)
{
    Diagnostics *diagnostics = new_diagnostics();
    void *module = compile_and_load(diagnostics, job);
    ck_assert_msg(module, "%s", printed(diagnostics));
    const int answer = *(const int *)dlsym(module, "answer");
    dlclose(module);
    return answer;
}

static const char *failure_of(const CompileJob *job)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_ptr_null(compile(diagnostics, job));
    return printed(diagnostics);
}

/* A compiler that adds a dot to a log at each run. */
static void use_logging_compiler(const char *flags)
{
    const char *script =
        TEXT("#!/bin/sh\nprintf . >>'%s'\nexec cc %s \"$@\"\n", scratch_path("log"), flags);
    ck_assert_int_eq(chmod(scratch_file("my cc", script), S_IRWXU), 0);
    setenv("CC", TEXT("'%s' -w", scratch_path("my cc")), true);
}

TEST(the_same_job_is_compiled_once)
{
    const CompileJob job = job_answering("42"), other = job_answering("43");
    use_logging_compiler("");
    ck_assert_int_eq(answer_of(&job), 42);
    ck_assert_int_eq(answer_of(&job), 42);
    ck_assert_str_eq(file_text(scratch_path("log")), ".");
    ck_assert_int_eq(answer_of(&other), 43);
    ck_assert_str_eq(file_text(scratch_path("log")), "..");
}
END_TEST

TEST(other_flags_or_a_changed_compiler_compile_afresh)
{
    CompileJob job = job_answering("N");
    use_logging_compiler("-DN=1");
    ck_assert_int_eq(answer_of(&job), 1);
    use_logging_compiler("-DN=22");
    ck_assert_int_eq(answer_of(&job), 22);
    APPEND(test_arena(), &job.flags, "-DN=3");
    ck_assert_int_eq(answer_of(&job), 3);
}
END_TEST

TEST(an_edit_to_a_header_of_a_users_file_compiles_afresh)
{
    CompileJob job = job_answering("0");
    job.texts.at[0] = (TextFile){"made.h", "#define ONE 1"};
    ck_assert_int_eq(chdir(scratch_path("")), 0);
    scratch_file("-k $(x).c", "#include \"made.h\"\n#include \"own.h\"\nint answer = ONE + N;");
    APPEND(test_arena(), &job.files, "-k $(x).c");

    scratch_file("own.h", "#define N 1");
    ck_assert_int_eq(answer_of(&job), 2);
    scratch_file("own.h", "#define N 2");
    ck_assert_int_eq(answer_of(&job), 3);
}
END_TEST

TEST(a_program_runs_and_gives_its_status)
{
    CompileJob job = job_answering("7; int main(void) { return answer; } int unused");
    job.product = PRODUCT_PROGRAM;
    const char *program = compile(new_diagnostics(), &job);
    ck_assert_ptr_nonnull(program);
    ck_assert_int_eq(run_process(new_diagnostics(), &(WordList){&program, 1}, stdout), 7);
}
END_TEST

/* The second time, they all find a damaged one. */
TEST_EACH(concurrent_runs_all_succeed_and_leave_one_entry, 2)
{
    enum { RUNS = 6 };
    const CompileJob job = job_answering("42");
    if (_i == 1)
        ck_assert_int_eq(truncate(compile(new_diagnostics(), &job), 5000), 0);
    for (int i = 0; i < RUNS; i++) {
        if (fork() == 0) {
            const void *module = compile_and_load(new_diagnostics(), &job);
            _exit(module ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    for (int i = 0, status; i < RUNS; i++)
        ck_assert(wait(&status) > 0 && status == 0);
    ck_assert_uint_eq(entry_count(scratch_path("cache")), 1);
}
END_TEST

/* Each is a shell command on the entry $1, of $2 bytes. $3 is a sound entry of another job. */
static const char *const DAMAGES[] = {
    "truncate -s 0 $1",
    "truncate -s 5000 $1",
    "truncate -s -1 $1",
    "truncate -s 5000 $1 && truncate -s $2 $1",
    "printf ruin | dd of=$1 bs=1 seek=4200 conv=notrunc status=none",
    "cat $3 >>$1",
    "cp $3 $1",
    "chmod 400 $1",
    "rm $1 && mkdir $1 && touch $1/file",
    "rm $1 && mkfifo -m 700 $1",
    "ln -sf nowhere $1",
};

static void damage(const char *script, const char *entry, const char *other)
{
    struct stat status;
    ck_assert_int_eq(stat(entry, &status), 0);
    const char *words[] = {"sh", "-c", script, "sh", entry, TEXT("%jd", (intmax_t)status.st_size),
                           other};
    ck_assert_int_eq(run_process(new_diagnostics(), &(WordList){words, COUNT_OF(words)}, stdout),
                     0);
}

TEST_EACH(a_damaged_entry_is_made_again_and_then_kept, COUNT_OF(DAMAGES))
{
    const CompileJob job = job_answering("42"), other = job_answering("43");
    use_logging_compiler("");
    damage(DAMAGES[_i], compile(new_diagnostics(), &job), compile(new_diagnostics(), &other));
    ck_assert_str_eq(file_text(scratch_path("log")), "..");
    ck_assert_int_eq(answer_of(&job), 42);
    ck_assert_int_eq(answer_of(&job), 42);
    ck_assert_str_eq(file_text(scratch_path("log")), "...");
}
END_TEST

TEST(a_program_that_was_cut_short_is_made_again)
{
    CompileJob job = job_answering("7; int main(void) { return answer; } int unused");
    job.product = PRODUCT_PROGRAM;
    ck_assert_int_eq(truncate(compile(new_diagnostics(), &job), 5000), 0);
    const char *program = compile(new_diagnostics(), &job);
    ck_assert_int_eq(run_process(new_diagnostics(), &(WordList){&program, 1}, stdout), 7);
}
END_TEST

TEST(a_compiler_that_fails_or_is_missing_is_named_and_leaves_nothing)
{
    const CompileJob job = job_answering("42");
    setenv("CC", "false", true);
    assert_contains(failure_of(&job), "the C compiler, false, failed with status 1");
    setenv("CC", "true", true);
    assert_contains(failure_of(&job), "cannot keep the output of true");
    setenv("CC", "no-such-compiler", true);
    assert_contains(failure_of(&job), "cannot run no-such-compiler");
    ck_assert_uint_eq(entry_count(scratch_path("cache")), 0);
}
END_TEST

TEST(the_compiler_is_never_run_through_a_shell)
{
    const CompileJob job = job_answering("42");
    const char *mark = scratch_path("mark");
    setenv("CC", TEXT("touch %s; cc", mark), true);
    assert_contains(failure_of(&job), "CC must be a compiler and its arguments");
    setenv("CC", TEXT("cc $(touch %s)", mark), true);
    assert_contains(failure_of(&job), "CC must be a compiler and its arguments");
    ck_assert_int_ne(access(mark, F_OK), 0);
}
END_TEST

TEST(the_cache_is_private_and_one_that_is_not_is_refused)
{
    const CompileJob job = job_answering("42");
    umask(0);
    ck_assert_int_eq(answer_of(&job), 42);
    struct stat status;
    ck_assert_int_eq(stat(scratch_path("cache"), &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0700);

    ck_assert_int_eq(chmod(scratch_path("cache"), 0770), 0);
    assert_contains(failure_of(&job), "other users can write to the cache");
}
END_TEST

TEST(without_a_usable_home_the_cache_is_in_the_temporary_folder)
{
    const CompileJob job = job_answering("42");
    unsetenv("SOLDER_CACHE");
    unsetenv("XDG_CACHE_HOME");
    setenv("TMPDIR", scratch_path(""), true);
    setenv("HOME", scratch_path("home"), true);
    assert_contains(compile(new_diagnostics(), &job), "/home/.cache/solder/");
    setenv("HOME", scratch_file("no folder", ""), true);
    assert_contains(compile(new_diagnostics(), &job), TEXT("/solder-%ju/", (uintmax_t)geteuid()));
}
END_TEST

TEST(old_entries_are_pruned_but_no_other_file)
{
    const CompileJob old = job_answering("1"), recent = job_answering("2"),
                     new = job_answering("3");
    const char *stale = compile(new_diagnostics(), &old),
               *kept = compile(new_diagnostics(), &recent);
    const char *foreign = scratch_file("cache/notes", "");
    ck_assert(utime(stale, &(struct utimbuf){0}) == 0 && utime(foreign, &(struct utimbuf){0}) == 0);

    ck_assert_int_eq(answer_of(&new), 3);
    ck_assert_int_ne(access(stale, F_OK), 0);
    ck_assert(access(kept, F_OK) == 0 && access(foreign, F_OK) == 0);
}
END_TEST
