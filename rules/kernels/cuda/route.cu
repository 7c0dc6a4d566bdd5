/* Chooses each token's experts and their weights. A warp takes a token. */
#include "rules/kernels/cuda/command.cuh"

namespace solder_library
{
namespace
{

enum { FEW = 4, SOME = 12, MANY = 32 }; /* the experts that a thread scores */

struct Routing {
    const float *logits;
    Operand bias; /* an expert is a column */
    int32_t *ids;
    float *weights;
    int64_t id_stride;
    int32_t experts, wanted;
    fusion_route_extended_windows options; /* only its scalars */
};

ON_DEVICE uint32_t warp_greatest(uint32_t value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, value);
#else
    for (int step = WARP / 2; step > 0; step /= 2)
        value = max(value, __shfl_xor_sync(~0U, value, step));
    return value;
#endif
}

/* Keys compare as scores do. A NaN is the worst, so that each choice is a different expert, and 0
 * is left for one that cannot be chosen. */
ON_DEVICE uint32_t key_of(float score)
{
    const uint32_t bits = score == 0 ? 0 : __float_as_uint(score), sign = 1U << 31;
    return score != score ? 1 : bits & sign ? ~bits : bits | sign;
}

/* The key of a NaN gives a NaN again. */
ON_DEVICE float score_of(uint32_t key)
{
    const uint32_t sign = 1U << 31;
    return __uint_as_float(key & sign ? key & ~sign : ~key);
}

/* From an expert's logit to its share. */
struct Gate {
    bool by_sigmoid, by_soft_max, takes_root;
    float peak, scale;

    ON_DEVICE float operator()(float logit) const
    {
        return by_soft_max  ? expf(logit - peak) * scale
               : by_sigmoid ? sigmoid(logit)
               : takes_root ? sqrtf(softplus(logit))
                            : logit;
    }
};

/* A logit past the last expert is minus infinity. */
template <int EACH> ON_DEVICE Gate open_gate(const Routing &work, const float (&logits)[EACH])
{
    const solder_op op = work.options.gate;
    /* Release 0.1's table has another number for the soft max. */
    Gate gate = {op == FUSION_OP_SIGMOID, op != FUSION_OP_SIGMOID && op != SOLDER_OP_LEAF,
                 work.options.takes_root, -INFINITY, 1};
    if (gate.by_soft_max) {
#pragma unroll
        for (int i = 0; i < EACH; i++)
            gate.peak = fmaxf(gate.peak, logits[i]);
        gate.peak = warp_peak(gate.peak);
        float sum = 0;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            sum += gate(logits[i]);
        gate.scale = 1 / warp_sum(sum);
    }
    return gate;
}

struct Choice {
    uint32_t number, key;
};

/* Finds the warp's greatest key, and leaves 0 in its place. Of equals, it takes the first. */
template <int EACH> ON_DEVICE Choice take_best(uint32_t (&keys)[EACH])
{
    uint32_t key = 0, own = 0;
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        own = keys[i] > key ? i * WARP + threadIdx.x : own;
        key = max(key, keys[i]);
    }
    const uint32_t greatest = warp_greatest(key), best = ~warp_greatest(key == greatest ? ~own : 0);
#pragma unroll
    for (int i = 0; i < EACH; i++)
        keys[i] = i * WARP + threadIdx.x == best ? 0 : keys[i];
    return {best, greatest};
}

/* Returns the expert whose rank is threadIdx.x. */
template <int EACH> ON_DEVICE int32_t choose_best(uint32_t (&keys)[EACH], int32_t wanted)
{
    int32_t chosen = 0;
    for (int32_t rank = 0; rank < wanted; rank++) {
        const uint32_t best = take_best(keys).number;
        chosen = rank == (int32_t)threadIdx.x ? best : chosen;
    }
    return chosen;
}

/* A group's total is that of its two best scores, and the thread of its number holds it. */
template <int EACH> ON_DEVICE void mask_groups(const Routing &work, uint32_t (&keys)[EACH])
{
    const uint32_t groups = (uint32_t)work.options.groups, size = (uint32_t)work.experts / groups;
    uint32_t totals[1] = {0}, kept = 0;
    for (uint32_t group = 0; group < groups; group++) {
        uint32_t members[EACH];
#pragma unroll
        for (int i = 0; i < EACH; i++)
            members[i] = i * WARP + threadIdx.x - group * size < size ? keys[i] : 0;
        const float first = score_of(take_best(members).key);
        const float second = score_of(take_best(members).key);
        totals[0] = group == threadIdx.x ? key_of(first + second) : totals[0];
    }
    for (int32_t rank = 0; rank < (int32_t)work.options.groups_kept; rank++)
        kept |= 1U << take_best(totals).number;
#pragma unroll
    for (int i = 0; i < EACH; i++)
        if (keys[i] != 0 && !(kept >> (i * WARP + threadIdx.x) / size & 1U))
            keys[i] = key_of(-INFINITY);
}

ON_DEVICE float finish_weight(const fusion_route_extended_windows &options, float weight,
                              bool is_chosen)
{
    if (options.divides) {
        const float total = warp_sum(is_chosen ? weight : 0) + options.padding;
        weight /= options.clamps ? fmaxf(fminf(total, options.highest), options.lowest) : total;
    }
    if (options.late_soft_max) {
        weight = expf(weight - warp_peak(is_chosen ? weight : -INFINITY));
        weight /= warp_sum(is_chosen ? weight : 0);
    }
    return options.scales ? weight * options.factor : weight;
}

template <int EACH> __global__ void route_tokens(Routing const __grid_constant__ work)
{
    solder_let_consumers_start();
    const int32_t token = blockIdx.x, lane = threadIdx.x;
    const Cursor bias = work.bias.from(lane < work.experts ? lane : 0, 0, 0);
    solder_wait_for_producers();

    const float *row = work.logits + token * work.experts;
    float logits[EACH], biases[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        const int32_t expert = i * WARP + lane;
        logits[i] = expert < work.experts ? row[expert] : -INFINITY;
        biases[i] = expert < work.experts ? bias(i * WARP, token) : 0;
    }
    const Gate gate = open_gate(work, logits);
    uint32_t keys[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++)
        keys[i] = i * WARP + lane < work.experts ? key_of(gate(logits[i]) + biases[i]) : 0;
    if (work.options.masks)
        mask_groups(work, keys);

    const int32_t expert = choose_best(keys, work.wanted);
    const float weight = finish_weight(work.options, gate(row[expert]), lane < work.wanted);
    if (lane < work.wanted) {
        work.ids[token * work.id_stride + lane] = expert;
        work.weights[token * work.wanted + lane] = weight;
    }
}

} // namespace

void start_route_extended(Command &command)
{
    const auto args = fusion_route_extended_data(command.call);
    const int64_t *shape = args.logits->ne, experts = shape[0];
    const int64_t by_token[] = {experts, 1, shape[1], 1};
    command.require_few_tokens(shape[1]);
    command.require(experts <= MANY * WARP, "it chooses among at most 1024 experts");
    command.require(args.ids->ne[0] <= WARP, "it chooses at most 32 experts");
    command.require(args.groups <= WARP, "it takes at most 32 groups of experts");
    const Routing work = {(const float *)args.logits->data,
                          command.operand(args.bias, shape, by_token),
                          (int32_t *)args.ids->data,
                          (float *)args.weights->data,
                          args.ids->nb[1] / (int64_t)sizeof(int32_t),
                          (int32_t)experts,
                          (int32_t)args.ids->ne[0],
                          args};
    command.start(experts <= FEW * WARP    ? route_tokens<FEW>
                  : experts <= SOME * WARP ? route_tokens<SOME>
                                           : route_tokens<MANY>,
                  shape[1], 1, 1, work);
}

} // namespace solder_library
