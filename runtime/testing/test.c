/* A test that an author wrote. */
#include "runtime/testing/coverage.h"
#include "runtime/testing/derive.h"

#include <errno.h>
#include <solder/json.h>
#include <string.h>

struct solder_test {
    Pool pool;
    solder_session *session;
    solder_graph *graph; /* NULL after a fault in building it */
    bool captured, planned;
    Answers answers;
    Outcome outcome;
    VECTOR(size_t) firing; /* the rules that it expects to fire */
    Text failure;
};

static Text *fail_at(solder_test *test, int line)
{
    solder_say(&test->failure, "%s:%d: ", test->session->current->file, line);
    return &test->failure;
}

static void lose_graph(solder_test *test, const char *name, const char *cause)
{
    solder_say(fail_at(test, test->session->current->line), "%s: %s\n", name, cause);
    solder_graph_destroy(test->graph);
    test->graph = NULL;
}

solder_test *solder_test_begin(solder_session *session, uint32_t release)
{
    Pool pool = solder_pool(NULL);
    solder_test *test = solder_pool_zeroed(&pool, 1, sizeof *test);
    ck_assert_msg(test, "out of memory");
    test->pool = pool;
    test->session = session;
    test->graph = solder_graph_create(session->suite->rules->dialect, "test", release, NULL);
    if (!test->graph)
        lose_graph(test, "the graph", "out of memory");
    return test;
}

void solder_test_add(solder_test *test, solder_id id, solder_tensor_info tensor)
{
    solder_error error;
    tensor.size = sizeof tensor;
    if (test->graph && (size_t)id != solder_graph_count(test->graph))
        lose_graph(test, "the graph", "a tensor is out of order");
    if (test->graph && solder_graph_add(test->graph, &tensor, &error) != SOLDER_OK)
        lose_graph(test, "the graph", error.message);
}

void solder_test_load(solder_test *test, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        lose_graph(test, path, strerror(errno));
        return;
    }
    solder_error error;
    solder_graph_destroy(test->graph);
    test->captured = true;
    if (solder_json_read_graph(file, test->session->suite->rules->dialect, NULL, &test->graph,
                               &error) != SOLDER_OK)
        lose_graph(test, path, error.message);
    fclose(file);
}

void solder_test_set_extern(solder_test *test, const char *name, int64_t answer)
{
    test->session->exhausted |= !PUSH(&test->pool, &test->answers, (Answer){name, answer});
}

void solder_test_plan(solder_test *test, bool placed)
{
    solder_session *session = test->session;
    const Question question = {.suite = session->suite,
                               .file = session->current->file,
                               .placed = placed,
                               .answers = &test->answers};
    if (!test->graph)
        return;
    Text fault = {0};
    test->planned = solder_outcome_plan(&test->outcome, test->graph, &question, &fault);
    if (test->planned)
        solder_coverage_mark(session, &test->outcome, false);
    else
        solder_say(fail_at(test, session->current->line), "%s", fault.at);
}

/* Returns false if there is nothing to judge, which has then failed the test. */
static bool find_rule(solder_test *test, int line, const char *name, size_t *rule)
{
    const solder_rules *rules = test->session->suite->rules;
    for (*rule = 0; *rule < rules->count; ++*rule)
        if (!strcmp(solder_rules_name(rules, *rule), name))
            return test->planned;
    solder_say(fail_at(test, line), "there is no rule %s: run `solder gen` again\n", name);
    return false;
}

static size_t fires_of(const solder_test *test, size_t rule)
{
    return solder_outcome_count(&test->outcome, rule, SOLDER_FIRED);
}

static void note_firing(solder_test *test, size_t rule)
{
    for (uint32_t i = 0; i < test->firing.count; i++)
        if (test->firing.at[i] == rule)
            return;
    test->session->exhausted |= !PUSH(&test->pool, &test->firing, rule);
}

void solder_expect_fires(solder_test *test, int line, const char *rule)
{
    size_t index;
    if (!find_rule(test, line, rule, &index))
        return;
    note_firing(test, index);
    if (fires_of(test, index) > 0)
        return;
    solder_say(fail_at(test, line), "expected %s to fire, but\n", rule);
    solder_say_rule(&test->failure, &test->outcome, index);
}

void solder_expect_count(solder_test *test, int line, const char *rule, size_t count)
{
    size_t index;
    if (!find_rule(test, line, rule, &index))
        return;
    if (count > 0)
        note_firing(test, index);
    if (fires_of(test, index) == count)
        return;
    solder_say(fail_at(test, line), "expected %s to fire %zu time%s, not %zu\n", rule, count,
               count == 1 ? "" : "s", fires_of(test, index));
    solder_say_rule(&test->failure, &test->outcome, index);
}

static bool was_refused(const Outcome *outcome, size_t rule, solder_guard guard)
{
    for (uint32_t i = 0; i < outcome->events.count; i++) {
        const solder_event *event = &outcome->events.at[i];
        if (event->rule == rule && event->outcome == SOLDER_REFUSED && event->guard == guard)
            return true;
    }
    return false;
}

void solder_expect_refused(solder_test *test, int line, const char *rule, solder_guard guard)
{
    size_t index;
    if (!find_rule(test, line, rule, &index) ||
        (fires_of(test, index) == 0 && was_refused(&test->outcome, index, guard)))
        return;
    solder_say(fail_at(test, line), "expected %s to be refused %s, but\n", rule,
               solder_guard_name(guard));
    solder_say_rule(&test->failure, &test->outcome, index);
}

void solder_expect_absent(solder_test *test, int line, const char *rule)
{
    size_t index;
    if (!find_rule(test, line, rule, &index) ||
        fires_of(test, index) + solder_outcome_count(&test->outcome, index, SOLDER_REFUSED) == 0)
        return;
    solder_say(fail_at(test, line), "expected %s not to match, but\n", rule);
    solder_say_rule(&test->failure, &test->outcome, index);
}

/* Check leaves a failed test by a jump, so everything is released first. */
void solder_test_end(solder_test *test)
{
    Text failure = test->failure;
    if (failure.length == 0 && test->session->derives && !test->captured)
        for (uint32_t i = 0; i < test->firing.count; i++)
            solder_derive_cases(test->session, test->graph, &test->answers, test->firing.at[i],
                                &failure);
    solder_outcome_release(&test->outcome);
    solder_graph_destroy(test->graph);
    solder_pool_release(&test->pool);
    ck_assert_msg(failure.length == 0, "%s", failure.at);
}
