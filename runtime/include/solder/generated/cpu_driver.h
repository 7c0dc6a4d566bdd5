/* Runs a generated CPU kernel. The kernel itself sees only slabs of rows of contiguous floats. An
 * operand of any other kind (of another type, strided, or picked by indices) is packed into a
 * buffer before each slab, or unpacked from one after it. */
#ifndef SOLDER_GENERATED_CPU_DRIVER_H
#define SOLDER_GENERATED_CPU_DRIVER_H

#include <solder/generated/cpu_blocks.h>
#include <solder/generated/cpu_product.h>
#include <solder/generated/linear.h>

enum {
    SOLDER_PREFETCHED = 1 << 17, /* floats that are unlikely to be in a near cache */
    SOLDER_SHORT_ROW = 128,
    SOLDER_LONGEST_TILE = 31
};

typedef enum solder_cpu_access {
    SOLDER_NOTHING,  /* absent: one vector of zeros, or one that takes what is written */
    SOLDER_DIRECT,   /* where it lies */
    SOLDER_REPEATED, /* one vector for each row */
    SOLDER_TILED,    /* a few elements, written out once for as long as a slab's row may be */
    SOLDER_PACKED
} solder_cpu_access;

typedef struct solder_cpu_stream {
    solder_cpu_access access;
    unsigned flags; /* its port's */
    int slot;       /* above 0 for the result of a product */
    solder_linear linear;
    const solder_port *port;
    solder_cpu_operand *operand;
    float *buffer;
} solder_cpu_stream;

/* Which part of a stage to run. */
typedef struct solder_cpu_share {
    size_t block, blocks;
    solder_cpu_products *products; /* or NULL */
    bool only_input;               /* of the products: any other result is dropped */
} solder_cpu_share;

typedef struct solder_cpu_driver {
    solder_bound_kernel kernel;
    solder_cpu_share share;
    solder_walk walk; /* for packing: the vectors, and the status */
    solder_cpu_compute compute;
    solder_cpu_slab *slab; /* the start of the arguments */
    solder_cpu_stream *streams, *streams_end;
    int64_t size[4], most_rows, most_columns;
    bool unpacks;
} solder_cpu_driver;

/* ---- Temporary memory: arguments, ports, streams, and then a buffer for each stream and each
 * kept value ---- */

static inline size_t solder_cpu_record_bytes(const solder_kernel_info *info)
{
    const size_t each_used = sizeof(solder_cpu_operand) + sizeof(solder_cpu_stream);
    return (sizeof(solder_cpu_slab) + (size_t)info->used_instances * each_used +
            (size_t)info->instances * sizeof(solder_port) +
            (size_t)info->scalar_count * sizeof(solder_scalar) + 127) &
           ~(size_t)63;
}

static inline int64_t solder_cpu_buffer_floats(solder_extent extent)
{
    return solder_padded(extent.row > SOLDER_CHUNK ? extent.row : (int64_t)SOLDER_CHUNK);
}

SOLDER_SHARED size_t solder_cpu_temporary_bytes(const solder_kernel_info *info,
                                                const solder_call *call)
{
    const size_t floats = (size_t)solder_cpu_buffer_floats(solder_extent_of(info, call));
    return solder_cpu_record_bytes(info) +
           (size_t)(info->used_instances + info->kept) * floats * sizeof(float);
}

static inline size_t solder_cpu_split(const solder_kernel_info *info, const solder_call *call,
                                      size_t workers)
{
    return solder_block_count(solder_extent_of(info, call), info->cost, workers);
}

/* ---- How each operand is reached ---- */

static inline solder_cpu_access solder_choose_access(const solder_cpu_driver *driver,
                                                     solder_cpu_stream *stream)
{
    const solder_port *port = stream->port;
    const int64_t *stride = stream->linear.stride;
    const bool masked = stream->flags & SOLDER_MASKED, swept = stream->flags & SOLDER_SWEPT;
    if (port->format == SOLDER_ABSENT)
        return masked || !swept ? SOLDER_NOTHING : SOLDER_PACKED;
    if (port->format == SOLDER_BLOCKS)
        return SOLDER_PACKED;
    const bool is_whole_row = port->size[0] == driver->size[0];
    if (solder_is_tile(port, stream->flags,
                       is_whole_row ? (int64_t)SOLDER_TILE : SOLDER_LONGEST_TILE) &&
        stream->slot == 0 &&
        (is_whole_row ? port->format == SOLDER_POSITION
                      : solder_divides(port->size[0], driver->size[0])))
        return SOLDER_TILED;
    if (port->ids ||
        !solder_linearize(port, driver->size, stream->flags & SOLDER_BY_ROW, &stream->linear))
        return SOLDER_PACKED;
    const bool aligned = ((stream->linear.start | stride[1] | stride[2] | stride[3]) & 3) == 0;
    if (port->format == SOLDER_F32 && aligned &&
        (!swept || stride[0] == sizeof(float) || driver->size[0] == 1))
        return SOLDER_DIRECT;
    const bool repeats = masked && swept && stride[0] == 0 && !(stream->flags & SOLDER_WRITTEN);
    return repeats ? SOLDER_REPEATED : SOLDER_PACKED;
}

/* The load of a short row would wait for the store of the one before, whose last vector overlaps
 * it. So a result that takes the place of an input goes through a buffer. */
static inline bool solder_would_stall(const solder_cpu_driver *driver, const solder_cpu_stream *out)
{
    if (driver->size[0] >= SOLDER_SHORT_ROW || driver->size[1] == 1 ||
        (driver->size[0] & (driver->walk.lanes - 1)) == 0)
        return false;
    for (const solder_cpu_stream *in = driver->streams; in < driver->streams_end; in++)
        if (in != out && in->port->data == out->port->data)
            return true;
    return false;
}

SOLDER_SHARED void solder_write_out_tile(solder_cpu_driver *driver, const solder_cpu_stream *stream)
{
    const int64_t period = stream->port->size[0];
    const bool has_rows = driver->kernel.extent.row > 0;
    const int64_t length = has_rows ? driver->size[0] : solder_least(driver->size[0], SOLDER_CHUNK);
    if (length < driver->size[0])
        driver->most_columns =
            solder_least(driver->most_columns, SOLDER_CHUNK - 2 * SOLDER_PADDING);
    solder_gather(&driver->walk, stream->port, 0, period, stream->buffer);
    for (int64_t done = period; done < length; done *= 2)
        memcpy(stream->buffer + done, stream->buffer,
               (size_t)solder_least(done, length - done) * sizeof(float));
}

static inline void solder_start_stream(solder_cpu_driver *driver, solder_cpu_stream *stream)
{
    const bool written = stream->flags & SOLDER_WRITTEN;
    solder_cpu_operand *operand = stream->operand;
    stream->access = solder_choose_access(driver, stream);
    if (written && stream->access == SOLDER_DIRECT && solder_would_stall(driver, stream))
        stream->access = SOLDER_PACKED;
    memset(operand, 0, sizeof *operand);
    operand->data = stream->buffer;
    operand->mask = stream->access == SOLDER_NOTHING || stream->access == SOLDER_REPEATED ? 0 : -1;
    if (stream->access == SOLDER_NOTHING) {
        memset(stream->buffer, 0, sizeof(float) * SOLDER_PADDING);
    } else if (stream->access == SOLDER_TILED) {
        solder_write_out_tile(driver, stream);
    } else if (stream->access == SOLDER_DIRECT) {
        operand->row_stride = stream->linear.stride[1] / (int64_t)sizeof(float);
        if (driver->kernel.extent.count >= SOLDER_PREFETCHED && operand->row_stride > 0)
            operand->ahead = operand->row_stride > SOLDER_TILE ? operand->row_stride : SOLDER_TILE;
    } else {
        const int64_t width = stream->access == SOLDER_PACKED ? driver->size[0] : SOLDER_PADDING;
        driver->most_rows =
            solder_least(driver->most_rows, solder_quick_quotient(SOLDER_CHUNK, width));
        driver->most_rows += driver->most_rows == 0;
        if (stream->access == SOLDER_PACKED && driver->kernel.extent.row == 0)
            driver->most_columns = solder_least(driver->most_columns, SOLDER_CHUNK);
        driver->unpacks |= written;
    }
}

/* Returns the first buffer that is left. */
static inline float *solder_start_streams(solder_cpu_driver *driver, float *buffer)
{
    const solder_bound_kernel *kernel = &driver->kernel;
    solder_cpu_operand *operands = (solder_cpu_operand *)(void *)(driver->slab + 1);
    driver->streams_end = driver->streams;
    SOLDER_EACH_INSTANCE (visit, kernel) {
        if (visit.number >= kernel->info->used_instances)
            continue;
        if (visit.info->flags & SOLDER_LOOKED_UP) {
            const solder_port *port = &kernel->ports[visit.number];
            operands[visit.number].data = (float *)(void *)port->data;
            operands[visit.number].count = solder_lookup_count(port);
            operands[visit.number].format = port->format;
            continue;
        }
        solder_cpu_stream *stream = driver->streams_end++;
        const solder_array_info *array =
            visit.info->array < 0 ? NULL : &kernel->info->arrays[visit.info->array];
        const bool is_temporary = array && array->kind == SOLDER_TEMPORARY;
        if (driver->share.only_input && visit.info->flags & SOLDER_WRITTEN && !is_temporary)
            kernel->ports[visit.number].format = SOLDER_ABSENT;
        stream->flags = visit.info->flags;
        stream->slot = is_temporary ? array->slot : 0;
        stream->port = &kernel->ports[visit.number];
        stream->operand = &operands[visit.number];
        stream->buffer = buffer;
        buffer += solder_cpu_buffer_floats(kernel->extent);
    }
    for (solder_cpu_stream *stream = driver->streams; stream < driver->streams_end; stream++)
        solder_start_stream(driver, stream);
    return buffer;
}

/* ---- One slab ---- */

/* The coordinates of a slab's first element, and the number of its row. */
typedef struct solder_cpu_origin {
    int64_t at[4], row;
} solder_cpu_origin;

/* Between the port and the stream's buffer, in the direction that the stream has. */
static inline void solder_move_run(solder_cpu_driver *driver, const solder_cpu_stream *stream,
                                   int64_t first, int64_t count, float *buffer)
{
    driver->walk.skips = stream->flags & SOLDER_SKIPS;
    if (stream->port->format == SOLDER_BLOCKS) {
        (stream->flags & SOLDER_WRITTEN ? solder_encode_blocks : solder_decode_blocks)(
            &driver->walk, stream->port, first, count, buffer);
        return;
    }
    for (int64_t done = 0; done < count; done += SOLDER_TILE) {
        const int64_t part = solder_least(count - done, SOLDER_TILE);
        if (stream->flags & SOLDER_WRITTEN)
            solder_scatter(&driver->walk, stream->port, first + done, part, buffer + done);
        else
            solder_gather(&driver->walk, stream->port, first + done, part, buffer + done);
    }
}

SOLDER_SHARED void solder_move_packed(solder_cpu_driver *driver, const solder_cpu_stream *stream,
                                      const solder_cpu_origin *origin)
{
    const int64_t rows = driver->slab->rows, first = origin->row * driver->size[0] + origin->at[0];
    if (stream->flags & SOLDER_BY_ROW)
        solder_move_run(driver, stream, origin->row, rows, stream->buffer);
    else if (stream->flags & SOLDER_SWEPT)
        solder_move_run(driver, stream, first, rows * driver->slab->columns, stream->buffer);
    else
        for (int64_t row = 0; row < rows; row++)
            solder_move_run(driver, stream, first + row * driver->size[0], 1, stream->buffer + row);
}

SOLDER_SHARED void solder_repeat_rows(solder_cpu_driver *driver, const solder_cpu_stream *stream,
                                      const solder_cpu_origin *origin, int64_t offset)
{
    const int64_t stride = stream->linear.stride[1], rows = stride ? driver->slab->rows : 1;
    stream->operand->row_stride = stride ? SOLDER_PADDING : 0;
    if (stream->port->format == SOLDER_F32) {
        driver->walk.vectors->spread((char *)stream->buffer, SOLDER_PADDING * sizeof(float),
                                     stream->port->data + offset, stride, rows);
        return;
    }
    for (int64_t row = 0; row < rows; row++) {
        const float value =
            solder_read_one(&driver->walk, stream->port, (origin->row + row) * driver->size[0]);
        driver->walk.vectors->fill(stream->buffer + row * SOLDER_PADDING, value, 1);
    }
}

static inline void solder_supply_stream(solder_cpu_driver *driver, const solder_cpu_stream *stream,
                                        const solder_cpu_origin *origin)
{
    const bool by_row = stream->flags & SOLDER_BY_ROW;
    solder_supply(driver->share.products, stream->slot, stream->port,
                  by_row ? origin->row : origin->row * driver->size[0] + origin->at[0],
                  driver->slab->rows * (by_row ? 1 : driver->slab->columns));
}

static inline void solder_point_stream(solder_cpu_driver *driver, const solder_cpu_stream *stream,
                                       const solder_cpu_origin *origin)
{
    solder_cpu_operand *operand = stream->operand;
    if (stream->access == SOLDER_TILED)
        operand->data = stream->buffer + origin->at[0] % stream->port->size[0];
    if (stream->access == SOLDER_NOTHING || stream->access == SOLDER_TILED)
        return;
    if (stream->slot > 0 && stream->port->format != SOLDER_ABSENT)
        solder_supply_stream(driver, stream, origin);
    if (stream->access == SOLDER_PACKED) {
        operand->row_stride = stream->flags & SOLDER_SWEPT ? driver->slab->columns : 1;
        if (!(stream->flags & SOLDER_WRITTEN))
            solder_move_packed(driver, stream, origin);
        return;
    }
    int64_t offset = stream->linear.start;
    for (int axis = 0; axis < 4; axis++)
        offset += origin->at[axis] * stream->linear.stride[axis];
    if (stream->access == SOLDER_REPEATED) {
        solder_repeat_rows(driver, stream, origin, offset);
        return;
    }
    operand->data = (float *)(void *)(stream->port->data + offset);
    const uintptr_t places = (uintptr_t)operand->data | (uintptr_t)stream->linear.stride[1];
    operand->streams = driver->kernel.extent.count >= SOLDER_UNCACHED &&
                       (places & (sizeof(float) * (size_t)driver->walk.lanes - 1)) == 0;
}

static inline void solder_run_slab(solder_cpu_driver *driver, const solder_cpu_origin *origin)
{
    const solder_cpu_stream *stream;
    for (stream = driver->streams; stream < driver->streams_end; stream++)
        solder_point_stream(driver, stream, origin);
    driver->compute(driver->slab);
    for (stream = driver->streams; driver->unpacks && stream < driver->streams_end; stream++)
        if (stream->access == SOLDER_PACKED && stream->flags & SOLDER_WRITTEN)
            solder_move_packed(driver, stream, origin);
}

/* ---- One block ---- */

/* A block starts with a row, or else on a cache line of one that is long and not reduced. */
static inline solder_cpu_origin solder_origin_near(const solder_cpu_driver *driver,
                                                   int64_t position)
{
    const int64_t *size = driver->size;
    const int64_t row = solder_quick_quotient(position, size[0]);
    const int64_t plane = solder_quick_quotient(row, size[1]),
                  volume = solder_quick_quotient(plane, size[2]);
    const int64_t granule = driver->share.products ? (int64_t)SOLDER_DOT_RUN : SOLDER_SHORT_ROW;
    const int64_t column = (position - row * size[0]) & -granule & -driver->kernel.granule;
    const solder_cpu_origin origin = {{driver->kernel.extent.row > 0 ? 0 : column,
                                       row - plane * size[1], plane - volume * size[2], volume},
                                      row};
    return origin;
}

static inline void solder_run_slabs(solder_cpu_driver *driver, solder_cpu_origin origin,
                                    solder_cpu_origin end)
{
    const int64_t *size = driver->size;
    int64_t *at = origin.at;
    while (origin.row < end.row || at[0] < end.at[0]) {
        const int64_t left = (origin.row < end.row ? size[0] : end.at[0]) - at[0];
        const int64_t columns = solder_least(left, driver->most_columns);
        const int64_t rows = solder_least(size[1] - at[1], end.row - origin.row);
        driver->slab->columns = columns;
        driver->slab->rows = columns < size[0] ? 1 : solder_least(rows, driver->most_rows);
        solder_run_slab(driver, &origin);
        if ((at[0] += columns) < size[0])
            continue;
        origin.row += driver->slab->rows;
        at[0] = 0;
        at[1] += driver->slab->rows;
        for (int axis = 1; axis < 3 && at[axis] == size[axis]; axis++) {
            at[axis] = 0;
            at[axis + 1]++;
        }
    }
}

/* A block takes the same part of each lap, so that its tokens meet the same weights. */
static inline void solder_run_share(solder_cpu_driver *driver)
{
    const solder_cpu_share *share = &driver->share;
    const int64_t count = driver->kernel.extent.count, block = (int64_t)share->block;
    const bool has_laps =
        share->products && share->blocks > 1 && solder_divides(share->products->laps, count);
    const int64_t lap = has_laps ? solder_quick_quotient(count, share->products->laps) : count;
    const int64_t part = solder_quick_quotient(lap, (int64_t)share->blocks);
    for (int64_t start = 0; start < count; start += lap) {
        const int64_t end = share->block + 1 == share->blocks ? lap : part * (block + 1);
        solder_run_slabs(driver, solder_origin_near(driver, start + part * block),
                         solder_origin_near(driver, start + end));
    }
}

/* One block of one stage. */
SOLDER_SHARED int solder_cpu_run(const solder_kernel_info *info, solder_cpu_compute compute,
                                 const solder_vectors *vectors, const solder_call *call,
                                 solder_cpu_share share)
{
    solder_cpu_driver driver;
    char *memory = (char *)call->temporary;
    const size_t operands =
        sizeof(solder_cpu_slab) + (size_t)info->used_instances * sizeof(solder_cpu_operand);
    const size_t scalars = ((size_t)info->scalar_count * sizeof(solder_scalar) + 7) & ~(size_t)7;
    driver.kernel.info = info;
    driver.kernel.call = call;
    driver.kernel.longest_tile = SOLDER_LONGEST_TILE;
    driver.share = share;
    driver.kernel.temporaries = share.products ? share.products->temporaries : NULL;
    driver.kernel.scalars = (solder_scalar *)(void *)(memory + operands);
    driver.kernel.ports = (solder_port *)(void *)(memory + operands + scalars);
    solder_bind_kernel(&driver.kernel);
    const solder_extent extent = driver.kernel.extent;
    if (extent.count == 0)
        return 0;

    driver.walk.vectors = vectors;
    driver.walk.lanes = vectors->lanes;
    driver.walk.total = extent.count;
    driver.walk.status = 0;
    driver.walk.skips = false;
    driver.compute = compute;
    driver.slab = (solder_cpu_slab *)(void *)memory;
    driver.streams = (solder_cpu_stream *)(void *)(driver.kernel.ports + info->instances);
    driver.most_rows = SOLDER_MAX_BYTES;
    driver.most_columns = extent.row == 0 && info->kept > 0 ? SOLDER_CHUNK : SOLDER_MAX_BYTES;
    driver.unpacks = false;
    solder_choose_sizes(&driver.kernel, 0, SOLDER_MAX_BYTES, driver.size);
    driver.slab->scratch =
        solder_start_streams(&driver, (float *)(void *)(memory + solder_cpu_record_bytes(info)));
    driver.slab->scratch_stride = solder_cpu_buffer_floats(extent);
    solder_run_share(&driver);
    return solder_walk_end(&driver.walk);
}

#endif
