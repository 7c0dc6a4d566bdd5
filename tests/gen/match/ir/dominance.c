#include "gen/match/emit/function.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

typedef struct {
    IrFunction *f;
    const Code *x;
} Fixture;

static Fixture new_function(void)
{
    IrFunction *f = ir_function(test_arena(), "void", "kernel");
    return (Fixture){f, ir_parameter(f, "const Window *", "x")};
}

static void use(Fixture k, const Code *variable)
{
    ir_do(k.f, ir_code(k.f, "use($)", variable));
}

static void assert_rejected(Fixture k, const char *variable)
{
    const Variable *fault = ir_check_dominance(k.f);
    ck_assert_pstr_eq(fault ? fault->name : NULL, variable);
}

static const char *text_of(Fixture k)
{
    ir_place_loads(k.f, LOADS_AT_FIRST_USE);
    ck_assert_ptr_null(ir_check_dominance(k.f));
    Writer writer = {.arena = test_arena()};
    emit_function(&writer, k.f, false);
    return writer_text(&writer);
}

TEST(a_load_memoised_in_one_branch_and_used_in_its_sibling_is_rejected)
{
    const Fixture k = new_function();
    ir_if(k.f, ir_code(k.f, "$->rows", k.x));
    const Code *stride = ir_define(k.f, "long", "stride", ir_code(k.f, "$->nb[1]", k.x));
    use(k, stride);
    ir_else(k.f);
    ck_assert_ptr_null(ir_check_dominance(k.f));

    use(k, stride);
    assert_rejected(k, "stride");
}
END_TEST

TEST(a_counter_is_rejected_after_its_loop)
{
    const Fixture k = new_function();
    const Code *i;
    Instruction *loop = ir_for(k.f, "int", "i", ir_code(k.f, "0"), &i);
    loop->code = ir_code(k.f, "$ < 2", i);
    use(k, i);
    ir_end(k.f);
    ck_assert_ptr_null(ir_check_dominance(k.f));

    use(k, i);
    assert_rejected(k, "i");
}
END_TEST

TEST(a_variable_that_is_defined_twice_is_rejected)
{
    const Fixture k = new_function();
    ir_define(k.f, "long", "stride", ir_code(k.f, "$->nb[1]", k.x));
    ck_assert_ptr_null(ir_check_dominance(k.f));

    Instruction *definition = k.f->entry->instructions.at[0];
    APPEND(test_arena(), &k.f->entry->instructions, definition);
    assert_rejected(k, "stride");
}
END_TEST

TEST(a_load_that_was_never_placed_is_rejected)
{
    const Fixture k = new_function();
    use(k, ir_load(k.f, "long", "stride", ir_code(k.f, "$->nb[1]", k.x)));
    assert_rejected(k, "stride");
    ir_place_loads(k.f, LOADS_AT_TOP);
    ck_assert_ptr_null(ir_check_dominance(k.f));
}
END_TEST

TEST(loads_go_to_the_innermost_block_that_holds_all_uses_and_only_if_needed)
{
    const Fixture k = new_function();
    const Code *nb = ir_load(k.f, "const long *", "nb", ir_code(k.f, "$->nb", k.x));
    const Code *shared = ir_load(k.f, "long", "shared", ir_code(k.f, "$[1]", nb));
    const Code *local = ir_load(k.f, "long", "local", ir_code(k.f, "$[2]", nb));
    ir_load(k.f, "long", "unused", ir_code(k.f, "$[3]", nb));
    use(k, k.x);
    ir_if(k.f, ir_code(k.f, "$->rows", k.x));
    use(k, shared);
    ir_else(k.f);
    use(k, shared);
    use(k, local);
    ir_end(k.f);
    ck_assert_str_eq(text_of(k), "void kernel(const Window *x)\n"
                                 "{\n"
                                 "    use(x);\n"
                                 "    const long *nb = x->nb;\n"
                                 "    long shared = nb[1];\n"
                                 "    if (x->rows) {\n"
                                 "        use(shared);\n"
                                 "    } else {\n"
                                 "        use(shared);\n"
                                 "        long local = nb[2];\n"
                                 "        use(local);\n"
                                 "    }\n"
                                 "}\n");
}
END_TEST
