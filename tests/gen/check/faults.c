/* Each fault in a rule gets one error that names it, and advice. */
#include "tests/support/rules.h"
#include "tests/support/test.h"

typedef struct {
    const char *text;
    const char *error;
    const char *note; /* or NULL */
} Fault;

#define RULE(body) " rule r { " body " }"
#define EMIT " emit k(in x, out y)"
#define NEG(rest) RULE("y = neg(x) " rest)
#define WHERE(condition) NEG("where " condition EMIT)
#define STEPS(steps) RULE(steps EMIT)

static const Fault patterns[] = {
    {STEPS("y = rms_nrom(x)"), "unknown op 'rms_nrom'", "did you mean 'rms_norm'?"},
    {STEPS("y = matmul(x, x)"), "unknown op 'matmul'", "`solder ops` lists the ops"},
    {STEPS("y = mul_mat(x, x, prec = f32)"), "'f32' is not a constant of the enum", "prec_f32"},
    {STEPS("y = add(x)"), "add takes 2 operands, not 1", "the op table has add(a, b)"},
    {STEPS("y = soft_max(x, x, x, x)"), "takes 1 to 3 operands, not 4", "(x, mask?, sinks?)"},
    {STEPS("y = map_custom1(x)"), "map_custom1 is a custom op", NULL},
    {STEPS("y = opt_step_adamw(x, x, x, x, x)"), "writes its operand 'm'", NULL},
    {STEPS("y = add(x, x, commutes = true)"), "a rule can only forbid commuting", NULL},
    {STEPS("y = sub(x, x, commutes = false)"), "the operands of sub never commute", NULL},
    {NEG("emit k(in x, out y, first = x.node)"), "'x' is not a single step", "with 'in'"},
    {NEG("generate(in x, out y, last = y.node)"), "a generated kernel has no use for a node", NULL},
    {STEPS("y = neg|neg(x)"), "neg is in this set twice", NULL},
    {STEPS("y = neg|view(x)"), "cannot mix views with ops that compute", "'or'"},
    {STEPS("y = neg*(x)"), "only views can be repeated with '*'", NULL},
    {STEPS("y = add(x, x?)"), "the operand 'b' of add is not optional", "add?(...)"},
    {STEPS("m = neg(x) y = soft_max(x, m?)"), "'m' is a step, and only a free operand", NULL},
    {STEPS("y = neg(broadcast x)"), "neg never repeats its operand 'x'", NULL},
    {STEPS("y = neg(x or x)"), "both alternatives are 'x'", NULL},
    {STEPS("y = neg(x) y = neg(y)"), "'y' is defined twice", "this is the first"},
    {STEPS("y = add(x, z) z = neg(y)"), "is defined in terms of itself", NULL},
    {STEPS("y = neg(x) a = b b = a"), "'b' is defined in terms of itself", NULL},
    {RULE("y = neg(x) z = neg(w) emit k(in x, in w, out y, out z)"), "'z' is not connected to 'y'",
     "must share a value"},
    {RULE("y = add?(neg(x), b) z = abs(b) emit k(in x, in b, out y, out z, added = has(y))"),
     "cannot be found from the rest", "optional parts are absent"},
    {RULE("optional { y = neg(x) }" EMIT), "has no node that is always there", NULL},
    {STEPS("optional { n = abs(x) } y = neg(n)"), "a step outside always needs it", "'n or ...'"},
    {NEG("optional { where true }" EMIT), "has no step of its own", NULL},
    {RULE("y = view(x) emit k(in x)"), "rule 'r' covers no node", NULL},
    {RULE(EMIT), "rule 'r' has no step", NULL},
    {NEG(""), "rule 'r' emits nothing", "emit KERNEL"},
    {STEPS("y = add{3,2}(x, terms)"), "a chain's bounds are {fewest,most}, from 1 to 32", NULL},
    {STEPS("y = add{2,3}(x, x)"), "'x' is the list of this chain's terms", NULL},
    {STEPS("y = neg(slices(x, 1))"), "slices(...) belongs in a chain", NULL},
    {STEPS("y = neg(slice(x, 4, 0, 1))"), "an axis is a number from 0 to 3", NULL},
    {STEPS("y = neg(x) output y"), "this statement belongs in a test", NULL},
    {"pattern p(a) = neg(p(a))" STEPS("y = p(x)"), "pattern 'p' is written in terms of itself",
     NULL},
    {"pattern p(a) = neg(a)" STEPS("y = p(x, x)"), "pattern 'p' takes 1 argument, not 2",
     "declared here"},
    {"pattern neg(a) = abs(a)", "pattern 'neg' has the name of an op", NULL},
    {"pattern p(a) = abs(a) pattern p(a) = neg(a)", "pattern 'p' is defined twice", NULL},
    {"pattern unused(a) = sigmod(a)", "unknown op 'sigmod'", "did you mean 'sigmoid'?"},
    {NEG(EMIT) NEG(EMIT), "rule 'r' is defined twice", "this is the first"},
    {"rule r priority 1000001 { y = neg(x)" EMIT "}", "a priority is from", NULL},
};

static const Fault expressions[] = {
    {WHERE("x.ne[0]"), "expected a condition, but this is an integer", "!= 0"},
    {WHERE("x == 1"), "expected a number, but this is a tensor", "x.ne[0]"},
    {WHERE("x.type == 1"), "expected a type, but this is an integer", NULL},
    {WHERE("x.type < f16"), "expected a number, but this is a type", NULL},
    {WHERE("x.type == f61"), "unknown name 'f61'", "did you mean 'f16'?"},
    {WHERE("x.ne[0] % 1.5 == 0"), "expected an integer, but this is a float", NULL},
    {WHERE("x.ne[0] < 1e39"), "too large for a float", NULL},
    {WHERE("x.ne[4] == 1"), "an axis is a number from 0 to 3", NULL},
    {WHERE("x.ne > 1"), "'.ne' is several values", NULL},
    {WHERE("x.ne == 1"), "expected '.ne', '.nb' or '.attrs' here too", NULL},
    {WHERE("x.offset == 0"), "'x' has no field or attribute 'offset'", "only a view step"},
    {WHERE("x.byts == 0"), "no field or attribute 'byts'", "did you mean 'bytes'?"},
    {WHERE("q.ne[0] == 1"), "no step or operand is named 'q'", NULL},
    {WHERE("len(x) == 1"), "'x' is not a list or a chain", NULL},
    {WHERE("is_wieght(x)"), "unknown function 'is_wieght'", "did you mean 'is_weight'?"},
    {WHERE("fits(x)"), "unknown function 'fits'", "extern fits(tensor) -> bool"},
    {"extern f(int) -> bool" WHERE("f(x)"), "expected an integer, but this is a tensor", NULL},
    {"extern f(int) -> bool" WHERE("f(1, 2)"), "f takes 1 argument, not 2", NULL},
    {"extern f(text) -> bool", "an extern takes tensor, int and float, not 'text'", NULL},
    {"extern f(int) -> bool extern f(int) -> int", "extern 'f' is declared differently", NULL},
    {STEPS("y = argsort(x, order = neox)"), "a value of 'order', but this is one of 'rope_mode'",
     NULL},
    {STEPS("y = argsort(x, order = dsc)"), "unknown name 'dsc'", "did you mean"},
    {STEPS("y = rms_norm(x, eps = 1, eps = 2)"), "'eps' is given twice", NULL},
    {STEPS("n = norm(x) y = scale(n) where n.eps > 0, y.factor > 0, n.attrs == y.attrs"),
     "do not have the same fields", NULL},
    {NEG("x: [1, 2, 3, 4, 5]" EMIT), "a shape has at most 4 axes", NULL},
    {RULE("y = add{2,3}(x, terms) emit k(in x, in terms, out y, n = terms.ne[0])"),
     "'terms' is a list, and only 'where'", NULL},
};

static const Fault kernels[] = {
    {STEPS("y = rms_norm(x)"), "rms_norm has an attribute 'eps' that this rule never uses",
     "pass it to the kernel (eps = y.eps), or waive it with rms_norm(x, eps = _)"},
    {RULE("y = rms_norm(x) emit k(in x, out y, eps = y.esp)"), "no field or attribute 'esp'",
     "did you mean 'eps'?"},
    {STEPS("y = rms_norm(x, epsilon = 1)"), "no field or attribute 'epsilon'",
     "it has the attribute eps, and the fields"},
    {RULE("y = scale(x) emit k(in x, out y, s = y.s)"), "no field or attribute 's'",
     "the attributes factor, bias,"},
    {RULE("n = rms_norm(x) y = mul(n, w) generate(in x, in w)"), "never stores the result 'y'",
     "bind it: out y"},
    {RULE("s = neg(x) y = rms_norm(s) generate(in x, out s)"), "never stores the result 'y'", NULL},
    {NEG("generate(in x)"), "never stores the result 'y'", NULL},
    {NEG("generate(in x, out y) generate(in y)"), "this kernel stores nothing", NULL},
    {RULE("sum = rms_norm(x) generate(in x, out smu)"), "no step or operand is named 'smu'", NULL},
    {RULE("n = rms_norm(x) y = mul(m, w) generate(in x, in w, out y)"), "no step is named 'm'",
     "did you mean 'n'"},
    {RULE("n = rms_norm(x) emit k(in x, out n, eps = m.eps)"), "no step or operand is named 'm'",
     NULL},
    {RULE("n = rms_norm(x) emit k(in x, out n, eps = n.esp)"), "no field or attribute 'esp'", NULL},
    {STEPS("y = ggml_mul_mat(w, x)"), "unknown op 'ggml_mul_mat'", "did you mean 'mul_mat'?"},
    {STEPS("y = GGML_OP_SOFT_MAX(x)"), "unknown op", "did you mean 'soft_max'?"},
    {NEG("emit k(in x: rows out y)"), "a comma is missing before 'out'", NULL},
    {"pattern p(a) = neg(a b)\n" STEPS("y = p(x)"), "but found 'b'", NULL},
    {STEPS("y = add(x, b)"), "the operand 'b' is never passed to the kernel", "bind it: in b"},
    {RULE("n = neg(x) y = add(n, b) emit k(in x, out y) emit l(in b, out n)"),
     "cannot store 'y' yet: it depends on 'b', which only a later command reads",
     "bind that here too, or store 'y' later"},
    {STEPS("y = add(x, view(b))"), "the operand 'b' is never passed", NULL},
    {STEPS("m = context abs(x) y = add(x, m)"), "the operand 'm' is never passed", NULL},
    {STEPS("y = silu|relu(x)"), "never told which of silu|relu matched", "op = y.op"},
    {STEPS("n = abs?(x) y = neg(n)"), "never told whether this abs matched", "has(n)"},
    {STEPS("y = silu|relu|abs(x) where y.op != abs"), "never told which of silu|relu|abs", NULL},
    {STEPS("a = abs?(neg(x)) y = sqr?(a) where has(a) || has(y)"),
     "never told whether this sqr matched", NULL},
    {RULE("a = abs?(neg(x)) y = sqr?(a) emit k(in x, out y, any = has(a) || has(y))"),
     "never told whether this sqr matched", NULL},
    {NEG("emit k(in x, out y, out x)"), "cannot store 'x': it is a free operand", "names a step"},
    {NEG("emit k(in x, in y)"), "cannot read 'y': it is computed by this rule", "'context'"},
    {RULE("sum = neg(x) emit k(in x, out smu)"), "no step or operand is named 'smu'",
     "did you mean 'sum'?"},
    {NEG("emit k(in x, out y, x = 1)"), "two parameters named 'x'", NULL},
    {NEG("emit k(in x, out y, n = y)"), "a scalar cannot be a tensor", "write y.node"},
    {NEG("emit k(in x, out y, n = x)"), "a scalar cannot be a tensor", "bind it: in x"},
    {NEG("emit k(in x: brodcast, out y)"), "unknown qualifier or type 'brodcast'",
     "did you mean 'broadcast'?"},
    {NEG("emit k(in x: f16|f33, out y)"), "unknown type 'f33'", "did you mean 'f32'?"},
    {NEG("emit k(in x: rows strided, out y)"), "'x' has a layout already", NULL},
    {NEG("emit k(in x: reuses(x), out y)"), "'reuses' belongs on an 'out' binding", NULL},
    {NEG("emit k(in x, out y: reuses(y))"), "'y' is not an 'in' binding of this kernel", NULL},
    {NEG("scratch s = f32[1] emit k(in x, in s, out y)"), "read before any command writes it",
     NULL},
    {NEG("scratch y = f32[1] emit k(in x)"), "'y' is defined twice", NULL},
    {NEG("when true {" EMIT "} else { emit j(out y) }"), "the operand 'x' is never passed",
     "each variant must"},
    {NEG("when true {" EMIT "}" EMIT), "nothing can be emitted after a 'when'", NULL},
    {NEG("when true { z = neg(y)" EMIT "}"), "a variant holds only", NULL},
    {RULE("y = argsort(x) generate(in x, out y)"), "argsort has no formula", "'emit'"},
    {RULE("n = neg(x) y = add(n, x) emit k(in x, out n) generate(in n, out y)"),
     "the operand 'x' is never passed", NULL},
    {NEG(EMIT) "rule s { y = neg(x) emit k(in x, out y, n = 1) }",
     "kernel 'k' has another signature in rule 'r'", "parameter 3 is 'nothing' there, not 'int n'"},
    {NEG("generate(in x, out y)") "rule s { y = abs(x) emit r(in x, out y) }",
     "kernel 'r' is generated for one rule", NULL},
};

static size_t count_errors(const Diagnostics *diagnostics)
{
    size_t count = 0;
    for (size_t i = 0; i < diagnostics->all.count; i++)
        count += diagnostics->all.at[i].severity == SEVERITY_ERROR;
    return count;
}

static void assert_fault(Fault fault)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert_msg(!generate_rules(diagnostics, fault.text, (GenerateOptions){0}), "accepted: %s",
                  fault.text);
    assert_contains(printed(diagnostics), fault.error);
    if (fault.note)
        assert_contains(printed(diagnostics), fault.note);
    ck_assert_msg(count_errors(diagnostics) == 1, "%s", printed(diagnostics));
}

TEST(the_rule_that_the_faults_are_put_into_is_fine)
{
    ck_assert_uint_eq(generated_from(WHERE("true"), (GenerateOptions){0})->program->rules.count, 1);
}
END_TEST

TEST_EACH(a_fault_in_a_pattern_is_named, COUNT_OF(patterns))
{
    assert_fault(patterns[_i]);
}
END_TEST

TEST_EACH(a_fault_in_an_expression_is_named, COUNT_OF(expressions))
{
    assert_fault(expressions[_i]);
}
END_TEST

TEST_EACH(a_fault_in_what_a_kernel_gets_is_named, COUNT_OF(kernels))
{
    assert_fault(kernels[_i]);
}
END_TEST

TEST(a_kernel_need_not_be_told_what_follows_from_the_rest)
{
    const char *linked =
        RULE("a = abs?(neg(x)) y = sqr?(a) where has(a) != has(y) emit k(in x, out y, a = has(a))");
    const char *last = RULE(
        "a = abs(x) b = neg(x) y = a or b or sqr(x) emit k(in x, out y, a = has(a), b = has(b))");
    ck_assert_ptr_nonnull(generated_from(linked, (GenerateOptions){0}));
    ck_assert_ptr_nonnull(generated_from(last, (GenerateOptions){0}));
}
END_TEST

TEST(all_faults_of_a_file_come_in_one_run)
{
    Diagnostics *diagnostics = new_diagnostics();
    generate_rules(
        diagnostics,
        "rule a { y = mull(rms_norm(x), w) where w.ne[9] == 1 emit a(in x, in w: f17, out y) }"
        "rule b { y = add(x, b) emit b(in x, out y) }"
        "rule c { optional { y = neg(x) } emit c(in x, out y) }",
        (GenerateOptions){0});
    ck_assert_msg(count_errors(diagnostics) == 6, "%s", printed(diagnostics));
}
END_TEST

TEST(a_syntax_error_hides_no_fault_of_another_rule)
{
    Diagnostics *diagnostics = new_diagnostics();
    ck_assert(!generate_rules(diagnostics, "rule a { y = neg(x }\n" STEPS("y = mull(x)"),
                              (GenerateOptions){0}));
    assert_contains(printed(diagnostics), "unknown op 'mull'");
    ck_assert_uint_eq(count_errors(diagnostics), 2);
}
END_TEST

TEST(an_error_points_at_the_op_and_says_what_to_do)
{
    Diagnostics *diagnostics = new_diagnostics();
    generate_rules(diagnostics, "\nrule r {\n    n = rms_norm(x)\n    emit k(in x, out n)\n}",
                   (GenerateOptions){0});
    ck_assert_str_eq(
        printed(diagnostics),
        "test.solder:3:9: error: rms_norm has an attribute 'eps' that this rule never uses\n"
        "    3 |     n = rms_norm(x)\n"
        "      |         ^~~~~~~~\n"
        "note: pass it to the kernel (eps = n.eps), or waive it with rms_norm(x, eps = _)\n");
}
END_TEST
