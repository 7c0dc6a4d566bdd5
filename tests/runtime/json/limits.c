#include "tests/runtime/json/fixture.h"
#include "tests/support/allocator.h"

#include <unistd.h>

/* Reads a file that starts with `head`, holds `count` copies of `unit`, and ends with `tail`. */
static solder_status read_repeated(const char *head, const char *unit, size_t count,
                                   const char *tail)
{
    solder_graph *graph;
    FILE *file = tmpfile();
    fputs(requote(head), file);
    for (unit = requote(unit); count > 0; count--)
        fputs(unit, file);
    fputs(requote(tail), file);
    rewind(file);
    const solder_status status =
        solder_json_read_graph(file, &toy_dialect, NULL, &graph, &last_error);
    solder_graph_destroy(graph);
    fclose(file);
    return status;
}

TEST(too_many_tensors_are_refused_before_any_is_parsed)
{
    ck_assert_int_eq(read_repeated(GRAPH_HEAD "'tensors':[", LEAF ",", 5000, LEAF "]}"), SOLDER_OK);
    ck_assert_int_eq(read_repeated(GRAPH_HEAD "'tensors':[", "0,", SOLDER_MAX_TENSORS, "0]}"),
                     SOLDER_TOO_LARGE);
    assert_contains(last_error.message, "\"tensors\" is past the limit of 4194304");
}
END_TEST

TEST(deep_nesting_is_refused)
{
    ck_assert_int_eq(read_repeated(GRAPH_HEAD "'tensors':[", "[", 1000000, ""), SOLDER_INVALID);
    assert_contains(last_error.message, "tensor 0: line 1: maximum parsing depth");
}
END_TEST

TEST_EACH(huge_file_is_refused_without_being_read, 2)
{
    Ledger ledger = {0};
    const solder_allocator allocator = ledger_allocator(&ledger);
    solder_graph *graph;
    FILE *file = tmpfile();
    fputs(_i ? "{" : "GGUF", file);
    rewind(file);
    ck_assert_int_eq(ftruncate(fileno(file), (off_t)SOLDER_JSON_MAX_FILE + 1), 0);
    ck_assert_int_eq(solder_json_read_graph(file, &toy_dialect, &allocator, &graph, &last_error),
                     _i ? SOLDER_TOO_LARGE : SOLDER_INVALID);
    ck_assert_uint_lt(ledger.peak_bytes, 1 << 20);
    fclose(file);
}
END_TEST

TEST(stream_that_cannot_be_read_is_an_error)
{
    solder_graph *graph;
    FILE *folder = fopen("tests", "rb");
    ck_assert_int_eq(solder_json_read_graph(folder, &toy_dialect, NULL, &graph, &last_error),
                     SOLDER_FAILED);
    assert_contains(last_error.message, "cannot read: ");
    fclose(folder);
}
END_TEST
