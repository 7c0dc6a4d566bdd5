#include "runtime/plan/candidates.h"

/* A rule's budget is in turns of its matcher's loops. What one anchor leaves, the next may use. */
enum { OPENING_BUDGET = 1 << 16, BUDGET_PER_ANCHOR = 256, PRICE_OF_A_FORM = 8 };

enum { IDS_PER_BLOCK = 2048 };

typedef struct {
    solder_match match; /* first, so that a matcher's pointer leads back here */
    Pool *pool;
    const solder_planner *planner;
    const solder_plan_options *options;
    Candidates *found;
    const RankedRule *rule;
    int64_t *budgets; /* beside the planner's `anchored`, filled in when an op is first seen */
    bool *seen;
    solder_id *spare; /* room for forms, which never move */
    size_t spare_count;
    bool out_of_memory;
} Search;

static void report(const Search *s, solder_outcome outcome, int32_t site, solder_id node)
{
    const solder_event event = {.size = sizeof event,
                                .outcome = outcome,
                                .rule = s->rule->index,
                                .site = site,
                                .slot = SOLDER_NONE,
                                .node = node,
                                .witness = SOLDER_NONE};
    if (s->options->observe)
        s->options->observe(s->options->observer, &event);
}

void solder_trace_miss(solder_match *match, int32_t site, solder_id tensor)
{
    report((const Search *)match, SOLDER_MISSED, site, tensor);
}

static bool make_room(Search *s, size_t ids)
{
    if (s->spare_count < ids) {
        s->spare_count = ids > IDS_PER_BLOCK ? ids : IDS_PER_BLOCK;
        s->spare = solder_pool_alloc(s->pool, s->spare_count, sizeof *s->spare);
    }
    return s->spare && RESERVE(s->pool, s->found, 1U);
}

static size_t sort_covers(solder_id *covers, const solder_id *steps, size_t step_count)
{
    size_t count = 0;
    for (size_t i = 0; i < step_count; i++) {
        if (steps[i] == SOLDER_NONE)
            continue;
        size_t place = count++;
        for (; place > 0 && covers[place - 1] > steps[i]; place--)
            covers[place] = covers[place - 1];
        covers[place] = steps[i];
    }
    return count;
}

void solder_offer(solder_match *match, const void *form)
{
    Search *s = (Search *)match;
    const solder_rule *rule = s->rule->rule;
    match->budget -= PRICE_OF_A_FORM;
    if (match->budget < 0)
        return;
    if (!make_room(s, (size_t)rule->slot_count + rule->step_count)) {
        s->out_of_memory = true;
        return;
    }
    solder_id *copy = memcpy(s->spare, form, rule->slot_count * sizeof *copy);
    solder_id *covers = copy + rule->slot_count;
    const size_t size = sort_covers(covers, copy, rule->step_count);
    if (size == 0)
        return;
    s->spare = covers + size;
    s->spare_count -= rule->slot_count + size;
    const uint64_t key = (uint64_t)s->rule->priority_rank << KEY_RANK_SHIFT |
                         (uint64_t)(SOLDER_MAX_COVERS - size) << KEY_SIZE_SHIFT |
                         (uint64_t)covers[0];
    s->found->at[s->found->count++] = (Candidate){key, s->rule, copy};
}

static void try_rules(Search *s, solder_id anchor, solder_op op, Range range)
{
    const RankedRule *const *rules = s->planner->anchored + range.first;
    int64_t *budgets = s->budgets + range.first;
    if (!s->seen[op]) {
        s->seen[op] = true;
        for (uint32_t i = 0; i < range.count; i++)
            budgets[i] = OPENING_BUDGET;
    }
    for (uint32_t i = 0; i < range.count; i++) {
        s->rule = rules[i];
        s->match.budget = budgets[i] + BUDGET_PER_ANCHOR;
        rules[i]->rule->match(&s->match, anchor);
        budgets[i] = s->match.budget;
        if (budgets[i] < 0) {
            budgets[i] = 0;
            report(s, SOLDER_OVER_BUDGET, SOLDER_NONE, anchor);
        }
    }
}

/* Built back to front, so that each list comes out in graph order. */
static void list_uses(const solder_graph *graph, uint32_t *first_use, solder_use *uses)
{
    uint32_t count = 1;
    for (solder_id id = (solder_id)graph->tensors.count; id-- > 0;) {
        const solder_tensor *user = &graph->tensors.at[id];
        if (user->match_op == SOLDER_OP_LEAF && !(user->flags & SOLDER_COMPUTES))
            continue;
        for (uint32_t operand = user->src_count; operand-- > 0;) {
            const solder_id used = user->src[operand];
            if (used == SOLDER_NONE)
                continue;
            uses[count] = (solder_use){id, operand, first_use[used]};
            first_use[used] = count++;
        }
    }
}

static void try_anchors(Search *s)
{
    const solder_graph *graph = s->match.scene.graph;
    const solder_tensor *tensors = graph->tensors.at;
    const Range *by_op = s->planner->by_op;
    for (solder_id id = 0, count = (solder_id)graph->tensors.count; id < count; id++) {
        const solder_op op = tensors[id].match_op;
        if (by_op[op].count > 0)
            try_rules(s, id, op, by_op[op]);
    }
}

bool solder_find_candidates(Candidates *found, Pool *pool, const solder_planner *planner,
                            const solder_scene *scene, const solder_plan_options *options)
{
    const solder_graph *graph = scene->graph;
    uint32_t *first_use = solder_pool_zeroed(pool, graph->tensors.count, sizeof *first_use);
    solder_use *uses = solder_pool_alloc(pool, (size_t)graph->operand_count + 1, sizeof *uses);
    Search s = {
        .match = {.scene = *scene, .first_use = first_use, .uses = uses},
        .pool = pool,
        .planner = planner,
        .options = options,
        .found = found,
        .budgets = solder_pool_alloc(pool, planner->anchor_count, sizeof *s.budgets),
        .seen = solder_pool_zeroed(pool, planner->op_count, sizeof *s.seen),
    };
    if (!first_use || !uses || !s.budgets || !s.seen)
        return false;
    uses[0] = (solder_use){.user = SOLDER_NONE};
    list_uses(graph, first_use, uses);
    try_anchors(&s);
    solder_pool_free(pool, first_use);
    solder_pool_free(pool, uses);
    return !s.out_of_memory && solder_rank_candidates(pool, found);
}
