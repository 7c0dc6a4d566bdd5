/* Attention of a few tokens over a cache of f16, by a running softmax. A team of threads takes a
 * key, and a block takes a part of the keys for some heads that share them. With several parts, a
 * second launch merges their results. */
#include "rules/kernels/cuda/command.cuh"

#include <float.h>

namespace solder_library
{
namespace
{

enum {
    EACH = 8,             /* elements of a row that a thread holds */
    WIDEST = EACH * WARP, /* row */
    KEYS = 4,             /* that a team takes in one pass */
    WARPS = 8,
    THREADS = WARPS * WARP,
    AHEAD = 2, /* passes that are prefetched */
    MOST_PARTS = 32
};

/* For an H100. */
enum {
    FEW_KEYS = 256,        /* do not repay a second launch */
    BLOCKS = 256,          /* about fill it */
    FEW_SCORES = 32 << 10, /* with more, heads go in pairs, which read the cache once */
    MOST_SCORES = 96 << 10 /* with more, ggml's tensor cores are as fast */
};

struct Rows {
    const char *data;
    int64_t stride[3];

    ON_DEVICE const char *at(int32_t i1, int32_t i2, int32_t i3) const
    {
        return data + i1 * stride[0] + i2 * stride[1] + i3 * stride[2];
    }
};

struct Attention {
    Rows q, k, v, mask;
    const float *sinks;
    float *y, *records; /* a record is a row of weighted values, then its peak and its total */
    int32_t width, keys, heads, tokens;
    int32_t sharing, groups; /* heads for each of the cache's, and the blocks that take those */
    int32_t sequences_sharing, mask_sequences;
    int32_t parts, part_keys;
    float scale, cap;
};

/* One column of a softmax's weighted sum, over some of its keys. Weights are relative to `peak`. */
struct Partial {
    float peak = -FLT_MAX, total = 0, value = 0;

    ON_DEVICE void add(const Partial &other)
    {
        const float both = fmaxf(peak, other.peak);
        const float ours = solder_exp(peak - both), theirs = solder_exp(other.peak - both);
        *this = {both, total * ours + other.total * theirs, value * ours + other.value * theirs};
    }

    /* All loads come first, so that they overlap. */
    ON_DEVICE void add_records(const float *records, int32_t count, int32_t width, int32_t column)
    {
        Partial some[WARPS];
#pragma unroll
        for (int i = 0; i < WARPS; i++, records += width + 2)
            if (i < count)
                some[i] = {records[width], records[width + 1], records[column]};
#pragma unroll
        for (int i = 0; i < WARPS; i++)
            add(some[i]);
    }
};

/* A sink is one more key, whose value is 0. A row that is masked whole gives 0, as in ggml. */
ON_DEVICE void store_result(const Attention &a, int32_t row, int32_t column, Partial sum)
{
    if (a.sinks)
        sum.add({a.sinks[row % a.heads], 1, 0});
    a.y[row * a.width + column] = sum.total == 0 ? 0 : sum.value / sum.total;
}

/* Over the threads of a warp that have the same place in their teams. */
template <int TEAM> ON_DEVICE float sum_of_teams(float value)
{
#pragma unroll
    for (int step = TEAM; step < WARP; step *= 2)
        value += __uint_as_float(__shfl_xor_sync(~0U, __float_as_uint(value), step));
    return value;
}

struct alignas(16) Halves {
    uint32_t pairs[EACH / 2];

    ON_DEVICE float operator[](int i) const
    {
        return solder_widen<SOLDER_F16>((uint16_t)(pairs[i / 2] >> i % 2 * 16));
    }
};

/* A thread's work: EACH columns of its team's keys, for HEADS heads. */
template <int TEAM, int HEADS, bool IS_ALIGNED> struct Worker {
    static constexpr int TEAMS = THREADS / TEAM, PASS = KEYS * TEAMS;

    const Attention &a;
    const char *k, *v; /* at its columns of key 0 */
    const uint16_t *mask;
    int32_t column, end; /* the part's keys end there */
    float query[HEADS][EACH], values[HEADS][EACH], peaks[HEADS], totals[HEADS];

    ON_DEVICE void prefetch_pass(int32_t first) const
    {
#pragma unroll
        for (int i = 0, key = first; i < KEYS; i++, key += TEAMS)
            if (key < end && column < a.width) {
                prefetch(k + key * a.k.stride[0]);
                prefetch(v + key * a.v.stride[0]);
            }
    }

    /* A masked key is not read, since a cache may hold anything there. */
    ON_DEVICE Halves load(const char *address, float bias) const
    {
        Halves halves = {};
        if (IS_ALIGNED && bias != -INFINITY && column < a.width)
            halves = *(const Halves *)address;
#pragma unroll
        for (int i = 0; !IS_ALIGNED && i < EACH; i++)
            if (bias != -INFINITY && column + i < a.width)
                halves.pairs[i / 2] |= (uint32_t)((const uint16_t *)address)[i] << i % 2 * 16;
        return halves;
    }

    ON_DEVICE float score(int head, const Halves &key) const
    {
        float dot = 0;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            dot += query[head][i] * key[i];
        return solder_subgroup_sum(dot, TEAM) * a.scale;
    }

    /* A whole warp keeps one peak, so that its teams' sums can be added as they are. */
    ON_DEVICE void add_values(int head, const float *scores, const Halves *rows)
    {
        float peak = peaks[head];
#pragma unroll
        for (int i = 0; i < KEYS; i++)
            peak = fmaxf(peak, scores[i]);
#pragma unroll
        for (int step = TEAM; step < WARP; step *= 2)
            peak = fmaxf(peak, __uint_as_float(__shfl_xor_sync(~0U, __float_as_uint(peak), step)));
        const float decay = solder_exp(peaks[head] - peak);
        peaks[head] = peak;
        totals[head] *= decay;
#pragma unroll
        for (int c = 0; c < EACH; c++)
            values[head][c] *= decay;
#pragma unroll
        for (int i = 0; i < KEYS; i++) {
            const float weight = solder_exp(scores[i] - peak);
            totals[head] += weight;
#pragma unroll
            for (int c = 0; c < EACH; c++)
                values[head][c] += weight * rows[i][c];
        }
    }

    /* `first` is the team's first key, and `shared_biases` starts at that key's. */
    ON_DEVICE void take_pass(int32_t first, const float *shared_biases)
    {
        Halves keys[KEYS], rows[KEYS];
        float biases[KEYS];
        bool is_live = false;
#pragma unroll
        for (int i = 0; i < KEYS; i++) {
            biases[i] = shared_biases[i * TEAMS];
            is_live |= biases[i] != -INFINITY;
        }
        if (!__any_sync(~0U, is_live))
            return;
#pragma unroll
        for (int i = 0, key = first; i < KEYS; i++, key += TEAMS) {
            keys[i] = load(k + key * a.k.stride[0], biases[i]);
            rows[i] = load(v + key * a.v.stride[0], biases[i]);
        }
        prefetch_pass(first + AHEAD * PASS);
        float scores[HEADS][KEYS];
#pragma unroll
        for (int i = 0; i < HEADS * KEYS; i++)
            scores[i / KEYS][i % KEYS] = score(i / KEYS, keys[i % KEYS]);
#pragma unroll
        for (int i = 0; a.cap != 0 && i < HEADS * KEYS; i++)
            scores[i / KEYS][i % KEYS] = a.cap * tanhf(scores[i / KEYS][i % KEYS]);
#pragma unroll
        for (int head = 0; head < HEADS; head++) {
#pragma unroll
            for (int i = 0; i < KEYS; i++)
                scores[head][i] += biases[i];
            add_values(head, scores[head], rows);
        }
    }

    /* The block reads the mask for several passes at once, and skips them if it hides all. */
    ON_DEVICE void take_part(int32_t part_first, int32_t thread)
    {
        __shared__ float biases[THREADS];
        for (int32_t first = part_first; first < end; first += THREADS) {
            const float bias = first + thread >= end ? -INFINITY
                               : mask ? solder_widen<SOLDER_F16>(mask[first + thread])
                                      : 0;
            if (first > part_first)
                __syncthreads();
            biases[thread] = bias;
            const bool is_live = __syncthreads_or(bias != -INFINITY);
#pragma unroll 1
            for (int32_t key = thread / TEAM; is_live && key < THREADS; key += PASS)
                take_pass(first + key, biases + key);
        }
    }

    ON_DEVICE void write_record(int head, float *record) const
    {
        const float total = sum_of_teams<TEAM>(totals[head]);
#pragma unroll
        for (int c = 0; c < EACH; c++) {
            const float value = sum_of_teams<TEAM>(values[head][c]);
            if (threadIdx.x < TEAM)
                record[column + c] = value;
        }
        if (threadIdx.x == 0) {
            record[TEAM * EACH] = peaks[head];
            record[TEAM * EACH + 1] = total;
        }
    }
};

/* What a block takes. */
struct Share {
    int32_t part, cache_head, head, heads, token, sequence;
};

ON_DEVICE Share find_share(const Attention &a, int32_t most_heads)
{
    const int32_t group = (int32_t)blockIdx.x % a.groups, rest = (int32_t)blockIdx.x / a.groups;
    const int32_t cache_heads = a.heads / a.sharing, cache_head = rest % cache_heads;
    const int32_t part = rest / cache_heads % a.parts, token = rest / cache_heads / a.parts;
    const int32_t left = a.sharing - group * most_heads;
    return {part,
            cache_head,
            cache_head * a.sharing + group * most_heads,
            left < most_heads ? left : most_heads,
            token % a.tokens,
            token / a.tokens};
}

ON_DEVICE void store_part(const Attention &a, int32_t record, int32_t column, const Partial &sum)
{
    float *place = a.records + (int64_t)record * (a.width + 2);
    place[column] = sum.value;
    if (column == 0) {
        place[a.width] = sum.peak;
        place[a.width + 1] = sum.total;
    }
}

template <int TEAM, int HEADS, bool IS_ALIGNED>
__global__ void __launch_bounds__(THREADS) attend(Attention const __grid_constant__ a)
{
    constexpr int WIDTH = TEAM * EACH;
    __shared__ float records[HEADS][WARPS * (WIDTH + 2)];
    const Share s = find_share(a, HEADS);
    const int32_t thread = (int32_t)(threadIdx.y * WARP + threadIdx.x);
    const int32_t column = thread % TEAM * EACH, first = s.part * a.part_keys;
    const int32_t cache = s.sequence / a.sequences_sharing;
    Worker<TEAM, HEADS, IS_ALIGNED> w = {
        a,
        a.k.at(0, s.cache_head, cache) + column * sizeof(uint16_t),
        a.v.at(0, s.cache_head, cache) + column * sizeof(uint16_t),
        a.mask.data ? (const uint16_t *)a.mask.at(s.token, 0, s.sequence % a.mask_sequences)
                    : nullptr,
        column,
        first + a.part_keys < a.keys ? first + a.part_keys : a.keys,
        {},
        {},
        {},
        {}};
    for (int pass = 0; pass < AHEAD; pass++)
        w.prefetch_pass(first + pass * w.PASS + thread / TEAM);
    if (w.mask && first + thread < w.end)
        prefetch(w.mask + first + thread);
    solder_wait_for_producers();
    solder_let_consumers_start();

#pragma unroll
    for (int head = 0; head < HEADS; head++) {
        const float *query = (const float *)a.q.at(s.token, s.head + head, s.sequence) + column;
#pragma unroll
        for (int c = 0; c < EACH; c++)
            w.query[head][c] = head < s.heads && column + c < a.width ? query[c] : 0;
        w.peaks[head] = -FLT_MAX;
    }
    w.take_part(first, thread);
#pragma unroll
    for (int head = 0; head < HEADS; head++)
        w.write_record(head, records[head] + threadIdx.y * (WIDTH + 2));
    __syncthreads();

    for (int32_t i = thread; i < s.heads * WIDTH && i % WIDTH < a.width; i += THREADS) {
        const int32_t row = (s.sequence * a.tokens + s.token) * a.heads + s.head + i / WIDTH;
        Partial sum;
        sum.add_records(records[i / WIDTH], WARPS, WIDTH, i % WIDTH);
        if (a.parts == 1)
            store_result(a, row, i % WIDTH, sum);
        else
            store_part(a, row * a.parts + s.part, i % WIDTH, sum);
    }
}

/* A block takes WARP columns of a row, and each of its warps takes WARPS parts. */
__global__ void merge_parts(Attention const __grid_constant__ a)
{
    __shared__ float records[MOST_PARTS / WARPS * (WARP + 2)];
    const int32_t pieces = (a.width + WARP - 1) / WARP, row = (int32_t)blockIdx.x / pieces;
    const int32_t column = (int32_t)(blockIdx.x % pieces * WARP + threadIdx.x);
    const int32_t first = (int32_t)threadIdx.y * WARPS;
    solder_let_consumers_start();
    solder_wait_for_producers();
    Partial sum;
    sum.add_records(a.records + (int64_t)(row * a.parts + first) * (a.width + 2), a.parts - first,
                    a.width, column < a.width ? column : 0);
    float *record = records + threadIdx.y * (WARP + 2);
    record[threadIdx.x] = sum.value;
    if (threadIdx.x == 0) {
        record[WARP] = sum.peak;
        record[WARP + 1] = sum.total;
    }
    __syncthreads();
    if (threadIdx.y == 0 && column < a.width) {
        sum.add_records(records + WARP + 2, (int32_t)blockDim.y - 1, WARP, (int32_t)threadIdx.x);
        store_result(a, row, column, sum);
    }
}

Rows rows_of(const solder_window *window)
{
    return window ? Rows{(const char *)window->data, {window->nb[1], window->nb[2], window->nb[3]}}
                  : Rows{};
}

bool is_aligned(const Rows &rows)
{
    return ((intptr_t)rows.data | rows.stride[0] | rows.stride[1] | rows.stride[2]) %
               sizeof(Halves) ==
           0;
}

template <int TEAM, int HEADS, bool IS_ALIGNED = true>
void start_parts(Command &command, Attention a, int64_t rows)
{
    constexpr int PASS = Worker<TEAM, HEADS, IS_ALIGNED>::PASS;
    a.groups = (int32_t)divide_up(a.sharing, HEADS);
    const int64_t blocks = rows / a.sharing * a.groups;
    const int64_t wanted =
        a.keys <= FEW_KEYS ? 1 : solder_least(divide_up(BLOCKS, blocks), MOST_PARTS);
    a.part_keys = (int32_t)divide_up(divide_up(a.keys, wanted), PASS) * PASS;
    a.parts = (int32_t)divide_up(a.keys, a.part_keys);
    if (a.parts > 1)
        a.records = command.temporary((size_t)(rows * a.parts * (a.width + 2)));
    command.start(attend<TEAM, HEADS, IS_ALIGNED>, blocks * a.parts, WARPS, 1, a);
    if (a.parts > 1)
        command.start(merge_parts, rows * divide_up(a.width, WARP), divide_up(a.parts, WARPS), 1,
                      a);
}

template <int TEAM> void start_heads(Command &command, const Attention &a, int64_t rows)
{
    if (a.sharing > 1 && rows * a.keys > FEW_SCORES)
        start_parts<TEAM, 2>(command, a, rows);
    else
        start_parts<TEAM, 1>(command, a, rows);
}

} // namespace

void start_attend(Command &command)
{
    const auto args = fusion_attend_data(command.call);
    const int64_t *q = args.q->ne, *k = args.k->ne, rows = window_rows(args.q);
    command.require(q[0] <= WIDEST, "a head has more than 256 elements");
    command.require(rows * k[1] <= MOST_SCORES, "the host's attention is as fast on so many keys");
    if (!command.is_starting())
        return;
    Attention a = {};
    a.q = rows_of(args.q);
    a.k = rows_of(args.k);
    a.v = rows_of(args.v);
    a.mask = rows_of(args.mask);
    a.sinks = args.sinks ? (const float *)args.sinks->data : nullptr;
    a.y = (float *)args.y->data;
    a.width = (int32_t)q[0];
    a.keys = (int32_t)k[1];
    a.heads = (int32_t)q[2];
    a.tokens = (int32_t)q[1];
    a.sharing = (int32_t)(q[2] / k[2]);
    a.sequences_sharing = (int32_t)(q[3] / k[3]);
    a.mask_sequences = args.mask ? (int32_t)args.mask->ne[3] : 1;
    a.scale = args.cap != 0 ? args.scale / args.cap : args.scale;
    a.cap = args.cap;
    if (a.width % EACH != 0 || !is_aligned(a.k) || !is_aligned(a.v))
        start_parts<WARP, 1, false>(command, a, rows);
    else if (a.width <= 8 * EACH)
        start_heads<8>(command, a, rows);
    else if (a.width <= 16 * EACH)
        start_heads<16>(command, a, rows);
    else
        start_heads<WARP>(command, a, rows);
}

} // namespace solder_library
