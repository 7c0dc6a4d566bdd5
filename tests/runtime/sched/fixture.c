#include "tests/runtime/sched/fixture.h"

solder_sched *sched_with(solder_sched_options options)
{
    solder_sched *sched;
    options.size = sizeof options;
    ck_assert_int_eq(solder_sched_create(&options, &sched, NULL), SOLDER_OK);
    return sched;
}

void nap(void)
{
    solder_system_nap(50000);
}

int run_probe(void *context, size_t block, size_t blocks, size_t worker)
{
    (void)block, (void)blocks, (void)worker;
    Probe *probe = context;
    probe->started++;
    AWAIT(!probe->held && probe->started >= probe->company);
    probe->ended++;
    return probe->code;
}

solder_ticket submit(solder_sched *sched, Probe *probe, solder_ticket first, solder_ticket second)
{
    const solder_ticket after[] = {first, second};
    const solder_task task = {.size = sizeof task,
                              .name = probe->name,
                              .run = run_probe,
                              .context = probe,
                              .blocks = probe->blocks,
                              .after = after,
                              .after_count = COUNT_OF(after)};
    solder_ticket ticket;
    ck_assert_int_eq(solder_sched_submit(sched, &task, &ticket, NULL), SOLDER_OK);
    return ticket;
}
