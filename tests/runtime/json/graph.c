#include "tests/runtime/json/fixture.h"

#include <glob.h>
#include <jansson.h>
#include <stdlib.h>

static const char *const same_graphs[] = {
    "\xef\xbb\xbf" GRAPH_HEAD "'tensors':[" LEAF "]}",
    "\r\n{\r\n\t'format' : 'solder-graph' ,\r\n'version':1\r\n,'tensors' :\t[ " LEAF
    "\r\n]\r\n}\r\n",
    "{'tensors':[" LEAF "],'version':1,'format':'solder-graph'}",
    GRAPH_HEAD "'about':{'tensors':['\\\\','\\']}',1e3]},'t\\u0065nsors':[" LEAF "],'z':null}",
    GRAPH_HEAD "'tensors':[{'op':'none','extra':[{}],'src':[null],'view':null,'skip':false," ROW
               "}]}",
    GRAPH_HEAD
    "'dialect_version':'0.12.0-dev','tensors':[{'op':'NONE','type':'F32','ne':[4],'nb':[4]}]}",
};

TEST_EACH(saved_variants_read_as_the_clean_file_does, COUNT_OF(same_graphs))
{
    solder_graph *clean = parse_graph(GRAPH_HEAD "'tensors':[" LEAF "]}");
    solder_graph *variant = parse_graph(same_graphs[_i]);
    ck_assert_msg(variant, "%s", last_error.message);
    char *expected = written(clean, NULL), *found = written(variant, NULL);
    ck_assert_str_eq(found, expected);
    free(expected);
    free(found);
    solder_graph_destroy(clean);
    solder_graph_destroy(variant);
}
END_TEST

#define SECOND(members) GRAPH_HEAD "'tensors':[" LEAF ",\n{'name':'y'," members "}]}"
#define NEG "'op':'NEG'," ROW

static const char *const faults[][2] = {
    {"", "the file is empty"},
    {"[]", "line 1: expected '{'"},
    {"{}", "not a solder-graph file"},
    {PLAN_HEAD "'groups':[]}", "not a solder-graph file: its format is \"solder-plan\""},
    {"{'tensors':[7],'format':'solder-graph','version':2}", "solder-graph version 2 is newer"},
    {"{'format':'solder-graph','version':'1'}", "\"version\" has a string where an integer"},
    {GRAPH_HEAD "'dialect':'onnx','tensors':[]}", "dialect is \"onnx\", but the op table is"},
    {GRAPH_HEAD "'dialect_version':'new','tensors':[]}", "\"new\", not a version"},
    {GRAPH_HEAD "'name':'x'}", "\"tensors\" is missing"},
    {GRAPH_HEAD "'tensors':{}}", "\"tensors\" has an object where a list belongs"},
    {GRAPH_HEAD "'tensors':[]}\n\n}", "line 3: text follows"},
    {GRAPH_HEAD "'tensors':[],}", "line 1: expected a key"},
    {GRAPH_HEAD "'tensors':[" LEAF ",]}", "tensor 1: line 1: expected a value"},
    {GRAPH_HEAD "'tensors':[" LEAF "\n" LEAF "]}", "line 2: expected ',' or ']'"},
    {GRAPH_HEAD "'tensors':[" LEAF ",\n{'op:'NONE'},\n" LEAF "]}", "tensor 1: line 2: "},
    {GRAPH_HEAD "'tensors':[" LEAF ",3]}", "tensor 1: \"tensors\" has an integer where an object"},
    {SECOND(ROW), "tensor 1 (y): \"op\" is missing"},
    {SECOND("'op':'NEG\\u0000'," ROW), "tensor 1 (y): \"op\" holds a NUL"},
    {SECOND(NEG ",'type':'f7','nb':[0,0,0,0]"), "tensor 1 (y) has the type f7, which the ggml"},
    {SECOND(NEG ",'type':'f7','block':[1]"), "tensor 1 (y): \"block\" has 1 entries, not 2"},
    {SECOND(NEG ",'type':'f7','block':[3,2]"), "tensor 1 (y) has rows that are not a whole"},
    {SECOND(NEG ",'ne':[4,-1,1,1]"), "tensor 1 (y): \"ne\" has -1, which is negative"},
    {SECOND(NEG ",'ne':[4.5,1,1,1]"), "tensor 1 (y): \"ne\" has a real number where an integer"},
    {SECOND(NEG ",'ne':[1,1,1,1,1]"), "tensor 1 (y): \"ne\" has 5 entries, not 1 to 4"},
    {SECOND(NEG ",'nb':[4]"), "tensor 1 (y): \"nb\" has 1 entries, not 4"},
    {SECOND(NEG ",'ne':[99999999999999999999]"), "tensor 1: line 2: too big integer"},
    {SECOND(NEG ",'ne':[4294967296,4294967296,1,1]"), "tensor 1 (y) has a size or stride past"},
    {SECOND(NEG ",'src':[1]"), "tensor 1 (y) has tensor 1 as operand 0, which is not an earlier"},
    {SECOND(NEG ",'src':[-1]"), "tensor 1 (y): \"src\" has -1"},
    {SECOND(NEG ",'src':[4294967296]"), "tensor 1 (y): \"src\" has 4294967296, which is outside"},
    {SECOND(NEG ",'src':[0,0]"), "tensor 1 (y) has 2 operands"},
    {SECOND(NEG ",'src':0"), "tensor 1 (y): \"src\" has an integer where a list belongs"},
    {SECOND(NEG ",'params':[4294967296]"), "tensor 1 (y): \"params\" has 4294967296"},
    {SECOND(NEG ",'src':[0],'view':[0,4]"), "tensor 1 (y) views 16 bytes at offset 4"},
    {SECOND(NEG ",'at':[0]"), "tensor 1 (y): \"at\" has 1 entries, not 2"},
    {SECOND(NEG ",'output':1"), "tensor 1 (y): \"output\" has an integer where a boolean"},
    {SECOND(NEG ",'name':'a\\nb'"), "tensor 1 (a?b) lacks operand 0"},
};

TEST_EACH(faulty_graph_is_refused_with_place_and_cause, COUNT_OF(faults))
{
    ck_assert_ptr_null(parse_graph(faults[_i][0]));
    ck_assert_int_eq(last_error.status, SOLDER_INVALID);
    assert_contains(last_error.message, faults[_i][1]);
}
END_TEST

TEST(file_cut_anywhere_is_refused)
{
    char text[] = SECOND(NEG ",'src':[0],'about':'\\\\'");
    solder_graph *whole = parse_graph(text);
    ck_assert_ptr_nonnull(whole);
    solder_graph_destroy(whole);
    for (size_t length = strlen(text); length-- > 0;) {
        text[length] = '\0';
        ck_assert_ptr_null(parse_graph(text));
    }
}
END_TEST

TEST(unknown_op_and_every_key_survive_a_round_trip)
{
#define NODE                                                                                     \
    "{'name':'\\'\\\\\\u000a\xc3\xa9','op':'New op'," ROW ",'src':[0,null,0],'params':[-1,0,7]," \
    "'at':[1,64],'padded':32,'input':true,'output':true,'skip':true,'reserved':true}"
    solder_graph *graph =
        parse_graph(GRAPH_HEAD "'dialect_version':'0.21.3','tensors':[" LEAF "," NODE "]}");
    ck_assert_uint_eq(solder_graph_release(graph), SOLDER_RELEASE(0, 21, 3));
    char *text = written(graph, NULL);
    assert_contains(text, requote("\n" NODE "\n"));
    assert_contains(text, requote("'dialect_version':'0.21.3'"));
    assert_contains(text, requote("{'usage':'compute','size':96}]"));
    free(text);
    solder_graph_destroy(graph);
}
END_TEST

TEST(unknown_type_is_written_with_its_name_and_blocks)
{
#define STRANGER(block) "'op':'NONE','type':'q3_X'," block "'ne':[64,2,1,1],'nb':[14,28,56,56]}"
    static const char *const blocks[][2] = {
        {STRANGER(""), STRANGER("'block':[32,14],")},
        {STRANGER("'block':[64,14],"), STRANGER("'block':[64,14],")},
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        char file[256];
        snprintf(file, sizeof file, GRAPH_HEAD "'tensors':[{%s]}", blocks[i][0]);
        solder_graph *graph = parse_graph(file);
        ck_assert_msg(graph, "%s", last_error.message);
        char *text = written(graph, NULL);
        assert_contains(text, requote(blocks[i][1]));
        free(text);
        solder_graph_destroy(graph);
    }
}
END_TEST

TEST(name_that_is_not_utf8_is_still_written_as_json)
{
    solder_graph *graph = toy_graph();
    toy_tensor(graph,
               (solder_tensor_info){.name = "\xf0\x9f\x94\xa5 \xc0\x80 \xed\xa0\x80 \xe2\x82"});
    char *text = written(graph, NULL);
    assert_contains(text, "\xf0\x9f\x94\xa5 \\ufffd\\ufffd \\ufffd\\ufffd\\ufffd \\ufffd\\ufffd\"");
    free(text);
    solder_graph_destroy(graph);
}
END_TEST

static void assert_same_tensors_when_rewritten(const char *path)
{
    solder_graph *graph;
    FILE *file = fopen(path, "rb");
    solder_json_read_graph(file, &toy_dialect, NULL, &graph, &last_error);
    fclose(file);
    ck_assert_msg(graph, "%s: %s", path, last_error.message);
    char *text = written(graph, NULL);
    json_t *before = json_load_file(path, 0, NULL), *after = json_loads(text, 0, NULL);
    ck_assert_msg(json_equal(json_object_get(before, "tensors"), json_object_get(after, "tensors")),
                  "%s", path);
    json_decref(before);
    json_decref(after);
    free(text);
    solder_graph_destroy(graph);
}

TEST(sample_graphs_are_written_as_they_were_read)
{
    glob_t paths;
    ck_assert_int_eq(glob("tests/cases/*.json", 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        assert_same_tensors_when_rewritten(paths.gl_pathv[i]);
    globfree(&paths);
    assert_same_tensors_when_rewritten("tests/graphs/qwen3.5-0.8b.prefill.json");
}
END_TEST
