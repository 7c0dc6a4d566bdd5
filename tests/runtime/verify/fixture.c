#include "tests/runtime/verify/fixture.h"

#include <stdio.h>
#include <stdlib.h>

enum { SCRATCH_ELEMENTS = 16 };

static const char punctuation[] = " ,:;()";

solder_graph *graph;
static solder_plan *last_plan;

void start_graph(solder_graph *fresh)
{
    solder_plan_destroy(last_plan);
    solder_graph_destroy(graph);
    last_plan = NULL;
    graph = fresh;
}

void start_chain(void)
{
    start_graph(toy_graph());
    toy_output(graph, toy_node(graph, TOY_SQR, toy_node(graph, TOY_NEG, toy_input(graph, 4, 4))));
}

static bool take_word(const char **at, const char *word)
{
    const size_t length = strcspn(*at, punctuation);
    if (length != strlen(word) || strncmp(*at, word, length) != 0)
        return false;
    *at += length + strspn(*at + length, punctuation);
    return true;
}

static int32_t take_number(const char **at)
{
    char *end;
    const long number = strtol(*at, &end, 10);
    if (end == *at)
        ck_abort_msg("cannot read a plan at \"%s\"", *at);
    *at = end + strspn(end, punctuation);
    return (int32_t)number;
}

static void take_group(solder_plan *plan, const char **at, const char *rule)
{
    solder_id covers[SOLDER_MAX_COVERS];
    size_t count = 0;
    while (**at == '-' || (**at >= '0' && **at <= '9'))
        covers[count++] = take_number(at);
    toy_group_of(plan, rule, covers, count);
}

static void take_binding(solder_plan *plan, const char **at)
{
    if (take_word(at, "in"))
        toy_read(plan, "in", take_number(at));
    else if (take_word(at, "source"))
        toy_read(plan, "source", take_number(at));
    else if (take_word(at, "out"))
        toy_write(plan, "out", take_number(at));
    else if (take_word(at, "get"))
        toy_bind_scratch(plan, "get", SOLDER_READ, take_number(at));
    else if (take_word(at, "put"))
        toy_bind_scratch(plan, "put", SOLDER_WRITE, take_number(at));
    else if (take_word(at, "reuses"))
        toy_reuses(plan, "in");
    else if (take_word(at, "overlaps"))
        toy_overlaps(plan, "in");
    else
        ck_abort_msg("cannot read a plan at \"%s\"", *at);
}

static void take_phrase(solder_plan *plan, const char **at)
{
    if (take_word(at, "fused")) {
        take_group(plan, at, "rule");
    } else if (take_word(at, "unfused")) {
        take_group(plan, at, NULL);
    } else if (take_word(at, "run")) {
        toy_command(plan, "k");
    } else if (take_word(at, "copy")) {
        toy_command(plan, "copy");
    } else if (take_word(at, "after")) {
        const int32_t dep = take_number(at);
        toy_after(plan, dep);
    } else if (take_word(at, "scratch")) {
        toy_scratch(plan, SCRATCH_ELEMENTS, SOLDER_NONE);
    } else if (take_word(at, "encoding")) {
        toy_scratch(plan, SCRATCH_ELEMENTS, take_number(at));
    } else {
        take_binding(plan, at);
    }
}

solder_plan *plan_of(const char *words)
{
    solder_plan_destroy(last_plan);
    last_plan = solder_plan_create(graph, take_word(&words, "placed"));
    while (*words)
        take_phrase(last_plan, &words);
    return last_plan;
}

static void note_fault(void *context, const solder_fault *fault)
{
    Verdict *verdict = context;
    const size_t length = strlen(verdict->text);
    snprintf(verdict->text + length, sizeof verdict->text - length, "%s: %s\n",
             solder_fault_name(fault->kind), fault->message);
    verdict->faults[verdict->count] = *fault;
    verdict->faults[verdict->count++].message = NULL;
}

const Verdict *judge(const solder_plan *plan)
{
    static Verdict verdict;
    solder_error error;
    verdict.count = 0;
    verdict.text[0] = '\0';
    verdict.status = solder_verify(plan, note_fault, &verdict, &error);
    if (verdict.status != (verdict.count > 0 ? SOLDER_INVALID : SOLDER_OK))
        ck_abort_msg("status %d with %zu faults", verdict.status, verdict.count);
    return &verdict;
}
