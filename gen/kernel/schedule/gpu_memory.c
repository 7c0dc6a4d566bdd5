#include "gen/kernel/schedule/gpu_memory.h"

static const LoopRecord CALL = LOOP_RECORD(solder_gpu_call);
static const LoopField SCRATCH = LOOP_FIELD(solder_gpu_call, scratch, LOOP_BUFFER),
                       FAULT = LOOP_FIELD(solder_gpu_call, fault, LOOP_BUFFER),
                       COMMAND = LOOP_FIELD(solder_gpu_call, command, LOOP_I32);

static const LoopRecord GRID = LOOP_RECORD(solder_gpu_grid);
static const LoopField GRID_SIZE = LOOP_FIELD(solder_gpu_grid, size, LOOP_I32),
                       TEAM = LOOP_FIELD(solder_gpu_grid, team, LOOP_I32),
                       TEAMS = LOOP_FIELD(solder_gpu_grid, teams, LOOP_I32),
                       SPAN = LOOP_FIELD(solder_gpu_grid, span, LOOP_I32),
                       CHUNKS = LOOP_FIELD(solder_gpu_grid, chunks, LOOP_I32);

static const LoopRecord LAYOUT = LOOP_RECORD(solder_gpu_layout);
static const LoopField FORMAT = LOOP_FIELD(solder_gpu_layout, format, LOOP_I32),
                       START = LOOP_FIELD(solder_gpu_layout, start, LOOP_I32),
                       ID_COUNT = LOOP_FIELD(solder_gpu_layout, id_count, LOOP_I32),
                       ID_STRIDE = LOOP_FIELD(solder_gpu_layout, id_stride, LOOP_I32),
                       STRIDE = LOOP_FIELD(solder_gpu_layout, stride, LOOP_I32),
                       SIZE = LOOP_FIELD(solder_gpu_layout, size, LOOP_I32),
                       RANK_FIELD = LOOP_FIELD(solder_gpu_layout, rank, LOOP_I32);

enum {
    POSITIONS = 1 << SOLDER_POSITION,
    FLOATS = 1 << SOLDER_F32 | 1 << SOLDER_F16 | 1 << SOLDER_BF16
};

static LoopExpr integer(const GpuMemory *m, int value)
{
    return loop_integer(m->l->f, LOOP_I32, value);
}

static LoopExpr member_of(const GpuMemory *m, const LoopArgument *argument, const LoopField *field,
                          LoopExpr index)
{
    return loop_argument(m->l->f, argument, m->l->term, field, index);
}

static LoopExpr layout(const GpuMemory *m, const Port *port, const LoopField *field, LoopExpr index)
{
    return member_of(m, m->layouts[port->index], field, index);
}

static LoopExpr as_offset(const GpuMemory *m, LoopExpr e)
{
    return loop_convert(e, SCALAR_OF(m->schedule.short_offsets ? LOOP_I32 : LOOP_I64));
}

/* ---- Formats ---- */

static LoopExpr is_present(const GpuMemory *m, const Port *port)
{
    if (!(port_flags(m->l, port) & SOLDER_OPTIONAL))
        return loop_truth(m->l->f, true);
    return unequal(layout(m, port, &FORMAT, NULL), loop_format(m->l->f, SOLDER_ABSENT));
}

static LoopExpr has_format(const GpuMemory *m, const Port *port, int format)
{
    return equal(layout(m, port, &FORMAT, NULL), loop_format(m->l->f, (solder_format)format));
}

static LoopExpr access(const GpuMemory *m, const Port *port, int format, bool is_vector, LoopExpr offset)
{
    return loop_load((solder_format)format, is_vector,
                     member_of(m, m->addresses[port->index], NULL, NULL), offset, NULL);
}

/* The port is known to have one of `formats`, so the last needs no test. */
static LoopExpr read_as(const GpuMemory *m, const Port *port, unsigned formats, LoopType type,
                        LoopExpr offset)
{
    LoopExpr value = NULL;
    for (int format = SOLDER_I64; format >= SOLDER_F32; format--) {
        if (!(formats >> format & 1))
            continue;
        const LoopExpr read = loop_convert(access(m, port, format, type.is_vector, offset), type);
        value = value ? loop_select(has_format(m, port, format), read, value) : read;
    }
    return value;
}

static void write_as(const GpuMemory *m, const Port *port, unsigned formats, LoopExpr offset,
                     LoopExpr value)
{
    const int format = __builtin_ctz(formats);
    const unsigned others = formats & (formats - 1);
    if (others)
        loop_if(has_format(m, port, format));
    loop_store(access(m, port, format, value->type.is_vector, offset), value, NULL);
    if (!others)
        return;
    loop_else(m->l->f);
    write_as(m, port, others, offset, value);
    loop_end(m->l->f);
}

/* ---- Places ---- */

static LoopExpr start_of(const GpuMemory *m, const Port *port)
{
    return as_offset(m, port_formats(port) == POSITIONS ? layout(m, port, &START, NULL) : integer(m, 0));
}

static LoopExpr negation(LoopExpr test)
{
    return loop_apply(OPERATOR_NOT, test, NULL);
}

/* Moves `place` to where the index at `index` points. One that is out of range is a fault. */
static GpuPlace pick(GpuMemory *m, const Port *port, GpuPlace place, GpuPlace index)
{
    KernelLowering *l = m->l;
    const LoopExpr wanted = loop_let(suffixed(l, port->name, "_picks"), both(place.exists, index.exists));
    const LoopExpr read =
        read_as(m, port->ids, port_formats(port->ids), SCALAR_OF(LOOP_I64), index.offset);
    const LoopExpr id = loop_let(suffixed(l, port->name, "_id"), loop_select(wanted, read, like(read, -1)));
    const LoopExpr found = loop_let(suffixed(l, port->name, "_found"),
                                    both(loop_apply(OPERATOR_AT_LEAST, id, like(id, 0)),
                                         below(id, layout(m, port, &ID_COUNT, NULL))));
    loop_if(both(port->skips ? unequal(id, like(id, -1)) : wanted, negation(found)));
    loop_store(loop_load(SOLDER_I32, false, member_of(m, m->call, &FAULT, NULL), integer(m, 0), NULL),
               member_of(m, m->call, &COMMAND, NULL), NULL);
    loop_end(l->f);
    const LoopExpr picked = as_offset(m, loop_select(found, id, like(id, 0)));
    return (GpuPlace){plus(place.offset, times(picked, layout(m, port, &ID_STRIDE, NULL))), found};
}

static GpuPlace find_linear_row(GpuMemory *m, const Port *port)
{
    GpuPlace place = {start_of(m, port), is_present(m, port)};
    for (int axis = 1; axis < 4; axis++)
        place.offset = plus(place.offset, times(as_offset(m, m->at[axis]),
                                                layout(m, port, &STRIDE, integer(m, axis))));
    if (port->ids) {
        place.exists = both(m->live, place.exists);
        place = pick(m, port, place, find_linear_row(m, port->ids));
    }
    place.offset = loop_let(suffixed(m->l, port->name, "_row"), place.offset);
    return place;
}

static GpuPlace linear_row(GpuMemory *m, const Port *port)
{
    return port->terms ? find_linear_row(m, port) : m->row_starts[port->index];
}

/* A position's digits are its coordinates in the port. */
static GpuPlace seek(GpuMemory *m, const Port *port, GpuPlace position)
{
    KernelLowering *l = m->l;
    const GpuPlace from = port->outer ? seek(m, port->outer, position) : position;
    const LoopExpr start = start_of(m, port);
    const LoopExpr offset = loop_variable(l->f, suffixed(l, port->name, "_at"), start->type, 0, start);
    const LoopExpr rest = loop_variable(l->f, "rest", from.offset->type, 0, from.offset);
    LOOP_REPEAT(axis, "axis", layout(m, port, &RANK_FIELD, NULL)) {
        const LoopExpr size = layout(m, port, &SIZE, axis.index);
        loop_assign(offset, plus(offset, times(as_offset(m, modulo(rest, size)),
                                               layout(m, port, &STRIDE, axis.index))));
        loop_assign(rest, over(rest, size));
    }
    const GpuPlace place = {offset, both(from.exists, is_present(m, port))};
    return port->ids ? pick(m, port, place, seek(m, port->ids, position)) : place;
}

static LoopExpr position_of(const GpuMemory *m, LoopExpr column)
{
    return plus(times(m->row_number, m->size[0]), column);
}

/* In a kernel with vectors, only a masked port can have a step other than 1. */
static LoopExpr step_of(const GpuMemory *m, const Port *port)
{
    if (m->schedule.lanes > 1 && !(port_flags(m->l, port) & SOLDER_MASKED))
        return integer(m, 1);
    return layout(m, port, &STRIDE, integer(m, 0));
}

static GpuPlace locate(GpuMemory *m, const Port *port, GpuPiece piece)
{
    GpuPlace place;
    if (m->schedule.linear) {
        place = linear_row(m, port);
        place.offset = plus(place.offset, times(as_offset(m, piece.column), step_of(m, port)));
        place.exists = both(piece.inside, place.exists);
    } else {
        const LoopExpr position =
            port->domain == DOMAIN_ROWS ? m->row_number : position_of(m, piece.column);
        place = seek(m, port, (GpuPlace){loop_select(piece.inside, position, integer(m, 0)), piece.inside});
    }
    const unsigned formats = port_formats(port);
    if (formats & (formats - 1) && !m->l->f->known)
        place.offset = loop_let(suffixed(m->l, port->name, "_at"), place.offset);
    return place;
}

/* ---- Loads and stores ---- */

static LoopExpr read_one(const GpuMemory *m, const Port *port, LoopExpr offset)
{
    if (port_formats(port) == POSITIONS)
        return loop_convert(offset, SCALAR_OF(LOOP_F32));
    return read_as(m, port, port_formats(port), SCALAR_OF(LOOP_F32), offset);
}

static LoopExpr read_vector(const GpuMemory *m, const Port *port, LoopExpr offset)
{
    const LoopExpr first = read_one(m, port, offset), step = step_of(m, port);
    if (port_formats(port) == POSITIONS)
        return plus(first, times(step, loop_builtin(m->l->f, BUILTIN_LANE_NUMBERS)));
    const LoopExpr all = read_as(m, port, port_formats(port) & FLOATS, VECTOR_OF(LOOP_F32), offset);
    return all ? loop_select(equal(step, like(step, 0)), first, all) : first;
}

LoopExpr gpu_load(GpuMemory *m, const Port *port, GpuPiece piece)
{
    const GpuPlace place = locate(m, port, piece);
    const LoopExpr value = (m->schedule.lanes > 1 ? read_vector : read_one)(m, port, place.offset);
    return loop_convert(loop_select(place.exists, value, like(value, 0)), VECTOR_OF(LOOP_F32));
}

LoopExpr gpu_load_one(GpuMemory *m, const Port *port)
{
    const GpuPlace place = locate(m, port, (GpuPiece){integer(m, 0), m->live});
    const LoopExpr value = read_one(m, port, place.offset);
    return loop_select(place.exists, value, like(value, 0));
}

static void store(GpuMemory *m, const Port *port, GpuPiece piece, LoopExpr value)
{
    const GpuPlace place = locate(m, port, piece);
    loop_if(place.exists);
    write_as(m, port, port_formats(port), place.offset, value);
    loop_end(m->l->f);
}

void gpu_store(GpuMemory *m, const Port *port, GpuPiece piece, LoopExpr value)
{
    store(m, port, piece, loop_convert(value, VECTOR_OF(LOOP_F32)));
}

void gpu_store_one(GpuMemory *m, const Port *port, LoopExpr value)
{
    const GpuPiece first = {integer(m, 0), both(m->live, equal(m->member, integer(m, 0)))};
    store(m, port, first, loop_let(port->name, value));
}

LoopExpr gpu_scratch(GpuMemory *m, int number, LoopExpr column)
{
    LoopExpr start = loop_integer(m->l->f, LOOP_I64, number);
    for (int axis = 0; axis < 4; axis++)
        start = times(start, m->size[axis]);
    return loop_load(SOLDER_F32, true, member_of(m, m->call, &SCRATCH, NULL),
                     plus(start, position_of(m, column)), NULL);
}

/* ---- The start of a kernel ---- */

static bool always_has_rows(const KernelIr *ir)
{
    for (size_t i = 0; i < ir->extents.count; i++)
        if (ir->extents.at[i].gives_rows && !ir->extents.at[i].present)
            return true;
    return false;
}

/* A number that is below `count`. */
static LoopExpr counter(const GpuMemory *m, const char *name, LoopBuiltin builtin, LoopExpr count)
{
    return loop_is(count, 1) ? integer(m, 0) : loop_let_first(name, loop_builtin(m->l->f, builtin));
}

static void find_coordinates(GpuMemory *m)
{
    for (int axis = 0; axis < 4; axis++)
        m->size[axis] = member_of(m, m->grid, &GRID_SIZE, integer(m, axis));
    const LoopExpr teams = member_of(m, m->grid, &TEAMS, NULL);
    const LoopExpr chunks =
        always_has_rows(m->l->kernel->ir) ? integer(m, 1) : member_of(m, m->grid, &CHUNKS, NULL);
    const LoopExpr bands = over(plus(m->size[1], minus(teams, integer(m, 1))), teams);
    const LoopExpr group = counter(m, "group", BUILTIN_GROUP_X, times(chunks, bands));
    LoopExpr band = loop_is(bands, 1) ? integer(m, 0) : over(group, chunks);
    if (!loop_is_constant(chunks)) /* a short launch would notice the division */
        band = loop_select(below(group, chunks), integer(m, 0), band);
    band = loop_let_first("band", band);

    m->team = loop_let_first("team", member_of(m, m->grid, &TEAM, NULL));
    m->threads = times(m->team, teams);
    m->member = counter(m, "member", BUILTIN_THREAD_X, m->team);
    m->span = member_of(m, m->grid, &SPAN, NULL);
    const LoopExpr chunk = loop_is(chunks, 1) ? integer(m, 0) : minus(group, times(band, chunks));
    m->at[0] = loop_let_first("first", times(chunk, m->span));
    m->at[1] = loop_let_first("i1", plus(times(band, teams), counter(m, "team_number", BUILTIN_THREAD_Y, teams)));
    m->at[2] = counter(m, "i2", BUILTIN_GROUP_Y, m->size[2]);
    m->at[3] = counter(m, "i3", BUILTIN_GROUP_Z, m->size[3]);
    m->live = loop_is(modulo(m->size[1], teams), 0) ? loop_truth(m->l->f, true)
                                                    : loop_let_first("live", below(m->at[1], m->size[1]));
    m->row_number = loop_let_first(
        "row", plus(m->at[1], times(m->size[1], plus(m->at[2], times(m->size[2], m->at[3])))));
}

GpuMemory gpu_memory_start(KernelLowering *l, solder_gpu_schedule schedule)
{
    const KernelInterface *kernel = l->kernel;
    GpuMemory m = {l, schedule,
                   .row_starts = arena_alloc(l->f->arena, kernel->ir->ports.count, sizeof(GpuPlace))};
    m.addresses = declare_ports(l, kernel->info.data_instances, &kernel->port_names,
                                (LoopArgument){.scalar = LOOP_BUFFER, .varies = true});
    m.call = loop_declare(l->f, (LoopArgument){"call", &CALL, .varies = true});
    lower_start(l);
    m.grid = loop_declare(l->f, (LoopArgument){"grid", .record = &GRID});
    m.layouts = declare_ports(l, kernel->info.instances, &kernel->layout_names,
                              (LoopArgument){.record = &LAYOUT});
    find_coordinates(&m);

    loop_paragraph(l->f, "");
    loop_wait(l->f);
    for (size_t i = 0; i < kernel->ports.count && schedule.linear; i++) {
        const Port *port = kernel->ports.at[i];
        if (!port->terms && port_flags(l, port) & (SOLDER_SWEPT | SOLDER_SAMPLED))
            m.row_starts[port->index] = find_linear_row(&m, port);
    }
    return m;
}
