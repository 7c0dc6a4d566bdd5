/* Cuts a kernel's positions into columns and three axes of rows, such that its ports are linear in
 * those four coordinates. Then an element is found with no division. */
#ifndef SOLDER_GENERATED_LINEAR_H
#define SOLDER_GENERATED_LINEAR_H

#include <solder/generated/binding.h>

/* start + the sum of coordinate * stride */
typedef struct solder_linear {
    int64_t start, stride[4];
} solder_linear;

/* The usual operands are equal or the first is less, and a division takes as long as many tests. */
static inline int64_t solder_quick_quotient(int64_t a, int64_t b)
{
    return a < b ? 0 : a == b ? 1 : b == 1 ? a : a / b;
}

static inline bool solder_divides(int64_t part, int64_t whole)
{
    return solder_quick_quotient(whole, part) * part == whole;
}

/* Lowers `best` to the first position past `after` at which an axis of the port ends, provided
 * that coordinates can end there too. A step of the port is `unit` positions. */
SOLDER_SHARED int64_t solder_port_cut(const solder_port *port, int64_t unit, int64_t after,
                                      int64_t count, int64_t best)
{
    int64_t cut = unit;
    for (int i = 0; i < port->rank && !__builtin_mul_overflow(cut, port->size[i], &cut); i++)
        if (cut > after && cut < best && solder_divides(after, cut) && solder_divides(cut, count))
            best = cut;
    if (port->outer)
        best = solder_port_cut(port->outer, unit, after, count, best);
    return port->ids ? solder_port_cut(port->ids, unit, after, count, best) : best;
}

/* Whether the port reads the same elements over and over, and at most so many. */
static inline bool solder_is_tile(const solder_port *port, unsigned flags, int64_t most)
{
    return port->rank == 1 && port->stride[0] != 0 && port->size[0] <= most && !port->outer &&
           !port->ids && (flags & (SOLDER_SWEPT | SOLDER_BY_ROW | SOLDER_WRITTEN)) == SOLDER_SWEPT;
}

static inline int64_t solder_next_cut(const solder_bound_kernel *kernel, int64_t after)
{
    const int64_t count = kernel->extent.count;
    int64_t best = count;
    if (after == count)
        return count;
    SOLDER_EACH_INSTANCE (visit, kernel) {
        const int64_t unit = visit.info->flags & SOLDER_BY_ROW ? kernel->extent.row : 1;
        const solder_port *port = &kernel->ports[visit.number];
        if (unit > 0 && visit.info->flags & (SOLDER_SWEPT | SOLDER_SAMPLED) &&
            !solder_is_tile(port, visit.info->flags, kernel->longest_tile))
            best = solder_port_cut(port, unit, after, count, best);
    }
    return best;
}

/* The kernel must have elements. If it reduces nothing, it gets `wanted` columns provided that they
 * divide those. Neither of the last two sizes will be past `most`. */
SOLDER_SHARED void solder_choose_sizes(const solder_bound_kernel *kernel, int64_t wanted,
                                       int64_t most, int64_t *size)
{
    const solder_extent extent = kernel->extent;
    int64_t columns = extent.row > 0                             ? extent.row
                      : wanted > 0 && extent.count % wanted == 0 ? wanted
                                                                 : solder_next_cut(kernel, 1);
    while ((columns & (kernel->granule - 1)) != 0 && columns < extent.count)
        columns = solder_next_cut(kernel, columns);
    const int64_t second = solder_next_cut(kernel, columns);
    const int64_t third = solder_next_cut(kernel, second);
    size[0] = columns;
    size[1] = solder_quick_quotient(second, columns);
    size[2] = solder_quick_quotient(third, second);
    size[3] = solder_quick_quotient(extent.count, third);
    if (size[2] > most || size[3] > most) {
        size[1] *= size[2] * size[3];
        size[2] = size[3] = 1;
    }
}

/* Turns positions into the port's offsets, its own indices aside. A position's digits are its
 * coordinates in the port, and the result is linear if no sum of digits ever carries. */
SOLDER_SHARED bool solder_pass_through(const solder_port *port, const int64_t *size,
                                       solder_linear *linear)
{
    if (port->outer && (port->outer->ids || !solder_pass_through(port->outer, size, linear)))
        return false;
    solder_linear rest = *linear;
    memset(linear, 0, sizeof *linear);
    linear->start = port->start;
    for (int axis = 0; axis < port->rank; axis++) {
        const int64_t base = port->size[axis], laps = solder_quick_quotient(rest.start, base);
        int64_t greatest = rest.start - laps * base;
        linear->start += greatest * port->stride[axis];
        rest.start = laps;
        for (int i = 0; i < 4; i++) {
            if (rest.stride[i] == 0)
                continue;
            const int64_t higher = solder_quick_quotient(rest.stride[i], base);
            const int64_t digit = rest.stride[i] - higher * base;
            greatest += digit * (size[i] - 1);
            linear->stride[i] += digit * port->stride[axis];
            rest.stride[i] = higher;
        }
        if (greatest >= base)
            return false;
    }
    return true;
}

/* Returns whether the port is linear. An axis of size 1 gets a stride of 0. */
static inline bool solder_linearize(const solder_port *port, const int64_t *size, bool by_row,
                                    solder_linear *linear)
{
    const int64_t columns = by_row ? 1 : size[0];
    const bool is_run = /* the usual case */
        port->rank == 1 && !port->outer && port->size[0] >= columns * size[1] * size[2] * size[3];
    const int64_t step = is_run ? port->stride[0] : 1;
    linear->start = is_run ? port->start : 0;
    linear->stride[0] = columns > 1 ? step : 0;
    linear->stride[1] = size[1] > 1 ? step * columns : 0;
    linear->stride[2] = size[2] > 1 ? step * columns * size[1] : 0;
    linear->stride[3] = size[3] > 1 ? step * columns * size[1] * size[2] : 0;
    return is_run || solder_pass_through(port, size, linear);
}

#endif
