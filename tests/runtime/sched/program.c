/* Programs of the graph `state = cpy(neg(x) + state)`, whose kernels are written here. */
#include "runtime/sched/program.h"
#include "tests/runtime/sched/fixture.h"
#include "tests/support/allocator.h"
#include "tests/support/toy_plan.h"

#include <solder/memory.h>

enum { WIDTH = 4, X = 0, STATE = 1, SUM = 3 };

typedef struct {
    float *x, *state;
    Probe neg;                    /* runs with each block of that kernel */
    void *temporaries[2 * WIDTH]; /* by worker */
} Memory;

static size_t split_by_element(const solder_call *call, size_t workers)
{
    (void)workers;
    return (size_t)call->windows[0].ne[0];
}

static size_t one_float(const solder_call *call, size_t blocks)
{
    (void)call, (void)blocks;
    return sizeof(float);
}

static int neg(const solder_call *call, size_t block, size_t blocks)
{
    Memory *memory = call->context;
    float *temporary = memory->temporaries[call->worker] = call->temporary;
    *temporary = -((const float *)call->windows[0].data)[block];
    const int code = run_probe(&memory->neg, block, blocks, call->worker);
    ((float *)call->windows[1].data)[block] = *temporary;
    return code;
}

/* Serves add and cpy: the last binding gets the sum of the others. */
static int sum(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const size_t last = solder_command_binding_count(call->command) - 1;
    for (size_t i = 0; i < WIDTH; i++) {
        float total = 0;
        for (size_t k = 0; k < last; k++)
            total += ((const float *)call->windows[k].data)[i];
        ((float *)call->windows[last].data)[i] = total;
    }
    return 0;
}

static void *locate(void *context, solder_id tensor)
{
    const Memory *memory = context;
    return tensor == X ? memory->x : tensor == STATE ? memory->state : NULL;
}

static const solder_cpu_kernel kernels[] = {{"neg", split_by_element, neg, one_float}};
static const solder_cpu_kernel fallback = {.run = sum};

static solder_host host_of(Memory *memory)
{
    return (solder_host){sizeof(solder_host), kernels, 1, &fallback, locate, .context = memory};
}

typedef struct {
    solder_graph *graph;
    solder_plan *plan;
    solder_sched *sched;
    float x[WIDTH], state[WIDTH];
    Memory memory;
} Fixture;

static void set_up(Fixture *f, solder_sched_options options)
{
    *f = (Fixture){
        .graph = toy_graph(), .x = {1, 2, 3, 4}, .memory = {.x = f->x, .state = f->state}};
    toy_input(f->graph, WIDTH, 1);
    toy_state(f->graph, WIDTH, 1);
    const solder_id negated = toy_node(f->graph, TOY_NEG, X);
    toy_cpy(f->graph, toy_output(f->graph, toy_node(f->graph, TOY_ADD, negated, STATE)), STATE);
    f->plan = toy_serial_plan(f->graph, false);
    ck_assert_int_eq(solder_plan_assign_memory(f->plan, NULL), SOLDER_OK);
    f->sched = sched_with(options);
}

static void tear_down(Fixture *f)
{
    solder_sched_destroy(f->sched);
    solder_plan_destroy(f->plan);
    solder_graph_destroy(f->graph);
}

static solder_program *prepare(const Fixture *f, solder_host host)
{
    solder_program *program;
    solder_error error;
    ck_assert_msg(solder_program_prepare(f->sched, f->plan, &host, &program, &error) == SOLDER_OK,
                  "%s", error.message);
    return program;
}

static solder_ticket stream(solder_program *program, solder_ticket after)
{
    solder_ticket ticket;
    ck_assert_int_eq(solder_program_submit(program, &after, 1, &ticket, NULL), SOLDER_OK);
    return ticket;
}

TEST(a_program_runs_and_streams_many_times_without_allocating)
{
    Ledger ledger = {0};
    const solder_allocator allocator = ledger_allocator(&ledger);
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 3, .window = 8, .allocator = &allocator});
    solder_program *program = prepare(&f, host_of(&f.memory));
    const size_t calls = ledger.calls;
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 9; i++)
            stream(program, 0);
        ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);
    }
    ck_assert_uint_eq(ledger.calls, calls);
    ck_assert_float_eq(f.state[3], -400);
    ck_assert_float_eq(((float *)solder_program_data(program, SUM))[1], -200);
    solder_program_destroy(program);
    tear_down(&f);
}
END_TEST

/* Takes `neg` ahead of the table, and writes the number of its preparation into each element. */
typedef struct {
    float prepared, released;
    solder_status status;
} Counts;

static bool accept_neg(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)self, (void)why;
    return strcmp(solder_command_kernel_name(call->command), "neg") == 0;
}

static solder_status prepare_neg(const solder_provider *self, const solder_call *call,
                                 solder_prepared *prepared, solder_error *error)
{
    Counts *counts = self->context;
    ck_assert_ptr_nonnull(call->windows[1].data);
    counts->prepared++;
    prepared->state = &counts->prepared;
    prepared->blocks = WIDTH;
    strcpy(error->message, "no compiler");
    return counts->status;
}

static int enqueue_neg(const solder_provider *self, const solder_dispatch *dispatch)
{
    (void)self;
    ((float *)dispatch->call->windows[1].data)[dispatch->block] = *(const float *)dispatch->state;
    return 0;
}

static void release_neg(const solder_provider *self, void *state)
{
    ((Counts *)self->context)->released += *(const float *)state;
}

TEST(a_provider_prepares_each_command_once_and_releases_its_state)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 2});
    Counts counts = {0};
    const solder_provider provider = {sizeof provider, &counts,     NULL,       accept_neg,
                                      prepare_neg,     enqueue_neg, release_neg};
    solder_host host = host_of(&f.memory);
    host.provider = &provider;
    solder_program *program = prepare(&f, host);
    for (int run = 0; run < 3; run++)
        ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);
    ck_assert_float_eq(f.state[WIDTH - 1], 3);
    ck_assert_float_eq(counts.released, 0);
    solder_program_destroy(program);
    ck_assert_float_eq(counts.released, 1);

    solder_error error;
    counts.status = SOLDER_FAILED;
    ck_assert_int_eq(solder_program_prepare(f.sched, f.plan, &host, &program, &error),
                     SOLDER_FAILED);
    assert_contains(error.message, "command 0 (neg): no compiler");
    ck_assert_float_eq(counts.released, 1);
    tear_down(&f);
}
END_TEST

static size_t decline(const solder_call *call, size_t workers)
{
    (void)call, (void)workers;
    return 0;
}

TEST(a_split_of_zero_declines_in_a_provider_but_is_one_block_in_the_hosts_table)
{
    static const solder_cpu_kernel rows[] = {{"neg", decline, neg, one_float}, {0}};
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 1});
    solder_host host = host_of(&f.memory);
    host.kernels = rows;
    solder_program *program = prepare(&f, host);
    ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);
    ck_assert_float_eq(f.state[0], -1);
    solder_program_destroy(program);

    solder_provider provider = {.size = sizeof provider};
    solder_provide_cpu_table(&provider, rows);
    host = (solder_host){sizeof host, .locate = locate, &f.memory, .provider = &provider};
    solder_error error;
    ck_assert_int_eq(solder_program_prepare(f.sched, f.plan, &host, &program, &error),
                     SOLDER_INVALID);
    assert_contains(error.message, "the kernel neg declines it: its `split` returns 0");
    tear_down(&f);
}
END_TEST

TEST(each_worker_has_its_own_index_and_temporary)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = WIDTH});
    f.memory.neg.company = WIDTH;
    solder_program *program = prepare(&f, host_of(&f.memory));
    ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);
    for (size_t i = 0; i < WIDTH; i++) {
        ck_assert_float_eq(f.state[i], -f.x[i]);
        ck_assert_ptr_nonnull(f.memory.temporaries[i]);
        ck_assert_uint_eq((uintptr_t)f.memory.temporaries[i] % 64, 0);
    }
    solder_program_destroy(program);
    tear_down(&f);
}
END_TEST

TEST(a_failed_kernel_is_named_and_the_program_runs_again)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 2});
    solder_program *program = prepare(&f, host_of(&f.memory));
    solder_error error;
    f.memory.neg.code = 5;
    ck_assert_int_eq(solder_program_run(program, &error), SOLDER_FAILED);
    ck_assert_str_eq(error.message, "command 0 (neg) failed with code 5");
    ck_assert_float_eq(f.state[0], 0);

    f.memory.neg.code = 0;
    ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);
    ck_assert_float_eq(f.state[0], -1);
    solder_program_destroy(program);
    tear_down(&f);
}
END_TEST

enum {
    SHARES_READS,
    SHARES_STATE,
    READS_ITS_STATE,
    WRITES_ITS_INPUT,
    SHARES_ARENA,
    HAS_TICKET,
    CASES
};

/* The first program is held at its start. A task submitted later shows how far the second can get.
 */
TEST_EACH(a_streamed_program_waits_only_for_those_whose_memory_it_conflicts_with, CASES)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = WIDTH + 2});
    float state[WIDTH] = {0}, input[WIDTH] = {0}, arena[64];
    Memory other = {.x = _i == READS_ITS_STATE    ? f.state
                         : _i == WRITES_ITS_INPUT ? input
                                                  : f.x,
                    .state = _i == SHARES_STATE       ? f.state
                             : _i == WRITES_ITS_INPUT ? f.x
                                                      : state};
    solder_host hosts[] = {host_of(&f.memory), host_of(&other)};
    hosts[0].arena = hosts[1].arena = _i == SHARES_ARENA ? arena : NULL;
    solder_program *first = prepare(&f, hosts[0]), *second = prepare(&f, hosts[1]);

    f.memory.neg.held = true;
    const solder_ticket ticket = stream(first, 0);
    AWAIT(f.memory.neg.started == WIDTH);
    Probe after_second = {0}, unrelated = {0};
    submit(f.sched, &after_second, stream(second, _i == HAS_TICKET ? ticket : 0), 0);
    submit(f.sched, &unrelated, 0, 0);
    AWAIT(unrelated.ended && f.sched->sleeping == 1);
    ck_assert_int_eq(other.neg.started, _i == SHARES_READS ? WIDTH : 0);
    ck_assert_int_eq(after_second.started, _i == SHARES_READS);

    f.memory.neg.held = false;
    solder_program_destroy(second);
    ck_assert_int_eq(other.neg.ended, WIDTH);
    solder_program_destroy(first);
    tear_down(&f);
}
END_TEST

TEST_EACH(an_opaque_op_counts_as_writing_what_it_reads, 2)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 1});
    const solder_id node = toy_node(f.graph, _i ? TOY_CUSTOM : TOY_SQR, X);
    solder_plan_destroy(f.plan);
    f.plan = solder_plan_create(f.graph, false);
    toy_unfused(f.plan, node);
    ck_assert_int_eq(solder_plan_assign_memory(f.plan, NULL), SOLDER_OK);

    solder_program *a = prepare(&f, host_of(&f.memory)), *b = prepare(&f, host_of(&f.memory));
    ck_assert_int_eq(solder_footprints_conflict(&a->footprint, &b->footprint), _i);
    solder_program_destroy(a);
    solder_program_destroy(b);
    tear_down(&f);
}
END_TEST

TEST(a_program_with_no_commands_still_passes_on_the_order)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 1});
    f.plan->commands.count = 0;
    solder_program *program = prepare(&f, host_of(&f.memory));
    ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_OK);

    Probe bad = {.code = 1}, dependant = {0};
    submit(f.sched, &dependant, stream(program, submit(f.sched, &bad, 0, 0)), 0);
    ck_assert_int_eq(solder_program_run(program, NULL), SOLDER_FAILED);
    ck_assert_int_eq(dependant.started, 0);
    solder_program_destroy(program);
    tear_down(&f);
}
END_TEST

static void assert_refused(const Fixture *f, solder_host host, const char *message)
{
    solder_program *program;
    solder_error error;
    ck_assert_int_eq(solder_program_prepare(f->sched, f->plan, &host, &program, &error),
                     SOLDER_INVALID);
    ck_assert_ptr_null(program);
    assert_contains(error.message, message);
}

TEST(what_the_host_lacks_is_refused_by_name)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 1});
    solder_host host = host_of(&f.memory);
    host.fallback = NULL;
    assert_refused(&f, host, "command 1: the host has no kernel for add");

    toy_group(f.plan, "rule", SUM);
    toy_command(f.plan, "fused");
    assert_refused(&f, host_of(&f.memory), "command 3: the host has no kernel for fused");

    f.plan->commands.at[3].kernel_name = "neg";
    toy_bind_scratch(f.plan, "t", SOLDER_WRITE, toy_scratch(f.plan, WIDTH, SOLDER_NONE));
    assert_refused(&f, host_of(&f.memory), "command 3 (neg) binding t: scratch has no address");

    f.memory.state = NULL;
    assert_refused(&f, host_of(&f.memory), "the host has no address for tensor 1");
    tear_down(&f);
}
END_TEST

TEST(each_allocation_may_fail_and_nothing_leaks)
{
    Fixture f;
    set_up(&f, (solder_sched_options){.threads = 1});
    const solder_host host = host_of(&f.memory);
    solder_status status = SOLDER_NO_MEMORY;
    for (size_t call = 1; status == SOLDER_NO_MEMORY; call++) {
        Ledger ledger = {.fail_at = call};
        const solder_allocator allocator = ledger_allocator(&ledger);
        const solder_sched_options options = {sizeof options, .threads = 2, .trace_events = 4,
                                              .allocator = &allocator};
        solder_sched *sched;
        solder_program *program = NULL;
        status = solder_sched_create(&options, &sched, NULL);
        if (status == SOLDER_OK)
            status = solder_program_prepare(sched, f.plan, &host, &program, NULL);
        solder_program_destroy(program);
        solder_sched_destroy(sched);
        ck_assert_int_eq(status, ledger.calls < call ? SOLDER_OK : SOLDER_NO_MEMORY);
        ck_assert_uint_eq(ledger.live_bytes, 0);
    }
    tear_down(&f);
}
END_TEST
