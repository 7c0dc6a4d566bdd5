/* What the table says of blocks, joins and groups is checked when it is read. */
#include "gen/table/table.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <stdlib.h>

#define BYTES "block = 32 quant = [signed(2 + i)] scale = half(0) "
#define OP "op f(a, b) { attr n: i32(slot = 0) attr e: f32(slot = 1) formula = "

static const struct {
    const char *item, *error; /* NULL if it is right */
} cases[] = {
    {"type q { bytes = 34 " BYTES "step = peak encode = x > 0 ? 1 : 0 halves = [total] }", NULL},
    {"type q { bytes = 34 " BYTES "step = peak encode = x }", "halves"},
    {"type q { bytes = 36 " BYTES "step = peak encode = x halves = [step] }",
     "must fill the block"},
    {"type q { bytes = 34 " BYTES "step = peak encode = x halves = [step, step] }",
     "must fill the block"},
    {"type q { bytes = 34 " BYTES "step = inverse encode = x halves = [step] }",
     "'inverse' is not"},
    {"type q { bytes = 34 " BYTES "step = peak encode = total halves = [step] }", "'total' is not"},
    {"type q { bytes = 34 " BYTES "step = peak encode = x halves = [x] }", "'x' is not"},
    {"type q { bytes = 34 " BYTES "step = peak encode = int(x) halves = [step] }", "x takes only"},
    {"type q { bytes = 34 " BYTES "step = peak encode = sum(x) halves = [step] }",
     "not a function"},
    {"type q { bytes = 34 block = 32 step = peak encode = x halves = [step] }", "needs 'quant'"},
    {"type q { bytes = 33 " BYTES "}", "lies outside the block"},
    {OP "join(a, b, n) }", NULL},
    {OP "join(b, a, n) }", "names both operands in order"},
    {OP "-join(a, b, n) }", "is a whole formula"},
    {OP "join(a, b, e) }", "expected an i32 attribute"},
    {OP "a - mean(a, n) * sum(b, n) }", NULL},
    {OP "a - mean(a, 2) }", "expected an i32 attribute"},
    {OP "mean(a, n) - sum(a) }", "along rows or over groups"},
};

TEST_EACH(a_faulty_entry_says_what_is_wrong, COUNT_OF(cases))
{
    Arena arena = {.exhausted = abort};
    Diagnostics diagnostics = {.arena = &arena};
    const char *text = arena_format(
        &arena, "dialect toy { } type f32 { bytes = 4 } op id(x) { } %s", cases[_i].item);
    const File *file = parse_file(&diagnostics, source_from_text(&arena, "t", text, strlen(text)));
    ck_assert_ptr_nonnull(file);
    const OpTable *table = check_table(&diagnostics, &file->items);
    ck_assert_msg(!table == (cases[_i].error != NULL), "%s", messages_of(&diagnostics));
    if (cases[_i].error)
        assert_contains(messages_of(&diagnostics), cases[_i].error);
    arena_release(&arena);
}
END_TEST
