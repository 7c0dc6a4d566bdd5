/* Quantized stores give ggml's very bytes, which the tolerance of `solder test` would not show. */
#include "tests/gen/kernel/lab.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

/* From the reference quantizers of ggml 0.12, for three_blocks(). */
static const struct {
    const char *type, *hex;
} encoded[] = {
    {"q4_0", "003c11ba55ee9830fc7721ba55fe9943dc77"
             "00bcee45aa1167c0f388de45aaf166bc2388"
             "008088888888888888888888888888888888"},
    {"q4_1", "443c00c811a954dd8830fb7611aa55ed9833cc76"
             "443c00c822ba65ee994f0c8722bb651e9944dd87"
             "0000000000000000000000000000000000000000"},
    {"q5_0", "00385a5a5a5a3254a9dc2170f8ed3265badc2176a9fe"
             "00b885a5e52dbc9a4512cd70f601bc8934e2cd7845f0"
             "0080ffffffff00000000000000000000000000000000"},
    {"q5_1", "213800c85a5a5a5a3254a9cb1060f7ed3254a9cb217698ed"
             "213800c87a5a9ad25465cbed328f090f5476cb2d4398ba0f"
             "000000000000000000000000000000000000000000000000"},
    {"q8_0", "082c8e21ca5d058141ea9225ce6109b245ee9629d2650db67ff29a2dd66911ba4df6"
             "082c9e31da6d157f51faa235de7119c255fea639e2751dc68101aa3de68e21ca5d05"
             "00000000000000000000000000000000000000000000000000000000000000000000"},
    {"q8_1", "082c7dc68e21ca5d058141ea9225ce6109b245ee9629d2650db67ff29a2dd66911ba4df6"
             "082c69489e31da6d157f51faa235de7119c255fea639e2751dc68101aa3de68e21ca5d05"
             "000000000000000000000000000000000000000000000000000000000000000000000000"},
};

/* In the first two, both signs have the greatest magnitude, in either order. The third is zeros. */
static Tensor *three_blocks(void)
{
    Tensor *x = input("f32", SHAPE(96, 1, 1, 1));
    for (int i = 0; i < 96; i++)
        set_element(x, i, i < 64 ? (i * 37 % 59 - 29) * 0.25 + 0.09375 : 0);
    set_element(x, 5, -8);
    set_element(x, 22, 8);
    set_element(x, 32 + 5, 8);
    set_element(x, 32 + 22, -8);
    return x;
}

static Tensor *blank(const char *type, int64_t rows)
{
    return node((Tensor){.type = type, .shape = SHAPE(96, rows, 1, 1)});
}

static void store_in_row(const char *type, int64_t row)
{
    Tensor *x = three_blocks(), *at = indices("i64", SHAPE(1, 1, 1, 1), 1), *cache = blank(type, 1);
    set_element(at, 0, (double)row);
    NODE("set_rows", .src = {x, at, cache}, .base = cache);
}

TEST_EACH(a_block_is_rounded_as_ggml_rounds_it, COUNT_OF(encoded))
{
    store_in_row(encoded[_i].type, 0);
    expect_bytes("store_blocks", SOLDER_OK, encoded[_i].hex);
}
END_TEST

TEST(a_store_past_a_quantized_cache_fails_and_writes_nothing)
{
    store_in_row("q4_0", 1);
    expect_bytes("store_blocks", SOLDER_FAILED, TEXT("%0108d", 0));
}
END_TEST

TEST_EACH(a_row_past_a_quantized_table_fails, 2)
{
    Tensor *table = blank("q4_0", 3), *ids = indices("i32", SHAPE(1, 1, 1, 1), 1);
    set_element(ids, 0, 2 + _i);
    output(NODE("get_rows", .src = {table, ids}, .type = "f32", .shape = SHAPE(96, 1, 1, 1)));
    ck_assert_int_eq(run_status("gather_blocks"), _i ? SOLDER_FAILED : SOLDER_OK);
}
END_TEST
