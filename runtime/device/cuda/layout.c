#include "runtime/device/cuda/layout.h"

#include <solder/generated/gpu_launch.h>

enum {
    AXES = 4,
    VECTOR_LANES = 4,
    MOST_BLOCKS_ACROSS = 65535, /* CUDA's limit for gridDim.y and gridDim.z */
    USUAL_THREADS = 128,
    MORE_THREADS = 256,
    SHORTEST_PLAIN_ROW = 256,
    LONG_ROW = 2048,
    LONGEST_HELD_ROW = 8192,
    FEW_ELEMENTS =
        1 << 13, /* up to here a launch is bound by latency, so the work is spread thin */
    MANY_ELEMENTS = 1 << 20
};

/* start + the sum of coordinate * stride */
typedef struct {
    int64_t start, stride[AXES];
} Linear;

/* ---- Coordinates ---- */

/* Lowers `best` to the first position past `after` at which an axis of the port ends, provided
 * that coordinates can end there too. */
static int64_t find_port_cut(const solder_port *port, int64_t unit, int64_t after, int64_t count,
                             int64_t best)
{
    if (!port)
        return best;
    int64_t cut = unit;
    for (int i = 0; i < port->rank && port->size[i] <= best / cut; i++) {
        cut *= port->size[i];
        if (cut > after && cut % after == 0 && count % cut == 0)
            best = cut;
    }
    best = find_port_cut(port->outer, unit, after, count, best);
    return find_port_cut(port->ids, unit, after, count, best);
}

static int64_t find_cut(const solder_cuda_work *work, int64_t after)
{
    const int64_t count = work->extent.count;
    int64_t best = count;
    for (const solder_cuda_use *use = work->uses; use < work->uses + work->use_count; use++) {
        const int64_t unit = use->rate == SOLDER_EACH_ROW ? work->extent.row : 1;
        for (int64_t i = 0; i < use->count && unit > 0; i++)
            best = find_port_cut(&use->from[i], unit, after, count, best);
    }
    return best;
}

static void choose_sizes(const solder_cuda_work *work, uint32_t *size)
{
    const int64_t count = work->extent.count;
    const int64_t columns = work->extent.row > 0 ? work->extent.row : find_cut(work, 1);
    int64_t second = find_cut(work, columns), third = find_cut(work, second);
    if (third / second > MOST_BLOCKS_ACROSS || count / third > MOST_BLOCKS_ACROSS)
        second = third = count;
    size[0] = (uint32_t)columns;
    size[1] = (uint32_t)(second / columns);
    size[2] = (uint32_t)(third / second);
    size[3] = (uint32_t)(count / third);
}

/* ---- Ports ---- */

static Linear positions(const uint32_t *size, bool per_row)
{
    Linear linear = {0};
    int64_t stride = 1;
    for (int i = per_row ? 1 : 0; i < AXES; stride *= size[i++])
        linear.stride[i] = size[i] > 1 ? stride : 0;
    return linear;
}

/* Turns positions into the port's offsets, its own indices aside. A position's digits are its
 * coordinates in the port, and the result is linear if no sum of digits ever carries. */
static bool pass_through(const solder_port *port, const uint32_t *size, Linear *linear)
{
    if (port->outer && (port->outer->ids || !pass_through(port->outer, size, linear)))
        return false;
    Linear rest = *linear;
    *linear = (Linear){.start = port->start};
    for (int axis = 0; axis < port->rank; axis++) {
        const int64_t base = port->size[axis];
        int64_t greatest = rest.start % base;
        linear->start += greatest * port->stride[axis];
        rest.start /= base;
        for (int i = 0; i < AXES; i++) {
            const int64_t digit = rest.stride[i] % base;
            greatest += digit * (size[i] - 1);
            linear->stride[i] += digit * port->stride[axis];
            rest.stride[i] /= base;
        }
        if (greatest >= base)
            return false;
    }
    return true;
}

static bool straighten(const solder_port *from, const uint32_t *size, bool per_row,
                       solder_cuda_port *to)
{
    Linear linear = positions(size, per_row);
    *to = (solder_cuda_port){.format = (uint8_t)from->format, .per_row = per_row};
    if (from->format == SOLDER_ABSENT)
        return true;
    if (!pass_through(from, size, &linear))
        return false;
    bool fits = true;
    for (int i = 0; i < AXES; i++)
        fits &=
            (to->stride[i] = (int32_t)linear.stride[i]) == linear.stride[i] && to->stride[i] >= 0;
    if (from->format == SOLDER_POSITION)
        return fits && (to->start = (int32_t)linear.start) == linear.start;
    to->data = from->data + linear.start;
    return fits;
}

static void fill_in(const solder_cuda_use *use, int64_t turn, const uint32_t *size)
{
    const solder_port *from = &use->from[turn];
    const bool per_row = use->rate == SOLDER_EACH_ROW;
    bool is_linear = straighten(from, size, per_row, &use->to[turn]);
    if (from->ids) {
        solder_cuda_pick *pick = &use->pick[turn];
        *pick = (solder_cuda_pick){.count = from->id_count, .stride = from->id_stride};
        is_linear &= straighten(from->ids, size, per_row, &pick->ids) && !from->ids->ids;
        if (from->ids->format == SOLDER_ABSENT)
            use->to[turn].format = SOLDER_ABSENT;
    }
    use->to[turn].winds = !is_linear;
    if (!is_linear)
        use->to[turn].winding = from;
}

/* How simple a walk can be; each allows those before it. */
typedef enum { GIVES_SCALARS, GIVES_VECTORS, GIVES_PLAIN_ROWS } Ease;

static Ease ease_of(const solder_cuda_use *use, int64_t turn, const uint32_t *size)
{
    const solder_cuda_port *port = &use->to[turn];
    const solder_cuda_pick *pick = use->pick ? &use->pick[turn] : NULL;
    if (port->winds)
        return GIVES_SCALARS;
    if (port->format == SOLDER_ABSENT || use->rate != SOLDER_EACH_ELEMENT)
        return GIVES_PLAIN_ROWS;
    if (port->format > SOLDER_BF16 || (pick && pick->ids.stride[0] != 0))
        return GIVES_SCALARS;
    if (port->stride[0] == 0)
        return GIVES_VECTORS;
    const int64_t bytes = solder_format_bytes(port->format);
    const int64_t places = (intptr_t)port->data | port->stride[1] | port->stride[2] |
                           port->stride[3] | (pick ? pick->stride : 0);
    if (port->stride[0] != bytes || places % (VECTOR_LANES * bytes) != 0)
        return GIVES_SCALARS;
    const int64_t reach = (int64_t)port->stride[1] * size[1] + bytes * size[0];
    return port->format == SOLDER_F32 && reach <= UINT32_MAX ? GIVES_PLAIN_ROWS : GIVES_VECTORS;
}

/* A plain walk gives each block one row, or a chunk of one, so short rows would waste threads. */
static Ease ease_of_sizes(const uint32_t *size)
{
    if (size[0] % VECTOR_LANES != 0)
        return GIVES_SCALARS;
    const bool is_matrix = size[1] <= MOST_BLOCKS_ACROSS && size[2] == 1 && size[3] == 1;
    return is_matrix && size[0] >= SHORTEST_PLAIN_ROW ? GIVES_PLAIN_ROWS : GIVES_VECTORS;
}

static Ease fill_in_all(const solder_cuda_work *work, const uint32_t *size)
{
    Ease ease = ease_of_sizes(size);
    for (const solder_cuda_use *use = work->uses; use < work->uses + work->use_count; use++)
        for (int64_t turn = 0; turn < use->count; turn++) {
            fill_in(use, turn, size);
            ease = (Ease)solder_least(ease, ease_of(use, turn, size));
        }
    return ease;
}

/* ---- Threads ---- */

static int64_t lanes_of(solder_cuda_walk walk)
{
    static const int64_t lanes[SOLDER_WALK_COUNT] = {1, 8, 1, 4, 8, 16};
    return lanes[walk];
}

/* A plain block has so little to do that small ones cannot be launched as fast as they end. */
static int64_t most_threads(solder_cuda_walk walk, solder_extent extent, int64_t columns)
{
    if (extent.row > 0)
        return SOLDER_CUDA_MOST_THREADS;
    const bool divides = columns % (lanes_of(walk) * MORE_THREADS) == 0;
    return walk >= SOLDER_WALK_PLAIN_1 && divides ? MORE_THREADS : USUAL_THREADS;
}

/* Whether whole warps, in as many chunks as it takes, have exactly the columns. */
static bool fits_exactly(solder_cuda_walk walk, solder_extent extent, int64_t columns)
{
    const int64_t most = most_threads(walk, extent, columns) * lanes_of(walk);
    if (columns <= most)
        return columns % (SOLDER_CUDA_WARP * lanes_of(walk)) == 0;
    return extent.row == 0 && columns % most == 0;
}

/* As measured on an H100. A reduction costs each thread the same, so it wants fewer of them. */
static solder_cuda_walk best_plain_walk(const solder_cuda_work *work)
{
    const solder_extent extent = work->extent;
    if (extent.row >= LONG_ROW)
        return SOLDER_WALK_PLAIN_16;
    if (extent.row > 0 && extent.count >= MANY_ELEMENTS)
        return SOLDER_WALK_PLAIN_8;
    return extent.count <= FEW_ELEMENTS && work->kernels[SOLDER_WALK_PLAIN_1] ? SOLDER_WALK_PLAIN_1
                                                                              : SOLDER_WALK_PLAIN_4;
}

static solder_cuda_walk choose_walk(const solder_cuda_work *work, int64_t columns, Ease ease)
{
    static const solder_cuda_walk next_best[] = {[SOLDER_WALK_PLAIN_1] = SOLDER_WALK_PLAIN_4,
                                                 [SOLDER_WALK_PLAIN_4] = SOLDER_WALK_VECTORS,
                                                 [SOLDER_WALK_PLAIN_8] = SOLDER_WALK_PLAIN_4,
                                                 [SOLDER_WALK_PLAIN_16] = SOLDER_WALK_PLAIN_8};
    if (ease == GIVES_SCALARS || work->extent.row > LONGEST_HELD_ROW)
        return SOLDER_WALK_SCALARS;
    solder_cuda_walk walk = ease == GIVES_PLAIN_ROWS ? best_plain_walk(work) : SOLDER_WALK_VECTORS;
    while (walk > SOLDER_WALK_VECTORS && !fits_exactly(walk, work->extent, columns))
        walk = next_best[walk];
    return walk;
}

/* For n below 2^31, n / chunks is (n + (n * magic >> 32)) >> shift. */
static void prepare_division(solder_cuda_grid *grid)
{
    while ((uint64_t)1 << grid->chunk_shift < grid->chunks)
        grid->chunk_shift++;
    const uint64_t excess = ((uint64_t)1 << grid->chunk_shift) - grid->chunks;
    grid->chunk_magic = (uint32_t)((excess << 32) / grid->chunks + 1);
}

static void choose_threads(Layout *layout, solder_extent extent)
{
    const int64_t lanes = lanes_of(layout->walk);
    solder_cuda_grid *grid = &layout->grid;
    const bool is_plain = layout->walk >= SOLDER_WALK_PLAIN_1;
    const int64_t team = solder_least(solder_team_size(solder_divided_up(grid->size[0], lanes)),
                                      most_threads(layout->walk, extent, grid->size[0]));
    const int64_t teams = is_plain || team > SOLDER_CUDA_WARP ? 1 : USUAL_THREADS / team;
    grid->span = extent.row > 0 ? grid->size[0] : (uint32_t)(team * lanes);
    grid->chunks = (uint32_t)solder_divided_up(grid->size[0], grid->span);
    prepare_division(grid);

    layout->threads[0] = (uint32_t)team;
    layout->threads[1] = (uint32_t)teams;
    layout->threads[2] = 1;
    layout->blocks[0] =
        grid->chunks * (is_plain ? 1 : (uint32_t)solder_divided_up(grid->size[1], teams));
    layout->blocks[1] = grid->size[is_plain ? 1 : 2];
    layout->blocks[2] = grid->size[3];
}

Layout solder_cuda_lay_out(const solder_cuda_work *work)
{
    Layout layout = {0};
    choose_sizes(work, layout.grid.size);
    layout.walk = choose_walk(work, layout.grid.size[0], fill_in_all(work, layout.grid.size));
    choose_threads(&layout, work->extent);
    return layout;
}
