#include "gen/table/table.h"
#include "gen/match/emit/dialect.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <stdlib.h>

#define PREAMBLE "dialect toy { } type f32 { bytes = 4 } enum side { left = 1 } op id(x) { }\n"

static Arena arena = {.exhausted = abort};
static Diagnostics diagnostics = {.arena = &arena};

static const OpTable *table_of(const char *text)
{
    const File *file = parse_file(&diagnostics, source_from_text(&arena, "t", text, strlen(text)));
    ck_assert_msg(file, "%s", diagnostics.all.at[0].message);
    return check_table(&diagnostics, &file->items);
}

static const char *spell(const Term *term)
{
    if (term->kind == TERM_CONSTANT)
        return arena_format(&arena, "%g",
                            sort_is_real(term->sort) ? term->real : (double)term->integer);
    const char *text = term->kind == TERM_OPERATOR ? operator_info(term->op)->spelling : term->text;
    for (size_t i = 0; i < term->operands.count; i++)
        text = arena_format(&arena, "%s %s", text, spell(term->operands.at[i]));
    return term->operands.count ? arena_format(&arena, "(%s)", text) : text;
}

TEST(an_op_keeps_its_roles_and_attributes)
{
    const OpTable *table =
        table_of(PREAMBLE "op f(a, b?, c: destination, d: written) {\n"
                          "  attr s: side(slot = 3, default = left)\n"
                          "  attr e: f32(slot = 4, default = -inf, since = \"1.2\")\n"
                          "  partial into = c ignore = [0, 2] }");
    ck_assert_msg(table, "%s", messages_of(&diagnostics));
    const Op *op = table_find_op(table, "f");
    ck_assert(op->partial && op->operands.at[1].optional && op->operands.at[3].written);
    ck_assert_ptr_eq(op->into, op_find_operand(op, "c"));
    ck_assert_uint_eq(op->ignored_slots, 5);
    ck_assert_double_eq(op_find_attribute(op, "s")->default_value, 1);
    ck_assert_double_lt(op_find_attribute(op, "e")->default_value, -1e300);
    ck_assert_uint_eq(op_find_attribute(op, "e")->since, 1 << 20 | 2 << 10);
    ck_assert_ptr_null(op_find_attribute(op, "a"));
}

TEST(definitions_and_calls_of_ops_are_written_out)
{
    const OpTable *table =
        table_of(PREAMBLE "op square(x) { formula = x * x }\n"
                          "op f(x, y) { d = y - x formula = sum(square(d)) + x }");
    ck_assert_msg(table, "%s", messages_of(&diagnostics));
    ck_assert_str_eq(spell(table_find_op(table, "f")->formula), "(+ (sum (* (- y x) (- y x))) x)");
}

TEST(an_extension_replaces_a_formula_but_not_for_the_ops_that_call_it)
{
    const OpTable *table = table_of(
        PREAMBLE "op square(x) { d = x formula = d * d }\n"
                 "op f(x) { formula = square(x) }\n"
                 "extend op square { attr k: f32(slot = 0, default = 1) formula = k * square(x) }\n"
                 "extend op f { attr unread: i32(slot = 0, default = 0) }");
    ck_assert_msg(table, "%s", messages_of(&diagnostics));
    const Op *square = table_find_op(table, "square"), *f = table_find_op(table, "f");
    ck_assert_str_eq(spell(square->formula), "(* k (* x x))");
    ck_assert_str_eq(spell(f->formula), "(* x x)");
    ck_assert(square->attributes.at[0].is_explicit && square->attributes.at[0].in_formula);
    ck_assert(!f->attributes.at[0].in_formula);
}

TEST(a_definition_may_still_be_named_asserts)
{
    const OpTable *table = table_of(PREAMBLE "op f(x) { asserts = x * 2 formula = asserts }");
    ck_assert_msg(table, "%s", messages_of(&diagnostics));
    ck_assert_str_eq(spell(table_find_op(table, "f")->formula), "(* x 2)");
}

TEST(the_words_for_releases_stay_free_as_names)
{
    const OpTable *table = table_of(PREAMBLE "enum when { since = 1 until = 2 }\n"
                                             "op f(x) { since = 2 changed = x * since\n"
                                             "          formula = changed }");
    ck_assert_msg(table, "%s", messages_of(&diagnostics));
    ck_assert_str_eq(spell(table_find_op(table, "f")->formula), "(* x 2)");
    ck_assert_uint_eq(table_find_enum(table, "when")->constants.count, 2);
}

static const struct {
    const char *text, *message;
} faults[] = {
    {"dialect other { }", "only one dialect"},
    {"type F32 { bytes = 4 }", "'F32' is defined twice"},
    {"type q { block = 32 }", "does not state its bytes"},
    {"type q { bytes = 0 }", "a whole number from 1"},
    {"type q { bytes = 2 blok = 1 }", "did you mean 'block'?"},
    {"enum hand { left = 0 }", "'left' is defined twice"},
    {"enum hand { right }", "'right' needs a value"},
    {"op none() { }", "is reserved"},
    {"op f(x, x) { }", "'x' is defined twice"},
    {"op f(x: writen) { }", "did you mean 'written'?"},
    {"op f(x: destination) { }", "add into = x"},
    {"op f(x) { needs = [result.ne[0] > 1] }", "expected an operand of f"},
    {"op f(x) { asserts = [has(result)] }", "'result' is not optional"},
    {"op f(x) { partial }", "must say where"},
    {"op f(x) { commutes }", "needs two operands"},
    {"op f(x, y) { comutes }", "did you mean 'commutes'?"},
    {"op f(x) { formla = x }", "did you mean 'formula'?"},
    {"op f(x) { opaque = 1 }", "takes no value"},
    {"op f(x, y) { view = free }", "a view has one plain operand"},
    {"op f(x) { attr a: f64(slot = 0) }", "not a type of attribute"},
    {"op f(x) { attr a: f32(slot = 32) }", "from 0 to 31"},
    {"op f(x) { attr a: f32(slot = 0) attr b: i32(slot = 0) }", "slot 0 is taken"},
    {"op f(x) { attr a: f32(slot = 0) ignore = [0] }", "cannot be ignored"},
    {"op f(x) { attr a: i32(slot = 0, default = 0.5) }", "a whole number"},
    {"op f(x) { attr a: side(slot = 0, default = up) }", "a constant of enum side"},
    {"op f(x) { attr a: i32(slot = 0, since = \"2\") }", "but no default"},
    {"op f(x) { attr a: i32(slot = 0, default = 0, since = \"1.x\") }", "a release such as"},
    {"op f(x) { attr a: i32(slot = 0, until = \"2\") }", "has 'until' but no default"},
    {"op f(x) { attr a: i32(slot = 0, explicit = 1) }", "expected true or false"},
    {"op f(x) { attr a: i32(slot = 0, default = 0, until = \"3\")\n"
     "          attr b: i32(slot = 0, default = 0, since = \"2\") }",
     "slot 0 is taken"},
    {"op f(x) { since = \"2\" until = \"2\" }", "must be a later release"},
    {"op f(x) { changed = [\"2\", 3] }", "a release such as"},
    {"op f(x) { x = since(\"2\") }", "must be optional"},
    {"op f(x) { bytes = since(\"2\") }", "already means something"},
    {"op f(x) { t = since(\"2\") formula = t ? x : 0 }", "definition named 't'"},
    {"op f(x, y: destination) { t = since(\"2\") into = t ? y : _ }", "add into = y"},
    {"type q { bytes = 1 since = 2 }", "a release such as"},
    {"extend op di { }", "no op 'di' to extend"},
    {"extend enum sid { up = 2 }", "did you mean 'side'?"},
    {"extend enum side { left = 2 }", "'left' is defined twice"},
    {"extend enum side { since = \"2\" }", "has no constants"},
    {"extend op id { attr a: i32(slot = 0) }", "is added to id, but has no default"},
    {"extend op id { formla = x }", "did you mean 'formula'?"},
    {"op f(x) { attr a: i32(slot = 0) } extend op f { attr b: i32(slot = 0, default = 0) }",
     "slot 0 is taken"},
    {"op f(x) { attr offset: i32(slot = 0) }", "already means something"},
    {"op f(gate) { formula = gale }", "did you mean 'gate'?"},
    {"op f(x) { formula = max(x) }", "too few arguments"},
    {"op f(x) { formula = f(x) }", "or an earlier op"},
    {"op f(x) { a = a formula = a }", "earlier definition named 'a'"},
    {"op f(x) { formula = has(x) }", "not optional"},
    {"op f(x) { formula = at(x, i1, i0) }", "the first may be i0"},
    {"op f(x) { formula = x.nb[0] }", "only x.ne"},
    {"op f(x, y: destination) { into = y formula = y }", "which is not read"},
    {"op f(x) { ne = [x] }", "cannot depend on data"},
    {"op f(x) { a = x*x*x*x b = a*a*a*a c = b*b*b*b d = c*c*c*c formula = d*d*d*d*d*d*d*d*d*d*d }",
     "past the limit of 5000 terms"},
};

TEST_EACH(a_fault_is_named, COUNT_OF(faults))
{
    ck_assert_ptr_nonnull(table_of(PREAMBLE));
    ck_assert_ptr_null(table_of(arena_format(&arena, PREAMBLE "%s", faults[_i].text)));
    assert_contains(messages_of(&diagnostics), faults[_i].message);
}

TEST(all_faults_come_in_one_run)
{
    table_of(PREAMBLE "type q { } op f(x) { commutes } op g(x) { formula = y }");
    ck_assert_uint_eq(diagnostics.errors, 3);
}

TEST(a_host_type_cannot_carry_code)
{
    ck_assert_ptr_null(table_of("dialect d { host = \"int; int\" } type f32 { bytes = 4 }"));
    assert_contains(messages_of(&diagnostics), "the name of a C type");
}

TEST(the_emitted_dialect_has_the_masks_and_constants)
{
    const OpTable *table = table_of(PREAMBLE "type q4_K { block = 256 bytes = 144 }\n"
                                             "op put(x?, y?, z: destination) { partial into = z }");
    Writer writer = {.arena = &arena};
    emit_dialect_enums(&writer, table, "my");
    emit_dialect(&writer, table, "my");
    const char *text = writer_text(&writer);
    assert_contains(text, "MY_OP_ID = SOLDER_OP_FIRST,\n    MY_OP_PUT,");
    assert_contains(text, "MY_TYPE_Q4_K");
    assert_contains(text, "{\"q4_K\", 256, 144}");
    assert_contains(
        text, "SOLDER_OP_IS_PARTIAL, 3, my_operands_like_put, 1U << 0 | 1U << 1, 1U << 2, 0}");
}
