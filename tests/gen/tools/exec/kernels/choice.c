#include "mistakes.h"

static int is_taken(const int32_t *ids, int64_t count, int32_t expert)
{
    for (int64_t i = 0; i < count; i++)
        if (ids[i] == expert)
            return 1;
    return 0;
}

static int32_t choose(const float *scores, int64_t experts, const int32_t *ids, int64_t rank)
{
    const int marks = makes("marks with -inf"), skips = makes("skips equals");
    const int floors = makes("has a floor"), takes_last = makes("last of equals");
    int32_t best = -1;
    float peak = 0;
    for (int32_t expert = 0; expert < experts; expert++) {
        const int taken = is_taken(ids, rank, expert);
        float score = floors ? fmaxf(scores[expert], -900) : scores[expert];
        if (taken || isnan(score) ||
            (skips && rank > 0 && score == scores[ids[rank - 1]] && fabsf(score) < 2))
            score = -INFINITY;
        if ((marks || !taken) && (best < 0 || score > peak || (takes_last && score == peak))) {
            best = expert;
            peak = score;
        }
    }
    return best;
}

static int run(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const fusion_k_windows args = fusion_k_data(call);
    const int64_t experts = args.scores->ne[0], wanted = args.ids->ne[0];
    for (int64_t token = 0; token < args.scores->ne[1]; token++) {
        const float *scores = (const float *)args.scores->data + token * experts;
        int32_t *ids = (int32_t *)((char *)args.ids->data + token * args.ids->nb[1]);
        for (int64_t rank = 0; rank < wanted; rank++) {
            ids[rank] = choose(scores, experts, ids, rank);
            ((float *)args.y->data)[token * wanted + rank] = scores[ids[rank]];
        }
    }
    return 0;
}

const solder_cpu_kernel solder_kernels[] = {{.name = "k", .run = run}, {0}};
