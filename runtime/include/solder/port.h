/* Where a generated CPU kernel finds its elements. Like <solder/match.h>, it is not for hosts.
 *
 * A kernel numbers the elements that it computes, in their order; such a number is a position. A
 * port maps positions to one tensor's bytes. Sizes wrap around, so no shape can lead a port outside
 * its tensor. */
#ifndef SOLDER_PORT_H
#define SOLDER_PORT_H

#include <solder/generated/arguments.h>
#include <solder/kernel.h>
#include <solder/width.h>
#include <string.h>

/* A tensor, or only a shape. Without `nb` it is dense. One that is absent has sizes of 0. */
typedef struct solder_array {
    char *data;
    const int64_t *nb;
    int64_t ne[4];
    solder_format format;
} solder_array;

typedef struct solder_port {
    char *data;
    solder_format format;
    int rank;
    int64_t size[8], stride[8]; /* each axis of a frame may be a part and its repeats */
    int64_t start;
    const struct solder_port *outer; /* turns a position into the one that this port takes */
    const struct solder_port *ids;   /* picks one of `id_count` places, `id_stride` apart */
    int64_t id_count, id_stride;

    /* For <solder/walk.h>. */
    float *buffer;           /* for a tile that cannot be used where it lies */
    int64_t filled_from;     /* the offset of the element that fills all the buffer, or -1 */
    const float *shortcut;   /* the first tile, if the others are easy to find from it; or NULL */
    int64_t moves, restarts; /* masks: they follow one another; each row starts at the first */

    solder_type type; /* of SOLDER_BLOCKS */
} solder_port;

/* `run` elements from a position on lie `step` apart. An offset below 0 means a bad index. */
typedef struct solder_place {
    int64_t offset, step, run;
} solder_place;

enum { SOLDER_SKIPPED = -2 }; /* the offset for an index of -1 */

static inline int64_t solder_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t solder_format_bytes(solder_format format)
{
    static const int8_t bytes[] = {4, 2, 2, 4, 8, 1, 0, 1, 1, 2, 1};
    return bytes[format];
}

static inline int64_t solder_array_count(const solder_array *array)
{
    return array->ne[0] * array->ne[1] * array->ne[2] * array->ne[3];
}

static inline int64_t solder_array_stride(const solder_array *array, int axis)
{
    if (array->nb)
        return array->nb[axis];
    int64_t stride = solder_format_bytes(array->format);
    for (int i = 0; i < axis; i++)
        stride *= array->ne[i];
    return stride;
}

/* `types` holds the op table's type for each format, up to SOLDER_I64. */
static inline solder_format solder_format_of(const solder_type *types, int64_t type)
{
    for (int format = SOLDER_F32; format <= SOLDER_I64; format++)
        if (types[format] == type)
            return (solder_format)format;
    return SOLDER_ABSENT;
}

/* One element of a parameter. It is built in place, since a copy would wait for the stores. */
SOLDER_SHARED solder_array solder_bound_array(const solder_call *call, const solder_type *types,
                                              size_t parameter, int64_t element)
{
    size_t count = 0;
    const size_t first = solder_command_find(call->command, parameter, &count);
    if ((size_t)element >= count) {
        const solder_array absent = {NULL, NULL, {0, 0, 0, 0}, SOLDER_ABSENT};
        return absent;
    }
    const solder_window *window = &call->windows[first + (size_t)element];
    const solder_array bound = {(char *)window->data,
                                window->nb,
                                {window->ne[0], window->ne[1], window->ne[2], window->ne[3]},
                                solder_format_of(types, window->type)};
    return bound;
}

/* A shape that four scalars give. */
SOLDER_SHARED solder_array solder_passed_shape(const solder_call *call, size_t first)
{
    solder_array array = {NULL, NULL, {0, 0, 0, 0}, SOLDER_POSITION};
    for (size_t axis = 0; axis < 4; axis++)
        array.ne[axis] = solder_command_int(call->command, first + axis);
    return array;
}

static inline solder_array solder_shape_of(solder_array array)
{
    array.data = NULL;
    array.nb = NULL;
    array.format = SOLDER_POSITION;
    return array;
}

/* ---- Opening ---- */

static inline void solder_port_start(solder_port *port, const solder_array *array,
                                     const solder_port *outer, bool empty)
{
    port->data = array->data;
    port->format = empty ? SOLDER_ABSENT : array->format;
    port->rank = 0;
    port->size[0] = SOLDER_MAX_BYTES;
    port->stride[0] = port->start = 0;
    port->outer = empty ? NULL : outer;
    port->ids = NULL;
}

/* Axes that continue each other become one, which makes runs long and seeking cheap. */
static inline void solder_port_add_axis(solder_port *port, int64_t size, int64_t stride)
{
    const int last = port->rank - 1;
    if (size == 1)
        return;
    if (last >= 0 && stride == port->stride[last] * port->size[last]) {
        port->size[last] *= size;
        return;
    }
    port->size[port->rank] = size;
    port->stride[port->rank++] = stride;
}

/* A contiguous array's elements in order. It looks at no stride. */
SOLDER_SHARED void solder_open_dense(solder_port *port, const solder_array *array,
                                     const solder_port *outer)
{
    const int64_t count = solder_array_count(array);
    solder_port_start(port, array, outer, count == 0);
    if (count > 0)
        solder_port_add_axis(port, count, solder_format_bytes(array->format));
}

/* A position stands for coordinates in `frame`. `axes` names the array's axis that follows each of
 * them, repeating if it is shorter, or '-' for none: "0123" broadcasts. */
SOLDER_SHARED void solder_open(solder_port *port, const solder_array *array,
                               const solder_port *outer, const solder_array *frame,
                               const char *axes)
{
    const bool empty = solder_array_count(array) == 0 || solder_array_count(frame) == 0;
    solder_port_start(port, array, outer, empty);
    for (int i = 0; i < 4 && !empty; i++) {
        const int axis = axes[i] - '0';
        const int64_t whole = frame->ne[i];
        const int64_t part = axes[i] == '-' ? 1 : solder_least(array->ne[axis], whole);
        if (part > 1)
            solder_port_add_axis(port, part, solder_array_stride(array, axis));
        if (part < whole)
            solder_port_add_axis(port, part == 1 ? whole : whole / part, 0);
    }
    if (port->rank > 1 && port->stride[port->rank - 1] == 0)
        port->rank--;
}

/* Lets `ids` choose the coordinate along an axis that follows none of the frame's. */
static inline void solder_pick(solder_port *port, const solder_array *array, int axis,
                               const solder_port *ids)
{
    if (port->format == SOLDER_ABSENT)
        return;
    port->ids = ids;
    port->id_count = array->ne[axis];
    port->id_stride = solder_array_stride(array, axis);
}

/* The first or the second half of each row, as long as a row of `frame`. An odd element is left. */
static inline void solder_open_half(solder_port *port, const solder_array *array,
                                    const solder_port *outer, const solder_array *frame, bool last)
{
    solder_open(port, array, outer, frame, "0123");
    if (last && array->ne[0] > frame->ne[0])
        port->start =
            solder_least(frame->ne[0], array->ne[0] - frame->ne[0]) * solder_array_stride(array, 0);
}

SOLDER_SHARED void solder_open_slice(solder_port *port, const solder_array *array,
                                     const solder_port *outer, int axis, int64_t slice)
{
    solder_array frame = *array;
    frame.ne[axis] = slice < array->ne[axis] ? 1 : 0;
    solder_open(port, array, outer, &frame, "0123");
    port->start = slice * solder_array_stride(array, axis);
}

/* Its elements are the coordinates of `frame` along an axis. */
SOLDER_SHARED void solder_open_coordinate(solder_port *port, const solder_port *outer,
                                          const solder_array *frame, int axis)
{
    const solder_array line = {NULL, NULL, {frame->ne[axis], 1, 1, 1}, SOLDER_POSITION};
    char axes[] = "----";
    axes[axis] = '0';
    solder_open(port, &line, outer, frame, axes);
}

/* ---- Seeking ---- */

static inline int64_t solder_port_integer(const solder_port *port, int64_t offset)
{
    int32_t narrow = 0;
    int64_t wide = port->format == SOLDER_POSITION ? offset : 0;
    if (port->format == SOLDER_I32)
        memcpy(&narrow, port->data + offset, sizeof narrow);
    else if (port->format == SOLDER_I64)
        memcpy(&wide, port->data + offset, sizeof wide);
    return wide + narrow;
}

/* As if the port had neither `outer` nor `ids`. */
static inline solder_place solder_seek_plain(const solder_port *port, int64_t position)
{
    solder_place place = {port->start, port->stride[0], port->size[0]};
    for (int i = 0; i < port->rank && position > 0; i++) {
        const int64_t laps = position < port->size[i] ? 0 : position / port->size[i];
        const int64_t coordinate = position - laps * port->size[i];
        place.offset += coordinate * port->stride[i];
        place.run -= i == 0 ? coordinate : 0;
        position = laps;
    }
    return place;
}

SOLDER_SHARED solder_place solder_seek(const solder_port *port, int64_t position)
{
    solder_place from = {position, 1, SOLDER_MAX_BYTES};
    if (port->outer)
        from = solder_seek(port->outer, position);
    if (from.offset < 0)
        return from;

    solder_place place = solder_seek_plain(port, from.offset);
    if (from.step > 1)
        place.run = (place.run - 1) / from.step + 1;
    place.run = from.step == 0 ? from.run : solder_least(place.run, from.run);
    place.step = place.run > 1 || from.step <= 1 ? place.step * from.step : place.step;
    if (!port->ids)
        return place;

    const solder_place at = solder_seek(port->ids, position);
    const int64_t id = at.offset < 0 ? -1 : solder_port_integer(port->ids, at.offset);
    place.run = at.step == 0 ? solder_least(place.run, at.run) : 1;
    if (id >= 0 && id < port->id_count)
        place.offset += id * port->id_stride;
    else
        place.offset = id == -1 && at.offset >= 0 ? SOLDER_SKIPPED : -1;
    return place;
}

#endif
