/* Which of the candidates of one priority and size goes first. Matchers offer them in long
 * ascending runs, which a natural merge sort takes as they are. */
#include "runtime/plan/search.h"

enum { MOST_MERGES = 64 };

static inline bool beats(const Candidate *a, const Candidate *b)
{
    for (uint32_t i = 0; i < a->size; i++)
        if (a->covers[i] != b->covers[i])
            return a->covers[i] < b->covers[i];
    return a->rule->name_rank < b->rule->name_rank;
}

/* Of equals, those that were offered earlier stay in front. */
static Candidate *merge(Candidate *earlier, Candidate *later)
{
    Candidate *merged;
    Candidate **tail = &merged;
    while (earlier && later) {
        if (beats(later, earlier)) {
            *tail = later;
            later = later->next;
        } else {
            *tail = earlier;
            earlier = earlier->next;
        }
        tail = &(*tail)->next;
    }
    *tail = earlier ? earlier : later;
    return merged;
}

static void list_covers(Candidate *candidate)
{
    solder_id *const covers = candidate->covers;
    const solder_id *step = candidate_form(candidate);
    for (solder_id *end = covers, *full = covers + candidate->size; end < full; step++) {
        if (*step == SOLDER_NONE)
            continue;
        solder_id *place = end++;
        for (; place > covers && place[-1] > *step; place--)
            *place = place[-1];
        *place = *step;
    }
}

/* Drops those that have lost their anchor since they were offered. */
static Candidate *survivors(const CandidateSearch *search, Candidate *list)
{
    Candidate *kept;
    Candidate **tail = &kept;
    for (; list; list = list->next) {
        if (search->op[list->anchor] == SOLDER_OP_LEAF)
            continue;
        list_covers(list);
        *tail = list;
        tail = &list->next;
    }
    *tail = NULL;
    return kept;
}

/* Takes the next run off a list that is newest first. */
static Candidate *take_run(Candidate **list)
{
    Candidate *run = NULL;
    while (*list && !(run && beats(run, *list))) {
        Candidate *taken = *list;
        *list = taken->next;
        taken->next = run;
        run = taken;
    }
    return run;
}

static Candidate *sort(Candidate *list)
{
    Candidate *merged[MOST_MERGES]; /* merged[i] is NULL, or holds 2^i runs */
    size_t depth = 0;
    while (list) {
        Candidate *run = take_run(&list);
        size_t i = 0;
        for (; i < depth && merged[i]; merged[i++] = NULL)
            run = merge(run, merged[i]);
        depth += i == depth;
        merged[i] = run;
    }
    for (size_t i = 0; i < depth; i++)
        list = merge(list, merged[i]);
    return list;
}

const Candidate *solder_search_take(CandidateSearch *search, uint32_t size)
{
    for (; search->largest > size; search->largest--) {
        const Candidate *best = sort(survivors(search, search->waiting[search->largest]));
        search->waiting[search->largest] = NULL;
        if (best)
            return best;
    }
    return NULL;
}
