#include "gen/kernel/schedule/gpu_memory.h"

#include "gen/kernel/schedule/blocks.h"
#include "gen/kernel/schedule/encode.h"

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
    if (m->schedule.plain)
        return loop_truth(m->l->f, format == SOLDER_F32);
    return equal(layout(m, port, &FORMAT, NULL), loop_format(m->l->f, (solder_format)format));
}

static LoopExpr address_of(const GpuMemory *m, const Port *port)
{
    return member_of(m, m->addresses[port->index], NULL, NULL);
}

static LoopExpr has_type(const GpuMemory *m, const Port *port, const TensorType *type)
{
    LoopFunction *f = m->l->f;
    if (m->schedule.plain)
        return loop_truth(f, false);
    const KernelInterface *kernel = m->l->kernel;
    const int32_t format = SOLDER_BLOCKS + (int32_t)(type - kernel->ir->table->types.at);
    const char *name = arena_format(f->arena, "%d /* %s */", format, type->name.text);
    return equal(layout(m, port, &FORMAT, NULL), loop_named_integer(f, format, name));
}

/* Whether its elements lie one by one, and not in blocks. */
static LoopExpr is_unblocked(const GpuMemory *m, const Port *port)
{
    if (m->schedule.plain || !(port_flags(m->l, port) & SOLDER_QUANTIZED) || !port_formats(port))
        return loop_truth(m->l->f, port_formats(port) != 0);
    return below(layout(m, port, &FORMAT, NULL), loop_format(m->l->f, SOLDER_BLOCKS));
}

static LoopExpr access(const GpuMemory *m, const Port *port, int format, bool is_vector,
                       LoopExpr offset)
{
    return loop_load((solder_format)format, is_vector, address_of(m, port), offset, NULL);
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
    const bool has_start =
        port_formats(port) == POSITIONS || port_flags(m->l, port) & SOLDER_QUANTIZED;
    return as_offset(m, has_start ? layout(m, port, &START, NULL) : integer(m, 0));
}

const LoopArgument *declare_call(LoopFunction *f, const char *name)
{
    return loop_declare(f, (LoopArgument){name, &CALL, .varies = true});
}

void report_bad_index(const LoopArgument *call, LoopExpr when)
{
    LoopFunction *f = when->function;
    loop_if(when);
    loop_store(loop_load(SOLDER_I32, false, loop_argument(f, call, NULL, &FAULT, NULL),
                         loop_integer(f, LOOP_I32, 0), NULL),
               loop_argument(f, call, NULL, &COMMAND, NULL), NULL);
    loop_end(f);
}

/* Moves `place` to where the index at `index` points. One that is out of range is a fault. */
static GpuPlace pick(GpuMemory *m, const Port *port, GpuPlace place, GpuPlace index)
{
    KernelLowering *l = m->l;
    const LoopExpr wanted =
        loop_let(suffixed(l, port->name, "_picks"), both(place.exists, index.exists));
    const LoopExpr read =
        read_as(m, port->ids, port_formats(port->ids), SCALAR_OF(LOOP_I64), index.offset);
    const LoopExpr id =
        loop_let(suffixed(l, port->name, "_id"), loop_select(wanted, read, like(read, -1)));
    const LoopExpr found = loop_let(suffixed(l, port->name, "_found"),
                                    both(loop_apply(OPERATOR_AT_LEAST, id, like(id, 0)),
                                         below(id, layout(m, port, &ID_COUNT, NULL))));
    report_bad_index(m->call,
                     both(port->skips ? unequal(id, like(id, -1)) : wanted, negation(found)));
    const LoopExpr picked = as_offset(m, loop_select(found, id, like(id, 0)));
    return (GpuPlace){plus(place.offset, times(picked, layout(m, port, &ID_STRIDE, NULL))), found};
}

static GpuPlace find_linear_row(GpuMemory *m, const Port *port)
{
    GpuPlace place = {start_of(m, port), is_present(m, port)};
    for (int axis = 1; axis < 4; axis++)
        place.offset = plus(place.offset, times(as_offset(m, m->team.at[axis]),
                                                layout(m, port, &STRIDE, integer(m, axis))));
    if (port->ids) {
        place.exists = both(m->team.live, place.exists);
        place = pick(m, port, place, find_linear_row(m, port->ids));
    }
    if (m->schedule.plain)
        place.offset = loop_intrinsic(INTRINSIC_HOLD, place.offset, NULL, NULL, NULL);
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
    const LoopExpr offset =
        loop_variable(l->f, suffixed(l, port->name, "_at"), start->type, 0, start);
    const LoopExpr rest = loop_variable(l->f, "rest", from.offset->type, 0, from.offset);
    LOOP_REPEAT (axis, "axis", layout(m, port, &RANK_FIELD, NULL)) {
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
    return plus(times(m->team.row_number, m->size[0]), column);
}

/* In a kernel with vectors, only a masked port can have a step other than 1. */
static LoopExpr step_of(const GpuMemory *m, const Port *port)
{
    if (m->schedule.plain || (m->schedule.lanes > 1 && !(port_flags(m->l, port) & SOLDER_MASKED)))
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
            port->domain == DOMAIN_ROWS ? m->team.row_number : position_of(m, piece.column);
        place = seek(m, port,
                     (GpuPlace){loop_select(piece.inside, position, integer(m, 0)), piece.inside});
    }
    const unsigned formats = port_formats(port);
    if ((formats & (formats - 1) && !m->is_specialized) ||
        port_flags(m->l, port) & SOLDER_QUANTIZED)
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

/* The launcher gives no vectors to a call that reads blocks along its rows. */
static LoopExpr load(GpuMemory *m, const Port *port, GpuPiece piece, bool is_vector)
{
    const GpuPlace place = locate(m, port, piece);
    const LoopExpr zero = loop_real(m->l->f, 0), unblocked = is_unblocked(m, port);
    LoopExpr value =
        loop_is(unblocked, 0)
            ? zero
            : loop_select(both(place.exists, unblocked),
                          (is_vector ? read_vector : read_one)(m, port, place.offset), zero);
    if (is_vector || loop_is(unblocked, 1))
        return value;
    value = loop_variable(m->l->f, suffixed(m->l, port->name, "_decoded"), value->type, 0, value);
    const TypeSpan types = port_types(port);
    for (size_t i = 0; i < types.count; i++) {
        if (!types.at[i]->layout)
            continue;
        loop_if(both(has_type(m, port, types.at[i]), place.exists));
        loop_assign(value, decode_element(types.at[i], address_of(m, port), place.offset));
        loop_end(m->l->f);
    }
    return value;
}

LoopExpr gpu_load(GpuMemory *m, const Port *port, GpuPiece piece)
{
    return loop_convert(load(m, port, piece, m->schedule.lanes > 1), VECTOR_OF(LOOP_F32));
}

LoopExpr gpu_load_one(GpuMemory *m, const Port *port)
{
    return load(m, port, (GpuPiece){integer(m, 0), m->team.live}, false);
}

/* The launcher has given each block to adjacent threads of one subgroup. */
static void store_blocks(GpuMemory *m, const Port *port, GpuPiece piece, GpuPlace place,
                         LoopExpr value)
{
    const TypeSpan types = port_types(port);
    for (size_t i = 0; i < types.count; i++) {
        const TensorType *type = types.at[i];
        if (!type->layout || loop_is(has_type(m, port, type), 0))
            continue;
        loop_if(has_type(m, port, type));
        const LoopExpr first =
            loop_let("first", masked(piece.column, integer(m, ENCODED_BLOCK - 1)));
        const LoopExpr block = find_block(type, address_of(m, port), place.offset);
        encode_across_threads(type, block, first, loop_let("x", value), place.exists);
        loop_end(m->l->f);
    }
}

static void store(GpuMemory *m, const Port *port, GpuPiece piece, LoopExpr value)
{
    GpuPlace place = locate(m, port, piece);
    place.exists = both(m->team.stores, place.exists);
    if (port_formats(port)) {
        loop_if(both(place.exists, is_unblocked(m, port)));
        write_as(m, port, port_formats(port), place.offset, value);
        loop_end(m->l->f);
    }
    store_blocks(m, port, piece, place, value);
}

void gpu_store(GpuMemory *m, const Port *port, GpuPiece piece, LoopExpr value)
{
    store(m, port, piece, loop_convert(value, VECTOR_OF(LOOP_F32)));
}

void gpu_store_one(GpuMemory *m, const Port *port, LoopExpr value)
{
    const GpuPiece first = {integer(m, 0),
                            both(m->team.live, equal(m->team.member, integer(m, 0)))};
    store(m, port, first, loop_let(port->name, value));
}

LoopExpr is_in_range(LoopExpr number, LoopExpr count)
{
    return both(loop_apply(OPERATOR_AT_LEAST, number, like(number, 0)), below(number, count));
}

LoopExpr gpu_look_up(GpuMemory *m, const Port *port, LoopExpr number)
{
    const LoopExpr value = read_one(m, port, loop_convert(number, SCALAR_OF(LOOP_I32)));
    return loop_select(is_in_range(number, layout(m, port, &ID_COUNT, NULL)), value,
                       like(value, 0));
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

bool always_has_rows(const KernelIr *ir)
{
    for (size_t i = 0; i < ir->extents.count; i++)
        if (ir->extents.at[i].gives_rows && !ir->extents.at[i].present)
            return true;
    return false;
}

/* A number that is below `count`. */
static LoopExpr counter(const char *name, LoopExpr number, LoopExpr count)
{
    return loop_is(count, 1) ? like(count, 0) : loop_let(name, number);
}

static GpuTeam plain_team(const GpuMemory *m, const LoopExpr *group, const LoopExpr *thread)
{
    const LoopExpr zero = integer(m, 0), always = loop_truth(m->l->f, true);
    const LoopExpr row = loop_let("row", group[1]);
    const LoopExpr first =
        always_has_rows(m->l->kernel->ir)
            ? zero
            : loop_let("first", times(group[0], member_of(m, m->grid, &SPAN, NULL)));
    return (GpuTeam){loop_let("team", member_of(m, m->grid, &TEAM, NULL)),
                     loop_let("member", thread[0]),
                     zero,
                     {first, row, zero, zero},
                     row,
                     m->size[0],
                     always,
                     always,
                     true};
}

GpuTeam gpu_team_in_grid(const GpuMemory *m, const LoopExpr *group, const LoopExpr *thread)
{
    if (m->schedule.plain)
        return plain_team(m, group, thread);
    const LoopExpr teams = member_of(m, m->grid, &TEAMS, NULL),
                   span = member_of(m, m->grid, &SPAN, NULL);
    const LoopExpr zero = integer(m, 0), always = loop_truth(m->l->f, true);
    const LoopExpr chunks =
        always_has_rows(m->l->kernel->ir) ? integer(m, 1) : member_of(m, m->grid, &CHUNKS, NULL);
    const LoopExpr bands = over(plus(m->size[1], minus(teams, integer(m, 1))), teams);
    const LoopExpr number = counter("group", group[0], times(chunks, bands));
    LoopExpr band = over(number, chunks);
    if (!loop_is_constant(chunks)) /* a short launch would notice the division */
        band = loop_select(below(number, chunks), zero, band);
    band = loop_is(chunks, 1) ? number : counter("band", band, bands);

    GpuTeam team = {loop_let("team", member_of(m, m->grid, &TEAM, NULL)), .stores = always};
    const LoopExpr team_number = counter("team_number", thread[1], teams);
    team.member = counter("member", thread[0], team.size);
    team.first_thread = times(team_number, team.size);
    team.at[0] = loop_is(chunks, 1)
                     ? zero
                     : loop_let("first", times(minus(number, times(band, chunks)), span));
    team.at[1] = loop_let("i1", plus(times(band, teams), team_number));
    team.at[2] = counter("i2", group[1], m->size[2]);
    team.at[3] = counter("i3", group[2], m->size[3]);
    team.live = loop_is(modulo(m->size[1], teams), 0)
                    ? always
                    : loop_let("live", below(team.at[1], m->size[1]));
    team.row_number =
        loop_let("row", plus(team.at[1],
                             times(m->size[1], plus(team.at[2], times(m->size[2], team.at[3])))));
    team.end = m->schedule.held > 0 ? m->size[0] : least(plus(team.at[0], span), m->size[0]);
    team.is_full =
        m->schedule.held > 0 &&
        loop_is(
            modulo(m->size[0], times(team.size, integer(m, m->schedule.lanes * m->schedule.held))),
            0);
    return team;
}

void gpu_team_find_row(const GpuMemory *m, GpuTeam *team)
{
    LoopExpr rest = team->row_number;
    for (int axis = 1; axis < 4; axis++) {
        team->at[axis] = loop_let("coordinate", modulo(rest, m->size[axis]));
        rest = over(rest, m->size[axis]);
    }
}

bool gpu_port_is_early(const GpuMemory *m, const Port *port)
{
    if (!port)
        return true;
    const bool has_data = port_formats(port) != POSITIONS;
    return m->is_early && (!has_data || m->is_early[port->index]) &&
           gpu_port_is_early(m, port->outer) && gpu_port_is_early(m, port->ids);
}

void gpu_find_rows(GpuMemory *m, bool early)
{
    const KernelInterface *kernel = m->l->kernel;
    for (size_t i = 0; i < kernel->ports.count && m->schedule.linear; i++) {
        const Port *port = kernel->ports.at[i];
        if (!port->terms && port_flags(m->l, port) & (SOLDER_SWEPT | SOLDER_SAMPLED) &&
            gpu_port_is_early(m, port->ids) == early)
            m->row_starts[port->index] = find_linear_row(m, port);
    }
}

GpuMemory gpu_memory_declare(KernelLowering *l, solder_gpu_schedule schedule, const StageCall *call)
{
    const KernelInterface *kernel = l->kernel;
    GpuMemory m = {l, schedule, call != NULL, .is_early = call ? call->is_early : NULL};
    l->f->known = call ? call->arguments : NULL;
    m.addresses = declare_ports(l, kernel->info.data_instances, &kernel->port_names,
                                (LoopArgument){.scalar = LOOP_BUFFER, .varies = true});
    m.call = declare_call(l->f, kernel->call_name);
    lower_start(l);
    m.grid = loop_declare(l->f, (LoopArgument){kernel->grid_name, .record = &GRID});
    m.layouts = declare_ports(l, kernel->info.instances, &kernel->layout_names,
                              (LoopArgument){.record = &LAYOUT});
    l->f->known = NULL;
    for (int axis = 0; axis < 4; axis++)
        m.size[axis] = member_of(&m, m.grid, &GRID_SIZE, integer(&m, axis));
    return m;
}
