#include "gen/tools/test/program.h"

#include "gen/examples/suite.h"
#include "gen/tools/compile/module.h"
#include "gen/tools/system/home.h"

static void add_libraries(Arena *arena, CompileJob *job)
{
    static const char *const own[] = {HOME_LIBRARIES "/libsolder-testing.a",
                                      HOME_LIBRARIES "/libsolder-json.a",
                                      HOME_LIBRARIES "/libsolder.a"};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        APPEND(arena, &job->libraries, home_path(arena, own[i]));
    append_words(arena, &job->libraries, TESTING_LIBRARIES);
}

const char *build_tests(Diagnostics *diagnostics, const Generated *generated,
                        const ExampleList *examples)
{
    Arena *arena = diagnostics->arena;

    /* An author waits for the compiler after each edit, and the graphs are tiny. */
    CompileJob job = {.product = PRODUCT_PROGRAM};
    append_words(arena, &job.flags, "-O0 -DSOLDER_TRACE");
    job_add_file(arena, &job, generated->header);
    job_add_file(arena, &job, generated->source);
    job_add_file(arena, &job, generate_tests(arena, generated, examples));
    add_libraries(arena, &job);
    return compile(diagnostics, &job);
}
