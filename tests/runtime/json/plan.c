#include "tests/runtime/json/fixture.h"
#include "tests/support/allocator.h"

#include <math.h>
#include <stdlib.h>

static solder_graph *two_nodes(void)
{
    solder_graph *graph = toy_graph();
    toy_node(graph, TOY_SQR, toy_node(graph, TOY_NEG, toy_input(graph, 4, 1)));
    return graph;
}

static const char whole_plan[] = PLAN_HEAD
    "'graph':'toy','placed':true,\n"
    "'groups':[\n{'rule':null,'covers':[1]},\n{'rule':'r','covers':[2]}\n],\n"
    "'commands':[\n"
    "{'group':0,'kernel':'neg','deps':[],'bindings':[{'name':'a','tensor':0,'access':'read'},"
    "{'name':'a','tensor':0,'access':'read'},"
    "{'name':'out','tensor':1,'access':'write','reuses':['a'],'overlaps':['b','c']}]},\n"
    "{'group':1,'kernel':'encode','deps':[0],'bindings':[{'name':'x','tensor':1,'access':'read'},"
    "{'name':'q','scratch':0,'encodes':1,'access':'write'}]},\n"
    "{'group':1,'kernel':'k','deps':[0,1],'early':true,'bindings':[],"
    "'scalars':{'n':-9007199254740993,'eps':0.5,'one':1.0,'low':'-inf','act':'silu'}}\n],\n"
    "'scratch_sizes':[\n"
    "{'bytes':8,'type':'f16','ne':[4,1,1,1],'nb':[2,8,8,8],'offset':64}\n],\n"
    "'arena_bytes':128,'arena_offsets':[\n{'tensor':1,'offset':0}\n]}\n";

TEST(plan_is_written_exactly_as_it_was_read)
{
    solder_graph *graph = two_nodes();
    solder_plan *plan = parse_plan(whole_plan, graph);
    ck_assert_msg(plan, "%s", last_error.message);
    char *text = written(graph, plan);
    ck_assert_str_eq(text, requote(whole_plan));
    free(text);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
}
END_TEST

TEST(plan_from_a_file_answers_through_the_public_api)
{
    solder_graph *graph = two_nodes();
    solder_plan *plan = parse_plan(whole_plan, graph);
    const solder_command *node = solder_plan_at(plan, 0), *fused = solder_plan_at(plan, 2);
    size_t count;
    ck_assert_uint_eq(solder_command_kernel(node), SOLDER_KERNEL_NODE);
    ck_assert_uint_eq(solder_command_kernel(solder_plan_at(plan, 1)), SOLDER_KERNEL_ENCODE);
    ck_assert_uint_eq(solder_command_kernel(fused), SOLDER_KERNEL_FIRST);
    ck_assert_int_eq(solder_command_node_id(fused), 2);
    ck_assert_uint_eq(solder_command_find(node, 1, &count), 2);
    ck_assert_uint_eq(count, 1);
    ck_assert_int_eq(solder_command_int(fused, 0), -9007199254740993);
    ck_assert(solder_command_float(fused, 0) == 0.0);
    ck_assert(solder_command_float(fused, 2) == 1.0);
    ck_assert(solder_command_float(fused, 3) == -INFINITY);
    ck_assert_int_eq(solder_command_int(fused, 4), TOY_SILU);
    ck_assert_int_eq(solder_plan_scratch_bytes(plan, 0), 8);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
}
END_TEST

#define COMMAND(members) \
    PLAN_HEAD "'groups':[],'commands':[{'kernel':'k','group':0,'deps':[]," members "}]}"
#define BINDING(members) COMMAND("'bindings':[{'name':'x','access':'read'," members "}]")

TEST(indices_out_of_range_and_foreign_keys_are_left_to_the_verifier)
{
    solder_graph *graph = two_nodes();
    solder_plan *plan = parse_plan(
        COMMAND("'deps':[-1,9],'scalars':[1],'bindings':[{'name':'x','access':'read','tensor':99},"
                "{'name':'s','access':'write','scratch':7,'bytes':'many'}]"),
        graph);
    ck_assert_msg(plan, "%s", last_error.message);
    ck_assert_int_eq(plan->bindings.at[0].tensor, 99);
    ck_assert_uint_eq(solder_plan_scratch_count(plan), 8);
    ck_assert_int_eq(plan->scratch.at[0].encodes, SOLDER_NONE);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
}
END_TEST

#define ARENA(offsets) \
    PLAN_HEAD "'groups':[],'commands':[],'arena_bytes':8,'arena_offsets':[" offsets "]}"

static const char *const faults[][2] = {
    {"{'format':'solder-plan','version':3}", "solder-plan version 3 is newer"},
    {GRAPH_HEAD "'tensors':[]}", "not a solder-plan file"},
    {PLAN_HEAD "'groups':[]}", "\"commands\" is missing"},
    {PLAN_HEAD "'groups':[],'commands':[],'placed':'yes'}", "\"placed\" has a string"},
    {PLAN_HEAD "'groups':[{'rule':3,'covers':[]}],'commands':[]}", "group 0: \"rule\" has an"},
    {PLAN_HEAD "'groups':[{'covers':[4294967297]}],'commands':[]}", "group 0: \"covers\" has 42"},
    {COMMAND("'bindings':[0]"), "command 0 (k): \"bindings\" has an integer where an object"},
    {COMMAND("'bindings':[],'deps':[null]"), "command 0 (k): \"deps\" has null where an integer"},
    {BINDING("'tensor':0,'access':'both'"), "\"access\" is \"both\", not read or write"},
    {BINDING("'tensor':0,'scratch':0"), "binding x needs exactly one of"},
    {BINDING("'encodes':0"), "binding x needs exactly one of"},
    {BINDING("'tensor':0,'reuses':'y'"), "\"reuses\" has a string where a list belongs"},
    {BINDING("'scratch':2000000000"), "scratch 2000000000 leaves more than"},
    {BINDING("'scratch':0,'encodes':1},{'name':'y','access':'read','scratch':0"),
     "scratch 0 differs in \"encodes\""},
    {ARENA("{'tensor':3,'offset':0}"), "arena offset 0: \"tensor\" has 3, which is outside 0 to 2"},
    {ARENA("{'tensor':1,'offset':-4}"), "\"offset\" has -4, which is negative"},
    {ARENA("{'tensor':1,'offset':0},{'tensor':1,'offset':4}"), "tensor 1 has an offset already"},
};

TEST_EACH(faulty_plan_is_refused_with_place_and_cause, COUNT_OF(faults))
{
    solder_graph *graph = two_nodes();
    ck_assert_ptr_null(parse_plan(faults[_i][0], graph));
    assert_contains(last_error.message, faults[_i][1]);
    solder_graph_destroy(graph);
}
END_TEST

/* Reads and writes a graph and a plan of it, and stops at the first failure. */
static solder_status read_and_write(const solder_allocator *allocator, FILE *sink)
{
    const char *text = requote(whole_plan);
    FILE *graph_file = fopen("tests/cases/plain.json", "rb");
    FILE *plan_file = fmemopen((char *)text, strlen(text), "r");
    solder_graph *graph;
    solder_plan *plan = NULL;
    solder_status status =
        solder_json_read_graph(graph_file, &toy_dialect, allocator, &graph, NULL);
    if (status == SOLDER_OK)
        status = solder_json_write_graph(sink, graph, NULL);
    if (status == SOLDER_OK)
        status = solder_json_read_plan(plan_file, graph, &plan, NULL);
    if (status == SOLDER_OK)
        status = solder_json_write_plan(sink, plan, NULL);
    solder_plan_destroy(plan);
    solder_graph_destroy(graph);
    fclose(graph_file);
    fclose(plan_file);
    return status;
}

TEST(failed_allocation_is_an_error_and_leaks_nothing)
{
    Ledger ledger = {0};
    const solder_allocator allocator = ledger_allocator(&ledger);
    FILE *sink = tmpfile();
    ck_assert_int_eq(read_and_write(&allocator, sink), SOLDER_OK);
    const size_t calls = ledger.calls;
    for (size_t failing = 1; failing <= calls; failing++) {
        ledger = (Ledger){.fail_at = failing};
        ck_assert_int_eq(read_and_write(&allocator, sink), SOLDER_NO_MEMORY);
        ck_assert_uint_eq(ledger.live_bytes, 0);
    }
    fclose(sink);
}
END_TEST

TEST(full_stream_is_an_error)
{
    char room[32];
    FILE *sink = fmemopen(room, sizeof room, "w");
    ck_assert_int_eq(read_and_write(NULL, sink), SOLDER_FAILED);
    fclose(sink);
}
END_TEST
