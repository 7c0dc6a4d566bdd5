/* Trials are shared among processes, and are judged as if they had run in order. */
#include "gen/tools/exec/launch.h"

#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>

enum { TRIALS = 40, BEYOND_GGML = 2 };

static size_t first_fault;

/* A request's seed is its number. Every trial after the fault waits for ever. */
static void run(const ExecRequest *request, ExecReport *report)
{
    if (request->seed == BEYOND_GGML)
        abort();
    while (request->seed > first_fault)
        pause();
    report->stage = STAGE_CHECKING;
    if (request->seed == first_fault && first_fault % 3 == 0)
        abort();
    report->verdict = request->seed == first_fault ? VERDICT_DIFFERS : VERDICT_AGREES;
}

TEST_EACH(all_trials_before_the_first_fault_run_and_no_later_one_is_waited_for, 4)
{
    ExecRequest *requests = calloc(TRIALS, sizeof *requests);
    ExecReport *reports = calloc(TRIALS, sizeof *reports);
    first_fault = 20 + (size_t)_i;
    for (size_t i = 0; i < TRIALS; i++)
        requests[i] = (ExecRequest){.seed = i, .is_trial = true};
    exec_launch(&(ExecModule){.run = run}, requests, reports, TRIALS, NULL);
    ck_assert(is_beyond_ggml(&reports[BEYOND_GGML]));
    for (size_t i = 0; i < first_fault; i++)
        ck_assert(i == BEYOND_GGML || reports[i].verdict == VERDICT_AGREES);
    ck_assert(shows_a_fault(&reports[first_fault]));
    free(reports);
    free(requests);
}
END_TEST
