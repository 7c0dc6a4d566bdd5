/* Chooses each token's experts and their weights. */
#include "rules/kernels/piece.h"
#include "rules/kernels/task.h"

typedef fusion_route_extended_windows Routing;

/* A NaN is the worst of all. */
static bool is_better(float score, float other)
{
    return !(score <= other) && !isnan(score);
}

/* Few are chosen of many, so most scores cost one comparison with the worst that is kept. Of
 * equals, the first ranks higher. */
static void choose_best(const float *scores, int64_t experts, int32_t *best, int64_t wanted)
{
    int64_t kept = 0;
    for (int32_t expert = 0; expert < experts; expert++) {
        if (kept == wanted && !is_better(scores[expert], scores[best[kept - 1]]))
            continue;
        int64_t place = kept < wanted ? kept++ : kept - 1;
        for (; place > 0 && is_better(scores[expert], scores[best[place - 1]]); place--)
            best[place] = best[place - 1];
        best[place] = expert;
    }
}

/* A group's total is that of its two best scores. `scores` has room for as many again. */
static void mask_groups(const Routing *args, float *scores, int64_t experts)
{
    const int64_t size = experts / args->groups;
    float *totals = scores + experts;
    int32_t *ranked = (void *)(totals + args->groups), two[2] = {0};
    for (int64_t group = 0; group < args->groups; group++) {
        choose_best(scores + group * size, size, two, 2);
        totals[group] = scores[group * size + two[0]] + scores[group * size + two[1]];
    }
    choose_best(totals, args->groups, ranked, args->groups);
    for (int64_t i = args->groups_kept * size; i < experts; i++)
        scores[ranked[i / size] * size + i % size] = -INFINITY;
}

static void finish_weights(const Routing *args, float *weights, int64_t count)
{
    if (args->divides) {
        float total = sum_of(weights, count) + args->padding;
        if (args->clamps)
            total = fmaxf(fminf(total, args->highest), args->lowest);
        for (int64_t i = 0; i < count; i++)
            weights[i] /= total;
    }
    if (args->late_soft_max)
        soft_max(weights, count);
    if (args->scales)
        loops()->affine(weights, weights, args->factor, 0, count);
}

static void route_token(const Routing *args, int64_t token, float *temporary)
{
    const int64_t experts = args->logits->ne[0], wanted = args->ids->ne[0];
    const Piece shares = {temporary, args->logits->ne, token * experts, experts};
    piece_apply(shares, PIECE_LOAD, args->logits);
    if (args->gate == FUSION_OP_SIGMOID)
        loops()->activate(ACTIVATION_SIGMOID, shares.values, experts);
    else if (args->gate != SOLDER_OP_LEAF) /* release 0.1's table has another number for it */
        soft_max(shares.values, experts);
    for (int64_t i = 0; args->takes_root && i < experts; i++)
        shares.values[i] = sqrtf(softplus(shares.values[i]));

    const Piece scores = {temporary + experts, shares.shape, shares.first, experts};
    loops()->affine(temporary + experts, temporary, 1, 0, experts);
    piece_apply(scores, PIECE_ADD, args->bias);
    if (args->masks)
        mask_groups(args, scores.values, experts);

    int32_t *best = window_at(args->ids, token, 0, 0);
    float *weights = (float *)args->weights->data + token * wanted;
    choose_best(scores.values, experts, best, wanted);
    for (int64_t i = 0; i < wanted; i++)
        weights[i] = shares.values[best[i]];
    finish_weights(args, weights, wanted);
}

int route_extended_kernel(Task *task)
{
    const Routing args = fusion_route_extended_data(task->call);
    const int64_t *shape = args.logits->ne;
    const Span tokens = task_begin(task, shape[1], 1, 8 * shape[0] * shape[1], 3 * shape[0]);
    for (int64_t token = tokens.first; token < tokens.end; token++)
        route_token(&args, token, task->call->temporary);
    return 0;
}
