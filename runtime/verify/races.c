/* Two commands that touch the same bytes, one of them writing, must be ordered by deps. Then every
 * order that the plan allows gives the same result as the order of its listing. */
#include "runtime/verify/place.h"
#include "runtime/verify/reach.h"

typedef struct {
    Verifier *v;
    Reach reach;
} Races;

static bool waits_for(void *context, const Touch *earlier, const Touch *later, size_t effort)
{
    Races *races = context;
    return solder_reach_waits(&races->reach, earlier->command, later->command, effort);
}

static void check_conflict_is_ordered(Verifier *v, const Touch *earlier, const Touch *later)
{
    if (!blame(v, later->binding))
        return;
    const solder_fault fault = solder_place_fault(v, SOLDER_FAULT_RACE, later, earlier);
    const char *verb = earlier->writes ? "writes" : "reads";
    if (earlier->storage != later->storage)
        solder_report(v, fault,
                      "shares addresses with %s; command %u %s that, and no deps order the two",
                      solder_place_label(v, earlier->binding).text, earlier->command, verb);
    else
        solder_report(v, fault, "%s; command %u %s it, and no deps order the two",
                      !later->writes    ? "may read a value before it is written"
                      : earlier->writes ? "may write a value before an older one"
                                        : "may overwrite a value before it is read",
                      earlier->command, verb);
}

static bool report_race(void *context, const Touch *earlier, const Touch *later)
{
    Races *races = context;
    check_conflict_is_ordered(races->v, earlier, later);
    return !races->v->halted;
}

static bool list_touches(const Verifier *v, Pool *pool, Touches *touches)
{
    if (!RESERVE(pool, touches, v->plan->bindings.count))
        return false;
    for (uint32_t command = 0; command < v->plan->commands.count; command++)
        for (int32_t b = first_binding(v, command); b < end_binding(v, command); b++)
            if (has_bytes(v, b) && !PUSH(pool, touches, solder_place_touch(v, b)))
                return false;
    return true;
}

/* Nothing says that a host's own kernel waits before it reads, and some do not. */
static void check_early_command_is_fused(Verifier *v, uint32_t number)
{
    const solder_command *command = &v->plan->commands.at[number];
    if (command->early && !v->plan->groups.at[command->group].rule)
        solder_report(v, solder_fault_on_tensor(SOLDER_FAULT_RACE, (int32_t)number, SOLDER_NONE),
                      "starts early, but the host's kernel may read before it waits");
}

void solder_verify_races(Verifier *v)
{
    for (uint32_t command = 0; command < v->plan->commands.count; command++)
        check_early_command_is_fused(v, command);
    static const SweepRule rule = {waits_for, report_race, .reads_only = false};
    Pool pool = solder_pool(&v->pool.allocator);
    Races races = {.v = v};
    Touches touches = {0};
    solder_verify_has_memory(v, solder_reach_build(&races.reach, &pool, v->plan) &&
                                    list_touches(v, &pool, &touches) &&
                                    solder_sweep(&pool.allocator, &touches, &rule, &races));
    solder_pool_release(&pool);
}
