#include "gen/tools/check/solver.h"

#include "gen/tools/check/problem.h"

#include <math.h>

enum { MOST_TRIES = 100000, LONGEST_PERIOD = 4096 };

/* Past this a double no longer tells whole numbers apart. */
#define LARGEST_EXACT 0x1p52

typedef enum { NO_EXAMPLE, EXAMPLE, UNDECIDED } Finding;
typedef LIST(double) Numbers;

/* Demands that share unknowns, and so must be met together. */
typedef struct {
    const Problem *problem;
    TermList demands;
    LIST(Unknown *) unknowns;
    Numbers constants;
    int64_t period; /* of all the remainders */
    bool is_inexact;
    size_t tries;
} Cluster;

static bool lists(const Cluster *c, const Term *unknown)
{
    for (size_t i = 0; i < c->unknowns.count; i++)
        if (c->unknowns.at[i] == &c->problem->unknowns.at[unknown->index])
            return true;
    return false;
}

static bool touches(const Cluster *c, const Term *term)
{
    bool found = term->kind == TERM_UNKNOWN && lists(c, term);
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = touches(c, term->operands.at[i]);
    return found;
}

static void note_divisor(Cluster *c, double divisor)
{
    int64_t period = c->period;
    while (period <= LONGEST_PERIOD && fmod((double)period, divisor) != 0)
        period += c->period;
    if (period <= LONGEST_PERIOD)
        c->period = period;
    c->is_inexact |= period > LONGEST_PERIOD;
}

static void note_constant(Cluster *c, Datum constant)
{
    c->is_inexact |= !constant.is_real && fabs(constant.real) > LARGEST_EXACT;
    for (size_t i = 0; i < c->constants.count; i++)
        if (c->constants.at[i] == constant.real)
            return;
    APPEND(c->problem->arena, &c->constants, constant.real);
}

static void absorb(Cluster *c, const Term *term)
{
    if (term->kind == TERM_UNKNOWN && !lists(c, term))
        APPEND(c->problem->arena, &c->unknowns, &c->problem->unknowns.at[term->index]);
    else if (term->kind == TERM_CONSTANT && (term->sort == SORT_INT || term->sort == SORT_FLOAT))
        note_constant(c, problem_value(c->problem, term));
    if (term_applies(term, OPERATOR_REMAINDER))
        note_divisor(c, problem_value(c->problem, term->operands.at[1]).real);
    for (size_t i = 0; i < term->operands.count; i++)
        absorb(c, term->operands.at[i]);
}

static Cluster gather(const Problem *problem, size_t seed, bool *taken)
{
    Cluster c = {problem, .period = 1};
    APPEND(problem->arena, &c.constants, 0);
    for (size_t before = SIZE_MAX; before != c.demands.count;) {
        before = c.demands.count;
        for (size_t i = 0; i < problem->demands.count; i++) {
            if (taken[i] || (i != seed && !touches(&c, problem->demands.at[i])))
                continue;
            taken[i] = true;
            APPEND(problem->arena, &c.demands, problem->demands.at[i]);
            absorb(&c, problem->demands.at[i]);
        }
    }
    return c;
}

static Finding try_from(Cluster *c, size_t next);

static Finding try_value(Cluster *c, size_t index, double value)
{
    Unknown *unknown = c->unknowns.at[index];
    const bool is_real = unknown->meaning->sort == SORT_FLOAT;
    if (!(value >= unknown->least) || (!is_real && fabs(value) >= 0x1p63))
        return NO_EXAMPLE;
    unknown->value = is_real ? real_datum(value) : integer_datum((int64_t)value);
    const Finding finding = try_from(c, index + 1);
    unknown->value = (Datum){0};
    return finding;
}

static double beside(double value, Sort sort, int64_t steps)
{
    if (sort != SORT_FLOAT)
        return floor(value) + (double)steps;
    float real = (float)value;
    for (int64_t i = 0; i < steps || i < -steps; i++)
        real = nextafterf(real, steps > 0 ? INFINITY : -INFINITY);
    return (double)real;
}

/* Any example can be moved, keeping its order and its remainders, to within `reach` of a constant.
 */
static Finding try_numbers(Cluster *c, size_t index)
{
    const Sort sort = c->unknowns.at[index]->meaning->sort;
    const int64_t reach = (int64_t)(c->unknowns.count + 1) * (sort == SORT_FLOAT ? 1 : c->period);
    Finding finding = NO_EXAMPLE;
    for (int64_t turn = 0; turn <= 2 * reach && finding == NO_EXAMPLE; turn++)
        for (size_t i = 0; i < c->constants.count && finding == NO_EXAMPLE; i++) {
            const int64_t steps = turn % 2 ? (turn + 1) / 2 : -turn / 2;
            finding = try_value(c, index, beside(c->constants.at[i], sort, steps));
        }
    return finding;
}

static Finding try_from(Cluster *c, size_t next)
{
    if (++c->tries > MOST_TRIES)
        return UNDECIDED;
    bool all_met = true;
    for (size_t i = 0; i < c->demands.count; i++) {
        const Datum holds = problem_value(c->problem, c->demands.at[i]);
        if (holds.known && !holds.integer)
            return NO_EXAMPLE;
        all_met &= holds.known;
    }
    if (all_met || next == c->unknowns.count)
        return all_met ? EXAMPLE : NO_EXAMPLE;

    const OpTable *table = c->problem->ground->table;
    const size_t members[SORT_TENSOR + 1] = {
        [SORT_BOOL] = 2, [SORT_TYPE] = table->types.count, [SORT_OP] = table->ops.count};
    const size_t count = members[c->unknowns.at[next]->meaning->sort];
    Finding finding = count ? NO_EXAMPLE : try_numbers(c, next);
    for (size_t i = 0; i < count && finding == NO_EXAMPLE; i++)
        finding = try_value(c, next, (double)i);
    return finding;
}

/* Whether any cluster that holds a demand from `first` on has this finding, or lacks it. */
static bool any_cluster(const Problem *problem, size_t first, Finding wanted, bool has)
{
    bool *taken = arena_alloc(problem->arena, problem->demands.count, sizeof *taken);
    for (size_t seed = first; seed < problem->demands.count; seed++) {
        if (taken[seed])
            continue;
        Cluster cluster = gather(problem, seed, taken);
        const Finding finding = try_from(&cluster, 0);
        if (((finding == NO_EXAMPLE && cluster.is_inexact ? UNDECIDED : finding) == wanted) == has)
            return true;
    }
    return false;
}

bool claims_rule_out(const Arena *arena, const Form *ground, const Claim *claims, size_t count,
                     Claim other)
{
    Arena scratch = {.exhausted = arena->exhausted};
    Problem problem = {&scratch, ground, .is_loose = true};
    for (size_t i = 0; i < count; i++)
        problem_add(&problem, &claims[i]);
    const size_t first = problem.demands.count;
    problem_add(&problem, &other);
    const bool ruled_out = any_cluster(&problem, first, NO_EXAMPLE, true);
    arena_release(&scratch);
    return ruled_out;
}

bool claims_have_example(const Arena *arena, const Form *ground, const ClaimList *claims)
{
    Arena scratch = {.exhausted = arena->exhausted};
    Problem problem = {&scratch, ground, .is_loose = false};
    for (size_t i = 0; i < claims->count; i++)
        problem_add(&problem, &claims->at[i]);
    const bool found = !any_cluster(&problem, 0, EXAMPLE, false);
    arena_release(&scratch);
    return found;
}
