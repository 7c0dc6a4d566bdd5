#include "runtime/plan/search.h"

/* A rule's budget is in turns of its matcher's loops. What one anchor leaves, the next may use. */
enum { OPENING_BUDGET = 1 << 16, BUDGET_PER_ANCHOR = 256, PRICE_OF_A_FORM = 8 };

enum { BLOCK_SIZE = 8192, WORD = 64 };

static void report(const CandidateSearch *s, solder_outcome outcome, int32_t site, solder_id node,
                   const solder_id *form)
{
    const solder_event event = {.size = sizeof event,
                                .outcome = outcome,
                                .rule = s->rule->index,
                                .site = site,
                                .slot = SOLDER_NONE,
                                .node = node,
                                .witness = form ? s->anchor : SOLDER_NONE,
                                .values = form,
                                .names = s->rule->rule->slot_names,
                                .value_count = form ? s->rule->rule->slot_count : 0};
    if (s->options->observe && s->explains == (outcome == SOLDER_MISSED))
        s->options->observe(s->options->observer, &event);
}

void solder_trace_miss(solder_match *match, int32_t site, solder_id tensor)
{
    report((const CandidateSearch *)match, SOLDER_MISSED, site, tensor, NULL);
}

void solder_trace_form(solder_match *match, int32_t site, solder_id tensor, const void *form)
{
    report((const CandidateSearch *)match, SOLDER_MISSED, site, tensor, form);
}

static bool make_room(CandidateSearch *s, size_t bytes)
{
    s->spare = solder_pool_alloc(&s->pool, 1, bytes + BLOCK_SIZE);
    s->spare_size = s->spare ? bytes + BLOCK_SIZE : 0;
    s->out_of_memory |= !s->spare;
    return s->spare != NULL;
}

/* Two at a time: the sign bits add up in the two halves of a word. */
static inline uint32_t count_absent(const solder_id *steps, uint32_t count)
{
    uint64_t signs = count % 2 ? (uint32_t)steps[count - 1] >> 31 : 0;
    for (const solder_id *end = steps + (count - count % 2); steps < end; steps += 2) {
        uint64_t pair;
        memcpy(&pair, steps, sizeof pair);
        signs += pair >> 31 & 0x100000001U;
    }
    return (uint32_t)(signs + (signs >> 32));
}

/* Most forms lose their anchor to a larger one, so this does the least that it can. */
void solder_offer(solder_match *match, const void *form)
{
    CandidateSearch *s = (CandidateSearch *)match;
    const solder_rule *rule = s->rule->rule;
    const uint32_t size = rule->step_count - count_absent(form, rule->step_count);
    const size_t ids = size + rule->slot_count;
    const size_t bytes = sizeof(Candidate) + (ids + ids % 2) * sizeof(solder_id);
    match->budget -= PRICE_OF_A_FORM;
    if (match->budget < 0 || (s->spare_size < bytes && !make_room(s, bytes)))
        return;

    Candidate *candidate = (Candidate *)s->spare;
    s->spare += bytes;
    s->spare_size -= bytes;
    *candidate = (Candidate){s->waiting[size], s->rule, size, s->anchor};
    s->waiting[size] = candidate;
    s->largest = size > s->largest ? size : s->largest;
    memcpy(candidate->covers + size, form, rule->slot_count * sizeof(solder_id));
}

/* Nodes that a group has taken leave their list, so that no later rule looks at them. */
bool solder_search_match(CandidateSearch *search, const RankedRule *rule)
{
    search->rule = rule;
    search->match.budget = OPENING_BUDGET;
    for (const solder_op *op = rule->rule->anchors; *op != SOLDER_OP_LEAF; op++) {
        for (solder_id *link = &search->first_of_op[*op], id; (id = *link) != SOLDER_NONE;) {
            if (search->op[id] == SOLDER_OP_LEAF) {
                *link = search->next_of_op[id];
                continue;
            }
            link = &search->next_of_op[id];
            search->anchor = id;
            search->match.budget += BUDGET_PER_ANCHOR;
            rule->rule->match(&search->match, id);
            if (search->match.budget < 0) {
                search->match.budget = 0;
#ifndef SOLDER_WITHOUT_OBSERVERS
                report(search, SOLDER_OVER_BUDGET, SOLDER_NONE, id, NULL);
#endif
            }
        }
    }
    return !search->out_of_memory;
}

void solder_search_retire(CandidateSearch *search, const Candidate *accepted)
{
    for (uint32_t i = 0; i < accepted->size; i++)
        search->op[accepted->covers[i]] = search->inner_op[accepted->covers[i]] = SOLDER_OP_LEAF;
}

const RankedRule *solder_search_next_rule(CandidateSearch *search)
{
    while (search->next_rule < search->planner->rules->count) {
        const uint32_t place = search->next_rule++;
        const uint64_t rest = search->relevant[place / WORD] >> place % WORD;
        if (rest & 1U && search->planner->ranked[place].enabled)
            return &search->planner->ranked[place];
        if (!rest)
            search->next_rule = (place / WORD + 1) * WORD;
    }
    return NULL;
}

static inline bool has_second_reader(const Flow *flow, solder_id node)
{
    solder_id reader = node;
    FOR_EACH_EDGE (edge, flow, node, AFTER) {
        if (edge->tensor < 0 || edge->node[AFTER] == reader)
            continue;
        if (reader != node)
            return true;
        reader = edge->node[AFTER];
    }
    return false;
}

/* Back to front, so that each list comes out in graph order. */
static void index_graph(CandidateSearch *s, const Flow *flow, uint32_t *first_use, solder_use *uses)
{
    const solder_tensor *tensors = s->match.scene.tensors;
    uint32_t count = 1;
    uses[0] = (solder_use){.user = SOLDER_NONE};
    for (solder_id id = (solder_id)s->match.scene.graph->tensors.count; id-- > 0;) {
        const solder_tensor *user = &tensors[id];
        const uint32_t first_of_user = count;
        s->op[id] = s->inner_op[id] = user->match_op;
        if (user->flags & SOLDER_COMPUTES) {
            if (has_second_reader(flow, id) && !s->explains)
                s->inner_op[id] = SOLDER_OP_LEAF;
            s->next_of_op[id] = s->first_of_op[user->match_op];
            s->first_of_op[user->match_op] = id;
        }
        for (const solder_id *used = user->src, *end = used + user->src_count; used < end; used++) {
            if (*used == SOLDER_NONE || first_use[*used] >= first_of_user)
                continue;
            uses[count] = (solder_use){id, first_use[*used]};
            first_use[*used] = count++;
        }
    }
}

static void mark_relevant_rules(CandidateSearch *s)
{
    const solder_planner *planner = s->planner;
    for (uint32_t op = SOLDER_OP_FIRST; op < planner->op_count; op++) {
        if (s->first_of_op[op] == SOLDER_NONE)
            continue;
        for (uint32_t i = 0; i < planner->by_op[op].count; i++) {
            const uint32_t place = planner->anchored[planner->by_op[op].first + i];
            s->relevant[place / WORD] |= (uint64_t)1 << place % WORD;
        }
    }
}

bool solder_search_open(CandidateSearch *search, const solder_planner *planner,
                        const solder_scene *scene, const Flow *flow,
                        const solder_plan_options *options, bool explains)
{
    const solder_graph *graph = scene->graph;
    Pool *pool = &search->pool;
    *search = (CandidateSearch){.pool = solder_pool(&graph->pool.allocator),
                                .planner = planner,
                                .options = options,
                                .explains = explains};
    uint32_t *first_use = solder_pool_zeroed(pool, graph->tensors.count, sizeof *first_use);
    solder_use *uses = solder_pool_alloc(pool, (size_t)graph->operand_count + 1, sizeof *uses);
    search->op = solder_pool_alloc(pool, graph->tensors.count, 2 * sizeof *search->op);
    search->first_of_op = solder_pool_alloc(pool, planner->op_count, sizeof(solder_id));
    search->next_of_op = solder_pool_alloc(pool, graph->tensors.count, sizeof(solder_id));
    search->relevant = solder_pool_zeroed(pool, planner->rules->count / WORD + 1, sizeof(uint64_t));
    if (!first_use || !uses || !search->op || !search->first_of_op || !search->next_of_op ||
        !search->relevant)
        return false;
    search->inner_op = search->op + graph->tensors.count;
    search->match =
        (solder_match){*scene, search->op, search->inner_op, first_use, uses, 0, !graph->sizeless};
    memset(search->first_of_op, 0xff, planner->op_count * sizeof(solder_id)); /* SOLDER_NONE */
    index_graph(search, flow, first_use, uses);
    mark_relevant_rules(search);
    return true;
}
