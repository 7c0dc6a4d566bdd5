#include "gen/tools/exec/plugin/crash.h"

#include "runtime/base/error.h"

#include <ggml.h>
#include <signal.h>
#include <string.h>

/* Neither a signal handler nor ggml's callback is given a context. */
static ExecReport *watched;
static _Thread_local solder_id blamed = SOLDER_NONE;

static void note_culprit(int signal_number)
{
    if (blamed != SOLDER_NONE)
        watched->culprit = blamed;
    raise(signal_number);
}

/* The message starts with a path on the machine that built ggml. */
static void note_last_words(const char *message)
{
    const char *place_end = strstr(message, ": ");
    const char *words = place_end ? place_end + 2 : message;
    solder_fail(&watched->error, SOLDER_FAILED, "%.*s", (int)strcspn(words, "\n"), words);
}

void crash_watch(ExecReport *report)
{
    static const int FATAL[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    watched = report;
    report->culprit = SOLDER_NONE;
    ggml_set_abort_callback(note_last_words);
    const struct sigaction action = {.sa_handler = note_culprit, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < sizeof FATAL / sizeof *FATAL; i++)
        sigaction(FATAL[i], &action, NULL);
}

void crash_blame(solder_id node)
{
    blamed = node;
}
