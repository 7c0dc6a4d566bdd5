#include "tests/property/example.h"

/* A smaller example has other addresses and orders, so it gets several tries at failing. */
enum { TRIES = 12 };

typedef struct {
    Example *example;
    Finding *finding;
    Example smaller;
} Shrinker;

static bool keep_if_failing(Shrinker *s)
{
    Tally tally = {0};
    Finding finding;
    for (int i = 0; i < TRIES; i++, s->smaller.seed++) {
        if (!check_example(&s->smaller, &tally, &finding) &&
            finding.property == s->finding->property) {
            *s->example = s->smaller;
            *s->finding = finding;
            return true;
        }
    }
    return false;
}

static bool drop_rule(Shrinker *s, int index)
{
    s->smaller = *s->example;
    s->smaller.active.at[index] = s->smaller.active.at[--s->smaller.active.count];
    return keep_if_failing(s);
}

/* All that needs it goes with it. */
static bool drop_tensor(Shrinker *s, solder_id dropped)
{
    const Graph *graph = &s->example->graph;
    solder_id new_ids[MAX_TENSORS];
    s->smaller = *s->example;
    s->smaller.graph.count = 0;
    for (solder_id id = 0; id < graph->count; id++) {
        Tensor tensor = graph->at[id];
        new_ids[id] = s->smaller.graph.count;
        tensor.base = new_ids[tensor.base];
        bool stays = id != dropped && tensor.base != NONE;
        for (int i = 0; i < MAX_OPERANDS && tensor.src[i] != NONE; i++) {
            tensor.src[i] = new_ids[tensor.src[i]];
            stays &= tensor.src[i] != NONE;
        }
        new_ids[id] = stays ? graph_append(&s->smaller.graph, tensor) : NONE;
    }
    return keep_if_failing(s);
}

static bool change_tensor(Shrinker *s, solder_id changed, Tensor tensor)
{
    s->smaller = *s->example;
    s->smaller.graph.count = 0;
    for (solder_id id = 0; id < s->example->graph.count; id++)
        graph_append(&s->smaller.graph, id == changed ? tensor : s->example->graph.at[id]);
    return keep_if_failing(s);
}

static bool simplify_tensor(Shrinker *s, solder_id id)
{
    const Tensor tensor = s->example->graph.at[id];
    Tensor leaf = {.window = tensor.window, .base = id, .src = {NONE, NONE, NONE}};
    Tensor plain = tensor;
    plain.flags = 0;
    if (tensor.op != LEAF && tensor.base == id && change_tensor(s, id, leaf))
        return true;
    for (int i = 0; i < MAX_OPERANDS && !(BIT(tensor.op) & VIEW_OPS); i++) {
        Tensor detached = tensor;
        detached.src[i] = 0;
        if (tensor.src[i] > 0 && i != OPS[tensor.op].destination && change_tensor(s, id, detached))
            return true;
    }
    return tensor.flags && change_tensor(s, id, plain);
}

void shrink_example(Example *example, Finding *finding)
{
    static Shrinker s;
    s.example = example;
    s.finding = finding;
    for (bool shrank = true; shrank;) {
        shrank = false;
        for (int i = example->active.count; i-- > 0;)
            shrank |= drop_rule(&s, i);
        for (solder_id id = example->graph.count; id-- > 0;)
            if (id < example->graph.count)
                shrank |= drop_tensor(&s, id) || simplify_tensor(&s, id);
    }
}
