/* Runs a suite: first the written tests, then the cases derived from them. */
#include "runtime/testing/coverage.h"
#include "runtime/testing/derived.h"
#include "runtime/testing/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_FINE, STATUS_FAULTS, STATUS_USAGE };

typedef struct {
    const char *filter, *junit;
    bool tap, verbose, written_only, require_coverage;
    char **compared; /* what `solder test` found by running kernels: three words for each result */
    size_t compared_words;
} Options;

/* Returns the first argument that it cannot read, or NULL. */
static const char *read_options(Options *options, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--filter") && i + 1 < argc)
            options->filter = argv[++i];
        else if (!strcmp(argv[i], "--junit") && i + 1 < argc)
            options->junit = argv[++i];
        else if (!strcmp(argv[i], "--tap"))
            options->tap = true;
        else if (!strcmp(argv[i], "--verbose"))
            options->verbose = true;
        else if (!strcmp(argv[i], "--written-only"))
            options->written_only = true;
        else if (!strcmp(argv[i], "--require-coverage"))
            options->require_coverage = true;
        else if (!strcmp(argv[i], "--compared") && (argc - i - 1) % 3 == 0) {
            options->compared = argv + i + 1;
            options->compared_words = (size_t)(argc - i - 1);
            break;
        } else
            return argv[i];
    }
    return NULL;
}

/* The names are given so that Check's own filters, which an outer suite may have set, stay out. */
static void run_test(solder_session *session, const TTest *test, int index, Result result)
{
    Suite *suite = suite_create("rules");
    TCase *tcase = tcase_create("case");
    tcase_add_loop_test(tcase, test, index, index + 1);
    suite_add_tcase(suite, tcase);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    session->current = result.example;
    srunner_run(runner, "rules", "case", CK_SILENT);

    if (srunner_ntests_failed(runner) > 0) {
        TestResult **failures = srunner_failures(runner);
        result.failure = solder_pool_text(&session->pool, tr_msg(failures[0]));
        session->exhausted |= !result.failure;
        free(failures);
    }
    if (srunner_ntests_run(runner) > 0)
        session->exhausted |= !PUSH(&session->pool, &session->results, result);
    srunner_free(runner);
}

static void run_example(solder_session *session, const solder_example *example)
{
    run_test(session, *example->test, 0, (Result){.example = example});
    for (uint32_t i = 0; i < session->cases.count; i++) {
        const Result result = {.example = example, .derived = session->cases.at[i]->name};
        run_test(session, *session->suite->derived, (int)i, result);
        solder_graph_destroy(session->cases.at[i]->graph);
    }
    session->cases.count = 0;
}

/* Each is the example's place in the suite, a name, and the failure or nothing. */
static void add_compared(solder_session *session, const Options *options,
                         const solder_example *example)
{
    for (size_t i = 0; i < options->compared_words; i += 3) {
        char *const *words = options->compared + i;
        const Result result = {example, words[1], *words[2] ? words[2] : NULL};
        if (*words[0] && strtol(words[0], NULL, 10) == example - session->suite->examples)
            session->exhausted |= !PUSH(&session->pool, &session->results, result);
    }
}

/* Those that belong to no example. */
static void print_notes(const Options *options, FILE *out, const char *margin)
{
    for (size_t i = 0; i < options->compared_words; i += 3)
        if (!*options->compared[i])
            solder_print_lines(out, margin, options->compared[i + 1]);
}

static int report(const solder_session *session, const Options *options, FILE *out, FILE *errors)
{
    const char *margin = options->tap ? "# " : "";
    if (options->tap)
        solder_print_tap(session, out);
    else
        solder_print_results(session, out, options->verbose);
    print_notes(options, out, margin);
    /* A filtered run says nothing of what the other tests reach. */
    const size_t unreached = options->filter ? 0 : solder_coverage_print(session, out, margin);
    solder_print_totals(session, out, margin);

    if (fflush(out) != 0 || ferror(out))
        fprintf(errors, "error: cannot write the results: %s\n", strerror(errno));
    else if (options->junit && !solder_write_junit(session, options->junit))
        fprintf(errors, "%s: error: cannot write it: %s\n", options->junit, strerror(errno));
    else if (session->exhausted)
        fputs("error: out of memory\n", errors);
    else if (session->results.count == 0)
        fprintf(errors, "error: no test ran: %s\n",
                options->filter ? "no name holds the filter's text" : "there is no test block");
    else if (options->require_coverage && unreached > 0)
        fputs("error: some rules, options or conditions are untested\n", errors);
    else
        return solder_count_failures(session) ? STATUS_FAULTS : STATUS_FINE;
    return STATUS_FAULTS;
}

int solder_test_main(const solder_suite *suite, int argc, char **argv, FILE *out, FILE *errors)
{
    Options options = {0};
    const char *stranger = read_options(&options, argc, argv);
    if (stranger || (options.filter && options.require_coverage)) {
        fprintf(errors,
                "usage: %s [--filter TEXT | --require-coverage] [--written-only] [--verbose] "
                "[--tap] [--junit FILE]\n",
                argv[0]);
        return STATUS_USAGE;
    }
    solder_session session = {
        .pool = solder_pool(NULL), .suite = suite, .derives = !options.written_only};
    int status = STATUS_FAULTS;
    if (solder_coverage_begin(&session)) {
        *suite->session = &session;
        for (const solder_example *example = suite->examples; example->name; example++)
            if (!options.filter || strstr(example->name, options.filter)) {
                run_example(&session, example);
                add_compared(&session, &options, example);
            }
        *suite->session = NULL;
        status = report(&session, &options, out, errors);
    } else
        fputs("error: out of memory\n", errors);
    solder_pool_release(&session.pool);
    return status;
}
