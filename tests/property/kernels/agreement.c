/* Random `generate` rules, each with a test in which it fires. `solder test` then compares compiled
 * C, and the interpreter on the GPU's schedules, with ggml. FIRST_SET and SETS in the environment
 * choose other rules. */
#include "tests/support/command.h"
#include "tests/support/random.h"

#include <stdlib.h>

enum { RULES_IN_A_SET = 6, MOST_STEPS = 7 };

/* One rule and its test, as they are written. Step n is `vN`, and v0 is an input. */
typedef struct {
    Random *random;
    int columns, rows, steps;
    const char *pattern, *bindings, *graph, *outputs;
} Draft;

#define ANY_OF(d, choices) (choices)[below((d)->random, COUNT_OF(choices))]

static void add_step(Draft *d, const char *in_rule, const char *in_test)
{
    d->steps++;
    d->pattern = TEXT("%s    v%d = %s\n", d->pattern, d->steps, in_rule);
    d->graph = TEXT("%s    v%d = %s\n", d->graph, d->steps, in_test);
}

static const char *new_input(Draft *d, const char *type, const char *shape, const char *qualifiers)
{
    const char *name = TEXT("a%d", d->steps);
    d->graph = TEXT("%s    %s = input %s[%s]\n", d->graph, name, type, shape);
    d->bindings = TEXT("%s, in %s: %s", d->bindings, name, qualifiers);
    return name;
}

static void add_function(Draft *d)
{
    static const char *const ops[] = {"silu", "sigmoid", "tanh", "relu",
                                      "neg",  "abs",     "sin",  "softplus"};
    const int first = below(d->random, COUNT_OF(ops));
    const char *op = ops[first], *other = ops[(first + 1) % (int)COUNT_OF(ops)];
    add_step(d, TEXT("%s|%s(v%d)", op, other, d->steps),
             TEXT("%s(v%d)", chance(d->random, 50) ? op : other, d->steps));
}

static void add_norm(Draft *d)
{
    static const char *const ops[] = {"rms_norm", "norm", "l2_norm", "soft_max"};
    const char *op = ANY_OF(d, ops);
    add_step(d, TEXT("%s(v%d)", op, d->steps),
             TEXT("%s(v%d%s)", op, d->steps, op[0] == 's' ? "" : ", eps = 0.01"));
}

static void add_operand(Draft *d)
{
    static const char *const ops[] = {"add", "sub", "mul"};
    const char *shapes[] = {TEXT("%d, %d, 2", d->columns, d->rows), TEXT("%d", d->columns),
                            TEXT("1, %d", d->rows), "1, 1, 2"};
    const char *operand = new_input(d, "f32", ANY_OF(d, shapes), "rows broadcast");
    const char *step = TEXT("%s(v%d, %s)", ANY_OF(d, ops), d->steps, operand);
    add_step(d, step, step);
}

/* A value that is used twice may have to be kept from one pass for the next. */
static void add_shortcut(Draft *d)
{
    const char *step = TEXT("%s(v%d, v%d)", chance(d->random, 50) ? "add" : "mul", d->steps,
                            below(d->random, d->steps + 1));
    add_step(d, step, step);
}

static void add_row_mean(Draft *d)
{
    const int of = below(d->random, d->steps + 1);
    add_step(d, TEXT("sub(v%d, broadcast[0] mean(v%d))", d->steps, of),
             TEXT("sub(v%d, mean(v%d))", d->steps, of));
}

static void add_gathered_rows(Draft *d)
{
    const char *table = new_input(d, chance(d->random, 50) ? "f16" : "f32",
                                  TEXT("%d, 9", d->columns), "f32|f16 broadcast");
    d->graph = TEXT("%s    ids%d = input i32[%d]\n", d->graph, d->steps, d->rows);
    d->bindings = TEXT("%s, in ids%d: i32", d->bindings, d->steps);
    add_step(d, TEXT("add(v%d, broadcast get_rows(%s, ids%d))", d->steps, table, d->steps),
             TEXT("add(v%d, get_rows(%s, ids%d))", d->steps, table, d->steps));
}

static void add_output(Draft *d, bool in_place)
{
    d->bindings = TEXT("%s, out v%d%s", d->bindings, d->steps, in_place ? ": reuses(v0)" : "");
    d->outputs = TEXT("%s    output v%d\n", d->outputs, d->steps);
}

/* Each side is a stage of its own, so no result may take the place of v0. */
static void end_with_join(Draft *d)
{
    const int other = below(d->random, d->steps + 1);
    add_step(d, TEXT("concat(v%d, v%d)", d->steps, other),
             TEXT("concat(v%d, v%d, dim = %d)", d->steps, other, below(d->random, 4)));
    add_function(d);
    add_output(d, false);
}

static const char *random_rule(Random *random, int number)
{
    static void (*const makers[])(Draft *) = {add_function, add_norm,         add_norm,
                                              add_operand,  add_operand,      add_shortcut,
                                              add_row_mean, add_gathered_rows};
    static const int widths[] = {3, 20, 64, 200, 1100};
    Draft d = {random, .pattern = "", .bindings = "in v0", .outputs = ""};
    d.columns = ANY_OF(&d, widths);
    d.rows = 2 + below(random, 4);
    d.graph = TEXT("    v0 = input f32[%d, %d, 2]\n", d.columns, d.rows);
    const bool joins = number % 3 == 2;
    for (const int steps = 4 + below(random, MOST_STEPS - 3); d.steps < steps;) {
        ANY_OF(&d, makers)(&d);
        if (d.steps == steps || chance(random, 25))
            add_output(&d, chance(random, 50) && !joins);
    }
    if (joins)
        end_with_join(&d);
    return TEXT(
        "rule r%d {\n%s    generate(%s)\n}\n\ntest \"r%d\" {\n%s%s    expect r%d fires\n}\n\n",
        number, d.pattern, d.bindings, number, d.graph, d.outputs, number);
}

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static void expect_agreement(Outcome outcome, const char *rules, long set)
{
    if (outcome.status != 0)
        fprintf(stderr, "%s%s%s", rules, outcome.out, outcome.err);
    ck_assert_msg(outcome.status == 0, "replay: FIRST_SET=%ld SETS=1 make test-property-kernels",
                  set);
    for (int i = 0; i < RULES_IN_A_SET; i++)
        assert_contains(outcome.out, TEXT("r%d agrees with ggml", i));
}

/* The validation layer has spirv-val look at each module. */
static void expect_agreement_on_vulkan(const char *rules, long set)
{
#ifdef LAVAPIPE
    setenv("VK_ICD_FILENAMES", LAVAPIPE, true);
    setenv("SOLDER_VULKAN_VALIDATE", "1", true);
    for (int specialized = 0; specialized < 2; specialized++)
        expect_agreement(SOLDER_WITH((Setup){.input = rules}, "test", "-", "-v", "--written-only",
                                     "--device", "vulkan", specialized ? "--specialize" : NULL),
                         rules, set);
#else
    (void)rules, (void)set;
#endif
}

TEST(compiled_and_interpreted_kernels_of_random_rules_agree_with_ggml)
{
    const long first = setting("FIRST_SET", 0);
    for (long set = first; set < first + setting("SETS", 1); set++) {
        Random random = {(uint64_t)set};
        const char *rules = "use ggml\n\n";
        for (int i = 0; i < RULES_IN_A_SET; i++)
            rules = TEXT("%s%s", rules, random_rule(&random, i));
        const Setup setup = {.input = rules};
        expect_agreement(SOLDER_WITH(setup, "test", "-", "-v"), rules, set);
        expect_agreement(SOLDER_WITH(setup, "test", "-", "-v", "--device", "interpreter"), rules,
                         set);
        expect_agreement(
            SOLDER_WITH(setup, "test", "-", "-v", "--device", "interpreter", "--specialize"), rules,
            set);
        expect_agreement_on_vulkan(rules, set);
    }
}
END_TEST

static const char *const RULE_FILES[] = {"shapes", "quantized", "choices", "in_place"};
static const char *const DEVICES[][2] = {
    {"cpu", NULL}, {"interpreter", NULL}, {"interpreter", "--specialize"}};

TEST_EACH(the_rules_written_for_the_composer_agree_with_ggml,
          COUNT_OF(RULE_FILES) * COUNT_OF(DEVICES))
{
    const char *const *device = DEVICES[(size_t)_i % COUNT_OF(DEVICES)];
    const char *file =
        TEXT("tests/gen/kernel/%s.solder", RULE_FILES[(size_t)_i / COUNT_OF(DEVICES)]);
    const Outcome outcome =
        SOLDER("test", file, "-v", "--written-only", "--device", device[0], device[1]);
    ck_assert_msg(outcome.status == 0, "%s%s", outcome.out, outcome.err);
    assert_contains(outcome.out, "agrees with ggml");
    ck_assert_msg(!strstr(outcome.out, "skip"), "%s", outcome.out);
}
END_TEST
