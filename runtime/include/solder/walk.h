/* How a generated CPU kernel goes through its elements: blocks of rows, and each row in tiles.
 *
 * A kernel's inner loop sees only whole vectors of contiguous floats. A tile of any other kind (of
 * another type, strided, or the tail of a row) passes through its port's buffer. */
#ifndef SOLDER_WALK_H
#define SOLDER_WALK_H

#include <solder/port.h>

enum {
    SOLDER_TILE = 1024,
    SOLDER_PADDING = 16,       /* the widest vector */
    SOLDER_SHORTEST_RUN = 32,  /* shorter runs are cheaper to collect than to visit one by one */
    SOLDER_CHUNK = 2048,       /* stands for a row where nothing is reduced */
    SOLDER_UNCACHED = 1 << 23, /* floats that would leave any cache before they are read */
    SOLDER_BLOCK_COST = 150000 /* vector operations times lanes: a few microseconds */
};

/* How many elements a call computes, and how many make a row; 0 if nothing is reduced. */
typedef struct solder_extent {
    int64_t count, row;
} solder_extent;

/* The kernel's own vectors: their width, and loops over whole ones. */
typedef struct solder_vectors {
    int64_t lanes;
    void (*fill)(float *to, float value, int64_t count);
    void (*widen)(float *to, const void *from, solder_format format, int64_t count);
    void (*narrow)(void *to, const float *from, solder_format format, int64_t count);
    const struct solder_codec *codecs; /* of <solder/generated/cpu_blocks.h> */

    /* Makes a vector of each of `count` floats. Both strides are in bytes. */
    void (*spread)(char *to, int64_t to_stride, const char *from, int64_t stride, int64_t count);
} solder_vectors;

typedef struct solder_walk {
    const solder_vectors *vectors;
    int64_t lanes, total, row_length;
    int64_t row, last_row;      /* the current one, and the block's last */
    int64_t row_first, row_end; /* positions */
    int64_t first, count;       /* of the current tile */
    int64_t period;             /* tiles end at its multiples, as some port's runs do; or 0 */
    float *room;                /* what is left of the call's temporary memory */
    int status;
    bool skips; /* an index of -1 is no fault */
} solder_walk;

static inline void solder_extend(solder_extent *extent, solder_array shape, bool rows)
{
    if (extent->count == 0)
        extent->count = solder_array_count(&shape);
    if (extent->row == 0 && rows)
        extent->row = shape.ne[0];
}

static inline int64_t solder_row_length(solder_extent extent)
{
    return extent.row > 0 ? extent.row : (int64_t)SOLDER_CHUNK;
}

static inline int64_t solder_row_count(solder_extent extent)
{
    return (extent.count + solder_row_length(extent) - 1) / solder_row_length(extent);
}

/* `cost` is that of one element. A few blocks for each worker even out their loads. */
SOLDER_SHARED size_t solder_block_count(solder_extent extent, int64_t cost, size_t workers)
{
    const int64_t worthwhile = extent.count / (SOLDER_BLOCK_COST / cost + 1);
    const int64_t most = solder_least(solder_row_count(extent), worthwhile);
    const int64_t blocks = solder_least(most, 4 * (int64_t)workers);
    if (workers <= 1 || blocks <= 1)
        return 1;
    return (size_t)blocks > workers ? (size_t)blocks / workers * workers : (size_t)blocks;
}

/* Keeps each buffer aligned, with room for a last vector that starts anywhere. */
static inline int64_t solder_padded(int64_t floats)
{
    return (floats / SOLDER_PADDING + 2) * SOLDER_PADDING;
}

static inline size_t solder_room_bytes(solder_extent extent, int64_t tiles, int64_t rows)
{
    return sizeof(float) * (size_t)(tiles * solder_padded(SOLDER_TILE) +
                                    rows * solder_padded(solder_row_length(extent)));
}

SOLDER_SHARED void solder_walk_start(solder_walk *walk, const solder_vectors *vectors,
                                     const solder_call *call, solder_extent extent, size_t block,
                                     size_t blocks)
{
    const int64_t rows = solder_row_count(extent), at = (int64_t)block;
    const int64_t share = rows / (int64_t)blocks, spare = rows % (int64_t)blocks;
    memset(walk, 0, sizeof *walk);
    walk->vectors = vectors;
    walk->lanes = vectors->lanes;
    walk->total = extent.count;
    walk->row_length = solder_row_length(extent);
    walk->row = at * share + solder_least(at, spare) - 1;
    walk->last_row = walk->row + share + (at < spare ? 1 : 0);
    walk->room = (float *)call->temporary;
}

static inline float *solder_take_room(solder_walk *walk, int64_t floats)
{
    float *taken = walk->room;
    walk->room += solder_padded(floats);
    return taken;
}

SOLDER_SHARED void solder_heed_runs(solder_walk *walk, const solder_port *port)
{
    const int64_t run = port->size[0];
    if (run >= SOLDER_SHORTEST_RUN && run < walk->total && run % walk->row_length != 0)
        walk->period = walk->period == 0 ? run : solder_least(walk->period, run);
    if (port->outer)
        solder_heed_runs(walk, port->outer);
    if (port->ids)
        solder_heed_runs(walk, port->ids);
}

/* The usual ports need no seeking: absent, as long as the walk, or one row that repeats. */
static inline void solder_find_shortcut(const solder_walk *walk, solder_port *port)
{
    static const float zeros[SOLDER_TILE] = {0};
    const bool plain = port->format == SOLDER_F32 && port->rank == 1 && !port->outer &&
                       !port->ids && port->stride[0] == sizeof(float);
    const bool whole = plain && port->size[0] >= walk->total;
    const bool row = plain && port->size[0] == walk->row_length;
    port->shortcut = port->format == SOLDER_ABSENT ? zeros : NULL;
    if (whole || row)
        port->shortcut = (const float *)(const void *)(port->data + port->start);
    port->moves = whole || row ? -1 : 0;
    port->restarts = row && !whole ? -1 : 0;
}

/* Prepares a port for being read or written in tiles. */
SOLDER_SHARED void solder_attach(solder_walk *walk, solder_port *port)
{
    port->buffer = solder_take_room(walk, SOLDER_TILE);
    port->filled_from = -1;
    solder_find_shortcut(walk, port);
    solder_heed_runs(walk, port);
}

static inline bool solder_next_row(solder_walk *walk)
{
    walk->row_first = ++walk->row * walk->row_length;
    walk->row_end = solder_least(walk->row_first + walk->row_length, walk->total);
    walk->first = walk->row_first;
    return walk->row <= walk->last_row;
}

/* A tile is whole vectors, or less than one. After a row's last it starts over, for the next pass.
 */
SOLDER_SHARED bool solder_next_tile(solder_walk *walk)
{
    walk->first += walk->count;
    int64_t count = solder_least(walk->row_end - walk->first, SOLDER_TILE);
    if (count == 0)
        walk->first = walk->row_first;
    else if (walk->period > 0)
        count = solder_least(count, walk->period - walk->first % walk->period);
    walk->count = count < walk->lanes ? count : count & -walk->lanes;
    return count > 0;
}

/* Returns the kernel's status. Stores that went past the caches need a fence of their own. */
static inline int solder_walk_end(const solder_walk *walk)
{
#if SOLDER_X86
    if (walk->total >= SOLDER_UNCACHED)
        __asm__ volatile("sfence" ::: "memory");
#endif
    return walk->status;
}

/* ---- Tiles that need their buffers ---- */

static inline void solder_copy_run(char *to, int64_t to_step, const char *from, int64_t from_step,
                                   int64_t count, int64_t bytes)
{
    if (to_step == bytes && from_step == bytes)
        memcpy(to, from, (size_t)(count * bytes));
    else if (bytes == 2)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, 2);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, 4);
}

static inline bool solder_is_half(const solder_port *port)
{
    return port->format == SOLDER_F16 || port->format == SOLDER_BF16;
}

/* Collects elements as floats, and pads them with zeros. */
SOLDER_SHARED void solder_gather(solder_walk *walk, const solder_port *port, int64_t first,
                                 int64_t count, float *to)
{
    uint16_t halves[SOLDER_TILE + SOLDER_PADDING];
    const int64_t bytes = solder_is_half(port) ? 2 : 4;
    char *raw = solder_is_half(port) ? (char *)halves : (char *)to;
    for (int64_t done = 0, run = 0; done < count; done += run) {
        const solder_place place = solder_seek(port, first + done);
        run = solder_least(place.run, count - done);
        if (place.offset < 0) {
            if (!walk->skips || place.offset != SOLDER_SKIPPED)
                walk->status = SOLDER_INVALID;
            memset(raw + done * bytes, 0, (size_t)(run * bytes));
        } else if (port->format == SOLDER_F32 && place.step == 0 && run >= SOLDER_SHORTEST_RUN) {
            float value;
            memcpy(&value, port->data + place.offset, sizeof value);
            walk->vectors->fill(to + done, value, run);
        } else if (port->format <= SOLDER_BF16) {
            solder_copy_run(raw + done * bytes, bytes, port->data + place.offset, place.step, run,
                            bytes);
        } else {
            for (int64_t i = 0; i < run; i++)
                to[done + i] = (float)solder_port_integer(port, place.offset + i * place.step);
        }
    }
    memset(raw + count * bytes, 0, sizeof(float) * SOLDER_PADDING / 2);
    if (solder_is_half(port))
        walk->vectors->widen(to, halves, port->format, count);
    else
        memset(to + count, 0, sizeof(float) * SOLDER_PADDING);
}

SOLDER_SHARED void solder_scatter(solder_walk *walk, const solder_port *port, int64_t first,
                                  int64_t count, const float *from)
{
    uint16_t halves[SOLDER_TILE + SOLDER_PADDING];
    const int64_t bytes = solder_format_bytes(port->format);
    const char *raw = solder_is_half(port) ? (const char *)halves : (const char *)from;
    if (solder_is_half(port))
        walk->vectors->narrow(halves, from, port->format, count);
    for (int64_t done = 0, run = 0; done < count && bytes > 0; done += run) {
        const solder_place place = solder_seek(port, first + done);
        run = solder_least(place.run, count - done);
        if (place.offset < 0)
            walk->status = SOLDER_INVALID;
        else
            solder_copy_run(port->data + place.offset, place.step, raw + done * bytes, bytes, run,
                            bytes);
    }
}

/* ---- Reading and writing the current tile ---- */

static inline solder_place solder_seek_tile(const solder_walk *walk, const solder_port *port)
{
    return port->outer || port->ids ? solder_seek(port, walk->first)
                                    : solder_seek_plain(port, walk->first);
}

/* Whether the tile lies there as whole vectors of floats of some size. */
static inline bool solder_lies_whole(const solder_walk *walk, const solder_port *port,
                                     solder_place place)
{
    return place.run >= walk->count && walk->count >= walk->lanes && place.offset >= 0 &&
           place.step == solder_format_bytes(port->format) && port->format <= SOLDER_BF16;
}

/* One element, of a port that need not be attached. */
SOLDER_SHARED float solder_read_one(solder_walk *walk, const solder_port *port, int64_t position)
{
    float values[1 + SOLDER_PADDING];
    solder_gather(walk, port, position, 1, values);
    return values[0];
}

/* A tile that repeats one element often follows another that repeats the same. */
static inline void solder_fill(solder_walk *walk, solder_port *port, solder_place place)
{
    if (port->filled_from == place.offset)
        return;
    const float value = solder_read_one(walk, port, walk->first);
    walk->vectors->fill(port->buffer, value, solder_least(place.run, SOLDER_TILE));
    port->filled_from = place.run >= SOLDER_TILE ? place.offset : -1;
}

SOLDER_SHARED const float *solder_seek_and_read(solder_walk *walk, solder_port *port)
{
    const solder_place place = solder_seek_tile(walk, port);
    const bool whole = solder_lies_whole(walk, port, place);
    if (whole && port->format == SOLDER_F32)
        return (const float *)(const void *)(port->data + place.offset);
    if (place.step == 0 && place.run >= walk->count && place.offset >= 0) {
        solder_fill(walk, port, place);
        return port->buffer;
    }
    if (whole)
        walk->vectors->widen(port->buffer, port->data + place.offset, port->format, walk->count);
    else
        solder_gather(walk, port, walk->first, walk->count, port->buffer);
    port->filled_from = -1;
    return port->buffer;
}

SOLDER_SHARED const float *solder_read(solder_walk *walk, solder_port *port)
{
    if (!port->shortcut || walk->count < walk->lanes)
        return solder_seek_and_read(walk, port);
    return port->shortcut + ((walk->first & port->moves) - (walk->row_first & port->restarts));
}

/* The tile that a port will need a row from now, or at least a tile; where that is not known, one
 * that is as harmless to prefetch. */
static inline const float *solder_ahead(const solder_walk *walk, const solder_port *port)
{
    const int64_t first =
        walk->first + (walk->row_length > SOLDER_TILE ? walk->row_length : (int64_t)SOLDER_TILE);
    const bool known = port->moves && !port->restarts && first + walk->count <= walk->total;
    return known ? port->shortcut + first : port->buffer;
}

/* Where to put the tile, which solder_write() must then be given. */
SOLDER_SHARED float *solder_target(const solder_walk *walk, const solder_port *port)
{
    if (port->format != SOLDER_F32)
        return port->buffer;
    if (port->shortcut && !port->restarts && walk->count >= walk->lanes)
        return (float *)(void *)port->data + walk->first;
    const solder_place place = solder_seek_tile(walk, port);
    return solder_lies_whole(walk, port, place) ? (float *)(void *)(port->data + place.offset)
                                                : port->buffer;
}

/* Whether to write a target past the caches, which saves reading what is about to be replaced. */
static inline bool solder_streams(const solder_walk *walk, const solder_port *port,
                                  const float *tile)
{
    return walk->total >= SOLDER_UNCACHED && tile != port->buffer &&
           ((uintptr_t)tile & (sizeof(float) * (size_t)walk->lanes - 1)) == 0;
}

SOLDER_SHARED void solder_write_buffer(solder_walk *walk, const solder_port *port)
{
    const solder_place place = solder_seek_tile(walk, port);
    if (solder_is_half(port) && solder_lies_whole(walk, port, place))
        walk->vectors->narrow(port->data + place.offset, port->buffer, port->format, walk->count);
    else
        solder_scatter(walk, port, walk->first, walk->count, port->buffer);
}

static inline void solder_write(solder_walk *walk, const solder_port *port, const float *tile)
{
    if (tile == port->buffer && port->format != SOLDER_ABSENT)
        solder_write_buffer(walk, port);
}

/* The current row's element of a port that has one for each row. */
SOLDER_SHARED void solder_write_one(solder_walk *walk, const solder_port *port, float value)
{
    const float values[SOLDER_PADDING] = {value};
    solder_scatter(walk, port, walk->row, 1, values);
}

#endif
