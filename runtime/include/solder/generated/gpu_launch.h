/* Lays out one call of a generated GPU kernel: its arguments, its schedule and its threads. It is
 * the same for every GPU, and for the interpreter. */
#ifndef SOLDER_GENERATED_GPU_LAUNCH_H
#define SOLDER_GENERATED_GPU_LAUNCH_H

#include <solder/generated/gpu_schedule.h>
#include <solder/generated/linear.h>
#include <solder/generated/product.h>

enum {
    SOLDER_GPU_MOST_ACROSS = 65535, /* workgroups along the second and third axes */
    SOLDER_GPU_MOST_ELEMENTS = INT32_MAX - 65535,
    SOLDER_GPU_LONGEST_HELD_ROW = 8192
};

typedef struct solder_gpu_request {
    bool specialized;         /* the schedule may be any; otherwise it is a general one */
    int64_t columns;          /* of the grid, if nothing is reduced; 0 leaves it open */
    char *const *temporaries; /* by slot */
    bool has_plain;           /* the general kernel has plain variants */
} solder_gpu_request;

typedef struct solder_gpu_launch {
    solder_extent extent;
    int32_t granule;  /* so many columns must lie with adjacent threads of one subgroup */
    bool has_vectors; /* its ports would allow 4 lanes */
    solder_gpu_schedule schedule;
    uint32_t groups[3], threads[3]; /* no groups if there are no elements */
    size_t scratch_bytes;           /* for the caller to put in `call` */
    solder_gpu_call *call;          /* among the arguments */
    solder_gpu_grid *grid;
    solder_gpu_layout *layouts;
} solder_gpu_launch;

static inline size_t solder_gpu_argument_bytes(const solder_kernel_info *info)
{
    return (size_t)info->data_instances * sizeof(char *) + sizeof(solder_gpu_call) +
           (size_t)info->scalar_count * sizeof(solder_scalar) + sizeof(solder_gpu_grid) +
           (size_t)info->instances * sizeof(solder_gpu_layout);
}

static inline int64_t solder_divided_up(int64_t total, int64_t part)
{
    return (total + part - 1) / part;
}

/* ---- Ports ---- */

/* Returns whether so many bytes are whole elements, and few enough. */
static inline bool solder_in_elements(const solder_port *port, int64_t bytes, int32_t *elements)
{
    const int64_t each = port->format == SOLDER_ABSENT ? 1 : solder_format_bytes(port->format);
    *elements = (int32_t)(bytes / each);
    return bytes >= 0 && *elements * each == bytes;
}

static inline bool solder_is_linear(const solder_bound_kernel *kernel, const int64_t *size)
{
    SOLDER_EACH_INSTANCE (visit, kernel) {
        const solder_port *port = &kernel->ports[visit.number];
        const bool by_row = visit.info->flags & SOLDER_BY_ROW;
        solder_linear linear;
        if (!(visit.info->flags & (SOLDER_SWEPT | SOLDER_SAMPLED)))
            continue;
        if (!solder_linearize(port, size, by_row, &linear))
            return false;
        if (port->ids && (port->ids->ids || !solder_linearize(port->ids, size, by_row, &linear) ||
                          linear.stride[0] != 0))
            return false;
    }
    return true;
}

/* A linear kernel does not look at maps, nor at the indices that only they use. */
static inline bool solder_lay_out_port(const solder_port *port, const solder_linear *linear,
                                       char **data, solder_gpu_layout *layout)
{
    const int64_t start = linear ? linear->start : port->start;
    bool fits = true;
    layout->format =
        (int32_t)(port->ids && port->ids->format == SOLDER_ABSENT ? SOLDER_ABSENT : port->format);
    if (layout->format == SOLDER_ABSENT)
        return true;
    const bool has_blocks = layout->format == SOLDER_BLOCKS;
    if (layout->format == SOLDER_POSITION || has_blocks)
        fits = solder_in_elements(port, start, &layout->start);
    if (port->data)
        *data = port->data + (has_blocks ? 0 : start);
    layout->format += has_blocks ? (int32_t)port->type : 0;
    if (port->ids) {
        layout->id_count = (int32_t)solder_least(port->id_count, INT32_MAX);
        fits &=
            solder_in_elements(port, port->id_count > 1 ? port->id_stride : 0, &layout->id_stride);
    }
    layout->rank = linear ? 4 : port->rank;
    for (int i = 0; i < layout->rank; i++) {
        layout->size[i] = linear ? 0 : (int32_t)solder_least(port->size[i], INT32_MAX);
        fits &= solder_in_elements(port, (linear ? linear->stride : port->stride)[i],
                                   &layout->stride[i]);
    }
    return fits;
}

/* Whether threads can take a port's elements four at a time. */
static inline bool solder_has_vectors(unsigned flags, const char *data,
                                      const solder_gpu_layout *layout)
{
    if (layout->format == SOLDER_ABSENT || !(flags & SOLDER_SWEPT) ||
        layout->format == SOLDER_POSITION)
        return true;
    if (layout->format >= SOLDER_BLOCKS)
        return (flags & SOLDER_WRITTEN) != 0;
    if (layout->stride[0] == 0)
        return (flags & (SOLDER_MASKED | SOLDER_WRITTEN)) == SOLDER_MASKED;
    if (layout->format > SOLDER_BF16 || layout->stride[0] > 1)
        return false;
    const int32_t strides =
        layout->stride[1] | layout->stride[2] | layout->stride[3] | layout->id_stride;
    const int64_t bytes = solder_format_bytes((solder_format)layout->format);
    return strides % 4 == 0 && (uintptr_t)data % (uintptr_t)(4 * bytes) == 0;
}

/* Threads past the end of a row, and teams past the last one, work out offsets too. */
static inline bool solder_has_short_offsets(const solder_gpu_layout *layout, const int64_t *size)
{
    const int64_t past[4] = {SOLDER_GPU_LONGEST_HELD_ROW, SOLDER_GPU_SMALL_GROUP, 0, 0};
    int64_t last = layout->start + (int64_t)layout->id_count * layout->id_stride;
    for (int i = 0; i < layout->rank && last < INT32_MAX; i++)
        last += (layout->size[i] ? layout->size[i] : size[i] + past[i]) * layout->stride[i];
    return last < INT32_MAX;
}

/* Fills in the addresses and layouts, and a schedule with all that they allow. */
static inline bool solder_lay_out_ports(const solder_bound_kernel *kernel, const int64_t *size,
                                        char **addresses, solder_gpu_launch *launch)
{
    const bool linear = solder_is_linear(kernel, size);
    bool vectors = linear && size[0] % 4 == 0 && !kernel->info->gathers, short_offsets = true;
    SOLDER_EACH_INSTANCE (visit, kernel) {
        const solder_port *port = &kernel->ports[visit.number];
        solder_gpu_layout *layout = &launch->layouts[visit.number];
        solder_linear line;
        char *data = NULL;
        if (visit.info->flags & SOLDER_LOOKED_UP) {
            addresses[visit.number] = port->data;
            layout->format = (int32_t)port->format;
            layout->id_count = (int32_t)solder_least(solder_lookup_count(port), INT32_MAX);
            continue;
        }
        if (linear && !solder_linearize(port, size, visit.info->flags & SOLDER_BY_ROW, &line))
            continue;
        if (!solder_lay_out_port(port, linear ? &line : NULL, &data, layout))
            return false;
        if (visit.number < kernel->info->data_instances)
            addresses[visit.number] = data;
        vectors &= solder_has_vectors(visit.info->flags, data, layout);
        short_offsets &= solder_has_short_offsets(layout, size);
    }
    const solder_gpu_schedule schedule = {vectors ? 4 : 1, 0, linear, short_offsets, false};
    launch->schedule = schedule;
    launch->has_vectors = vectors;
    return true;
}

/* ---- Threads ---- */

/* As measured on an H100. A short launch is bound by latency, so its work is spread thin; but a
 * reduction costs each thread the same, so it wants fewer of them. */
static inline void solder_choose_own_schedule(const solder_bound_kernel *kernel,
                                              solder_gpu_schedule *schedule)
{
    const solder_extent extent = kernel->extent;
    enum { FEW_ELEMENTS = 1 << 13, MANY_ELEMENTS = 1 << 20, LONG_ROW = 2048, SHORT_ROW = 256 };
    if (extent.row == 0) {
        schedule->lanes = extent.count <= FEW_ELEMENTS ? 1 : schedule->lanes;
        schedule->held = 1;
    } else if (extent.row <= SOLDER_GPU_LONGEST_HELD_ROW) {
        const bool many = extent.count >= MANY_ELEMENTS && extent.row >= SHORT_ROW;
        const bool thin = kernel->info->gathers && extent.count < MANY_ELEMENTS &&
                          extent.row <= SOLDER_GPU_MOST_THREADS;
        const int elements = extent.row >= LONG_ROW ? 16 : many ? 8 : thin ? 1 : 4;
        schedule->held = (int)solder_least(elements, extent.row) / schedule->lanes;
    } else if (kernel->granule > 1) {
        schedule->lanes = 1; /* or a subgroup might leave its loop in parts */
    }
}

/* The first of the general schedules that the ports allow. */
static inline void solder_choose_general_schedule(solder_extent extent,
                                                  solder_gpu_schedule *schedule)
{
    const bool held = schedule->lanes == 4 && schedule->short_offsets &&
                      extent.row <= SOLDER_GPU_LONGEST_HELD_ROW;
    *schedule = solder_general_schedule(held               ? SOLDER_GPU_VECTORS
                                        : schedule->linear ? SOLDER_GPU_STRIDED
                                                           : SOLDER_GPU_ANY);
}

static inline int64_t solder_team_size(int64_t wanted)
{
    if (wanted > SOLDER_GPU_SUBGROUP)
        return solder_divided_up(wanted, SOLDER_GPU_SUBGROUP) * SOLDER_GPU_SUBGROUP;
    int64_t team = 1;
    while (team < wanted)
        team *= 2;
    return team;
}

/* Where nothing is reduced, a workgroup gets `threads`, a power of two, unless that is 0. */
static inline void solder_choose_threads(solder_gpu_launch *launch, int64_t threads)
{
    enum { USUAL_GROUP = 256 };
    const solder_extent extent = launch->extent;
    const solder_gpu_schedule schedule = launch->schedule;
    solder_gpu_grid *grid = launch->grid;
    const int32_t *size = grid->size;
    const int64_t each = (int64_t)schedule.lanes * (schedule.held > 0 ? schedule.held : 1);
    const int64_t most = extent.row > 0 ? (int)SOLDER_GPU_MOST_THREADS : (int)USUAL_GROUP;
    const int64_t wanted = solder_divided_up(size[0], each),
                  fewest = launch->granule / schedule.lanes;
    int64_t team = solder_least(solder_team_size(wanted > fewest ? wanted : fewest), most);
    int64_t teams = team > SOLDER_GPU_SUBGROUP ? 1 : SOLDER_GPU_SMALL_GROUP / team;
    if (extent.row == 0 && threads > 0) {
        team = team < threads && threads % team == 0 ? team : threads;
        teams = threads / team;
    }
    grid->team = (int32_t)team;
    grid->teams = (int32_t)teams;
    grid->span = (int32_t)(extent.row > 0 ? size[0] : team * each);
    grid->chunks = (int32_t)solder_divided_up(size[0], grid->span);
    launch->threads[0] = (uint32_t)team;
    launch->threads[1] = (uint32_t)teams;
    launch->threads[2] = 1;
    launch->groups[0] = (uint32_t)(grid->chunks * solder_divided_up(size[1], teams));
    launch->groups[1] = (uint32_t)size[2];
    launch->groups[2] = (uint32_t)size[3];
}

static inline bool solder_has_plain_ports(const solder_bound_kernel *kernel,
                                          const solder_gpu_launch *launch)
{
    const int32_t *size = launch->grid->size;
    bool plain = launch->has_vectors && launch->schedule.short_offsets &&
                 size[1] <= SOLDER_GPU_MOST_ACROSS && size[2] == 1 && size[3] == 1;
    SOLDER_EACH_INSTANCE (visit, kernel) {
        const solder_gpu_layout *layout = &launch->layouts[visit.number];
        plain &= layout->format == SOLDER_ABSENT ||
                 (layout->format == SOLDER_F32 &&
                  (layout->stride[0] == 1 || !(visit.info->flags & SOLDER_SWEPT)));
    }
    return plain;
}

/* Returns whether a plain variant has the schedule that a specialized kernel would take. A row of
 * its result is a row of workgroups. */
static inline bool solder_choose_plain_schedule(const solder_bound_kernel *kernel,
                                                solder_gpu_launch *launch)
{
    solder_gpu_launch plain = *launch;
    solder_choose_own_schedule(kernel, &plain.schedule);
    const int each = plain.schedule.lanes * plain.schedule.held;
    if (!solder_has_plain_ports(kernel, launch) || (each != 1 && each != 4 && each != 16))
        return false;
    solder_choose_threads(&plain, 0);
    const solder_gpu_grid *grid = plain.grid;
    if (grid->team <= SOLDER_GPU_SUBGROUP || grid->size[0] % (grid->team * each) != 0)
        return false;
    plain.schedule.plain = true;
    plain.groups[0] = (uint32_t)grid->chunks;
    plain.groups[1] = (uint32_t)grid->size[1];
    *launch = plain;
    return true;
}

/* `arguments` has solder_gpu_argument_bytes(), aligned for a pointer, and `ports` has room for each
 * instance. Returns NULL, or why no GPU kernel can serve the call. It looks at no data. */
SOLDER_SHARED const char *solder_gpu_lay_out(const solder_kernel_info *info,
                                             const solder_call *call,
                                             const solder_gpu_request *request, solder_port *ports,
                                             void *arguments, solder_gpu_launch *launch)
{
    char **addresses = (char **)memset(arguments, 0, solder_gpu_argument_bytes(info));
    memset(launch, 0, sizeof *launch);
    launch->call = (solder_gpu_call *)(void *)(addresses + info->data_instances);
    solder_bound_kernel kernel = {info,
                                  call,
                                  (solder_scalar *)(void *)(launch->call + 1),
                                  ports,
                                  request->temporaries,
                                  {0, 0},
                                  0,
                                  1};
    launch->grid = (solder_gpu_grid *)(void *)(kernel.scalars + info->scalar_count);
    launch->layouts = (solder_gpu_layout *)(void *)(launch->grid + 1);
    solder_bind_kernel(&kernel);
    launch->extent = kernel.extent;
    launch->granule = (int32_t)kernel.granule;
    if (kernel.extent.count == 0)
        return NULL;
    if (kernel.extent.count > SOLDER_GPU_MOST_ELEMENTS)
        return "its elements are past the limit of 2147418112";
    SOLDER_EACH_INSTANCE (visit, &kernel)
        if (ports[visit.number].format == SOLDER_ABSENT && !(visit.info->flags & SOLDER_OPTIONAL))
            return "an operand of it is empty, or of a type that it does not know";

    int64_t size[4];
    solder_choose_sizes(&kernel, request->columns, SOLDER_GPU_MOST_ACROSS, size);
    for (int i = 0; i < 4; i++)
        launch->grid->size[i] = (int32_t)size[i];
    if (!solder_lay_out_ports(&kernel, size, addresses, launch))
        return "a stride of it is not a whole number of elements below 2^31";
    if (request->has_plain && solder_choose_plain_schedule(&kernel, launch))
        return NULL;
    if (request->specialized)
        solder_choose_own_schedule(&kernel, &launch->schedule);
    else
        solder_choose_general_schedule(kernel.extent, &launch->schedule);
    solder_choose_threads(launch, 0);
    if (launch->schedule.held == 0)
        launch->scratch_bytes = (size_t)info->kept * (size_t)kernel.extent.count * sizeof(float);
    return NULL;
}

/* ---- A general product: a subgroup for each element of the result ---- */

/* As solder_bind_product(). */
static inline const char *solder_gpu_bind_product(const solder_staged_info *info,
                                                  const solder_command *command, int number,
                                                  solder_product *product)
{
    const char *obstacle = solder_bind_product(info, command, number, product);
    if (!obstacle && solder_product_result_rows(product) > SOLDER_GPU_MOST_ACROSS)
        return "its product has more than 65535 rows of results";
    return obstacle;
}

static inline void solder_gpu_spread_product(const solder_product *product, uint32_t *groups,
                                             uint32_t *threads)
{
    threads[0] = SOLDER_GPU_SUBGROUP;
    threads[1] = SOLDER_GPU_SMALL_GROUP / SOLDER_GPU_SUBGROUP;
    groups[0] = (uint32_t)solder_divided_up(product->rows, threads[1]);
    groups[1] = (uint32_t)solder_product_result_rows(product);
    threads[2] = groups[2] = 1;
}

#endif
