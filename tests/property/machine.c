#include "tests/property/machine.h"

#include "runtime/graph/plan.h"
#include "tests/property/rule.h"

#include <assert.h>
#include <solder/memory.h>

enum {
    REGION = 4 * MAX_TENSORS * MAX_CELLS, /* of each host buffer, and of the arena */
    MAX_SCRATCH = 3 * MAX_TENSORS,
    MAX_COMMANDS = 4 * MAX_TENSORS,
    MAX_READINGS = 8 * MAX_TENSORS,
    POISON = 0
};

/* What a kernel has seen of a tensor's storage. */
typedef struct {
    solder_id tensor;
    size_t group;
    uint64_t cells[MAX_CELLS];
} Reading;

typedef struct {
    const Reference *reference;
    const Tensor *tensors;
    const solder_plan *plan;
    Kernels kernels;
    size_t running; /* the command */
    uint64_t memory[4 * REGION];
    size_t places[MAX_TENSORS]; /* of storages */
    int32_t groups[MAX_TENSORS];
    uint64_t results[MAX_TENSORS]; /* inside the kernels that compute them */
    bool misled[MAX_TENSORS];      /* by group: it has read scratch that was not its own */
    Reading readings[MAX_READINGS];
    int reading_count;
    Reading encodings[MAX_SCRATCH];
} Machine;

/* ---- What nodes compute ---- */

static uint64_t cell_value(uint64_t result, Cells cell)
{
    return mix(result, cell);
}

static Cells some_of(Cells cells, solder_id node)
{
    return cells & mix((uint64_t)node, 0);
}

static Cells result_cells(const Tensor *tensors, solder_id node)
{
    return tensors[node].op == SET_ROWS ? some_of(tensors[node].cells, node) : tensors[node].cells;
}

static uint64_t true_value(const Reference *reference, const Provenance *provenance, Cells cell)
{
    return cell_value(reference->results[provenance->writers[cell]], cell);
}

static void note_write(Provenance *storage, Cells cells, solder_id writer)
{
    storage->defined |= cells;
    FOR_EACH_CELL (cell, cells)
        storage->writers[cell] = (uint8_t)writer;
}

static void run_node(Reference *r, solder_id id)
{
    const Tensor *tensors = r->graph->at, *node = &tensors[id];
    for (int i = 0; i < MAX_OPERANDS; i++) {
        Provenance *operand = &r->operands[id][i];
        operand->defined = 0;
        if (node->reads & BIT(i)) {
            *operand = r->storages[tensors[node->src[i]].base];
            operand->defined &= tensors[node->src[i]].cells;
        }
        FOR_EACH_CELL (cell, operand->defined)
            r->results[id] = mix(r->results[id], true_value(r, operand, cell));
    }
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (node->writes & BIT(i))
            note_write(&r->storages[tensors[node->src[i]].base],
                       some_of(tensors[node->src[i]].cells, id), id);
    note_write(&r->storages[node->base], result_cells(tensors, id), id);
}

void run_graph(Reference *reference, const Graph *graph)
{
    reference->graph = graph;
    for (solder_id id = 0; id < graph->count; id++) {
        reference->results[id] = (uint64_t)id;
        reference->storages[id].defined = 0;
        if (graph->at[id].computes || graph->at[id].op == LEAF)
            run_node(reference, id);
    }
}

/* ---- Memory ---- */

static uint64_t *storage_of(Machine *m, solder_id tensor)
{
    return &m->memory[m->places[m->tensors[tensor].base]];
}

static void store(Machine *m, solder_id tensor, Cells cells, uint64_t result)
{
    uint64_t *storage = storage_of(m, tensor);
    FOR_EACH_CELL (cell, cells)
        storage[cell] = cell_value(result, cell);
}

static size_t arena_place(int64_t offset, size_t otherwise)
{
    assert(offset < (int64_t)REGION * CELL);
    return offset >= 0 ? (size_t)2 * REGION + (size_t)offset / CELL : otherwise;
}

static size_t own_place(size_t number)
{
    return (size_t)3 * REGION + number * MAX_CELLS;
}

static uint64_t *scratch_of(Machine *m, int32_t scratch, int64_t *cells)
{
    assert(scratch < MAX_SCRATCH);
    *cells = solder_plan_scratch_bytes(m->plan, scratch) / CELL;
    *cells = *cells < MAX_CELLS ? *cells : MAX_CELLS;
    return &m->memory[arena_place(solder_plan_scratch_offset(m->plan, scratch),
                                  own_place(MAX_TENSORS + (size_t)scratch))];
}

static void fill_scratch(Machine *m, int32_t scratch, uint64_t mark)
{
    int64_t count;
    uint64_t *cells = scratch_of(m, scratch, &count);
    for (int64_t i = 0; i < count; i++)
        cells[i] = mark;
}

static uint64_t scratch_mark(int32_t scratch)
{
    return mix(MAX_TENSORS, (uint64_t)scratch);
}

static bool is_intact(Machine *m, int32_t scratch)
{
    int64_t count;
    const uint64_t *cells = scratch_of(m, scratch, &count);
    while (count > 0 && cells[count - 1] == scratch_mark(scratch))
        count--;
    return count == 0;
}

static void lay_out(Machine *m)
{
    const int count = m->reference->graph->count;
    for (solder_id id = 0; id < count; id++) {
        const Tensor *t = &m->tensors[id];
        const size_t placed = (size_t)t->buffer * REGION + (size_t)t->address / CELL;
        if (t->base != id)
            continue;
        m->places[id] =
            arena_place(solder_plan_tensor_offset(m->plan, id),
                        solder_plan_is_placed(m->plan) ? placed : own_place((size_t)id));
        store(m, id, t->span, UINT64_MAX);
    }
    for (int32_t scratch = 0; scratch < (int32_t)solder_plan_scratch_count(m->plan); scratch++)
        fill_scratch(m, scratch, POISON);
    for (solder_id id = 0; id < count; id++)
        if (m->tensors[id].op == LEAF)
            store(m, id, m->tensors[id].cells, m->reference->results[id]);
}

/* ---- The host's own code, for an unfused node ---- */

static void run_unfused(Machine *m, solder_id id)
{
    const Tensor *node = &m->tensors[id];
    uint64_t result = (uint64_t)id;
    for (int i = 0; i < MAX_OPERANDS; i++)
        FOR_EACH_CELL (cell, m->reference->operands[id][i].defined)
            result = mix(result, storage_of(m, node->src[i])[cell]);
    for (int i = 0; i < MAX_OPERANDS; i++)
        if (node->writes & BIT(i))
            store(m, node->src[i], some_of(m->tensors[node->src[i]].cells, id), result);
    store(m, id, result_cells(m->tensors, id), result);
}

/* ---- What a fused kernel reads ---- */

static bool is_listed(const char *const *names, const char *name)
{
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names && *names;
}

static bool has_leave(Machine *m, const solder_binding *out, const solder_binding *in)
{
    const Window *written = &m->tensors[out->tensor].window, *read = &m->tensors[in->tensor].window;
    const bool exactly_on = storage_of(m, out->tensor) + written->offset / CELL ==
                                storage_of(m, in->tensor) + read->offset / CELL &&
                            same_layout(written, read);
    return is_listed(out->parameter->overlaps, in->parameter->name) ||
           (exactly_on && is_listed(out->parameter->reuses, in->parameter->name)) ||
           (m->kernels == WHEREVER_IT_CAN && out->tensor == in->tensor);
}

/* Poisons the cells of a reading that an `out` of its command may have written by then. */
static void spoil(Machine *m, Reading *reading, const solder_binding *out)
{
    const ptrdiff_t shift = storage_of(m, out->tensor) - storage_of(m, reading->tensor);
    FOR_EACH_CELL (cell, m->tensors[out->tensor].cells)
        if ((Cells)shift + cell < MAX_CELLS)
            reading->cells[(Cells)shift + cell] = POISON;
}

static void read_tensor(Machine *m, const solder_command *command, const solder_binding *in,
                        Reading *reading)
{
    const uint64_t *storage = storage_of(m, in->tensor);
    reading->tensor = in->tensor;
    FOR_EACH_CELL (cell, m->tensors[in->tensor].cells)
        reading->cells[cell] = storage[cell];
    for (size_t i = 0; i < solder_command_binding_count(command); i++) {
        const solder_binding *out = solder_command_binding(command, i);
        if (solder_binding_access(out) == SOLDER_WRITE && out->tensor != NONE &&
            !has_leave(m, out, in))
            spoil(m, reading, out);
    }
}

static void read_binding(Machine *m, const solder_command *command, const solder_binding *in)
{
    assert(m->reading_count < MAX_READINGS);
    Reading *reading = &m->readings[m->reading_count];
    if (in->tensor != NONE) {
        read_tensor(m, command, in, reading);
    } else {
        m->misled[command->group] |= !is_intact(m, in->scratch);
        if (m->plan->scratch.at[in->scratch].encodes == NONE || m->misled[command->group])
            return;
        *reading = m->encodings[in->scratch];
        /* A shared encoding may go by the name of another view of the same bytes. */
        reading->tensor = m->plan->scratch.at[in->scratch].encodes;
    }
    reading->group = command->group;
    m->reading_count++;
}

/* ---- What it computes ---- */

typedef struct {
    const Reading *at[2 * MAX_BINDINGS];
    int count;
} Sources;

/* A storage that is never rewritten holds one value, whatever it is called. */
static bool names(const Machine *m, solder_id bound, solder_id operand)
{
    const Tensor *wanted = &m->tensors[operand], *had = &m->tensors[bound];
    if (m->tensors[wanted->base].rewritten)
        return had->origin == wanted->origin && had->cells == wanted->cells;
    return !(wanted->cells & ~had->cells);
}

static void find_sources(const Machine *m, size_t group, solder_id operand, Sources *sources)
{
    sources->count = 0;
    for (const Reading *r = m->readings; r < m->readings + m->reading_count; r++)
        if (r->group == group && m->tensors[r->tensor].base == m->tensors[operand].base &&
            (m->kernels == WHEREVER_IT_CAN || names(m, r->tensor, operand)))
            sources->at[sources->count++] = r;
}

static bool is_bound_later(const Machine *m, size_t group, solder_id operand)
{
    for (size_t i = m->running + 1; i < solder_plan_count(m->plan); i++) {
        const solder_command *command = solder_plan_at(m->plan, i);
        for (size_t k = 0; command->group == group && k < solder_command_binding_count(command);
             k++) {
            const solder_binding *in = solder_command_binding(command, k);
            const solder_id read =
                in->tensor != NONE ? in->tensor : m->plan->scratch.at[in->scratch].encodes;
            if (solder_binding_access(in) == SOLDER_READ && read != NONE &&
                m->tensors[read].base == m->tensors[operand].base && names(m, read, operand))
                return true;
        }
    }
    return false;
}

/* A view that only a later command binds is taken, until then, from a binding of which it is a
 * view. Its cells are still those that were in memory when that was read. */
static void find_wider_sources(const Machine *m, size_t group, solder_id operand, Sources *sources)
{
    const Tensor *wanted = &m->tensors[operand];
    for (const Reading *r = m->readings; r < m->readings + m->reading_count; r++)
        if (r->group == group && m->tensors[r->tensor].origin == wanted->origin &&
            !(wanted->cells & ~m->tensors[r->tensor].cells))
            sources->at[sources->count++] = r;
}

/* Where a scatter writes nothing it shows its destination, if the same kernel computed that. */
static uint64_t value_of_step(const Machine *m, solder_id step, Cells cell)
{
    const Tensor *node = &m->tensors[step];
    if (result_cells(m->tensors, step) >> cell & 1U)
        return cell_value(m->results[step], cell);
    if (node->op != SET_ROWS || !(node->cells >> cell & 1U))
        return POISON;
    const solder_id destination = m->tensors[node->src[2]].origin;
    const bool is_own = destination != step && m->groups[destination] == m->groups[step];
    return is_own ? value_of_step(m, destination, cell) : POISON;
}

static uint64_t fetch_as_the_rule_says(const Machine *m, const Sources *sources, solder_id step,
                                       Cells cell)
{
    uint64_t value = sources->count > 0 ? sources->at[0]->cells[cell] : POISON;
    if (step != NONE)
        value = value_of_step(m, step, cell);
    for (int i = 0; i < sources->count; i++)
        if (sources->at[i]->cells[cell] != value)
            return POISON;
    return value;
}

static uint64_t fetch_wherever(const Machine *m, const Sources *sources, const Provenance *wanted,
                               int32_t group, Cells cell)
{
    const uint64_t value = true_value(m->reference, wanted, cell);
    for (int i = 0; i < sources->count; i++)
        if (m->tensors[sources->at[i]->tensor].cells >> cell & 1U &&
            sources->at[i]->cells[cell] == value)
            return value;
    const solder_id writer = wanted->writers[cell];
    return m->groups[writer] == group ? cell_value(m->results[writer], cell) : POISON;
}

static void compute(Machine *m, size_t group, solder_id id)
{
    uint64_t result = (uint64_t)id + m->misled[group];
    for (int i = 0; i < MAX_OPERANDS; i++) {
        const Provenance *wanted = &m->reference->operands[id][i];
        if (!wanted->defined)
            continue;
        const solder_id operand = m->tensors[id].src[i], origin = m->tensors[operand].origin;
        const solder_id step = m->groups[origin] == (int32_t)group ? origin : NONE;
        Sources sources;
        find_sources(m, group, operand, &sources);
        if (sources.count == 0 && step == NONE && is_bound_later(m, group, operand))
            find_wider_sources(m, group, operand, &sources);
        FOR_EACH_CELL (cell, wanted->defined)
            result = mix(result, m->kernels == AS_THE_RULE_SAYS
                                     ? fetch_as_the_rule_says(m, &sources, step, cell)
                                     : fetch_wherever(m, &sources, wanted, (int32_t)group, cell));
    }
    m->results[id] = result;
}

/* ---- What it writes ---- */

/* The covered node whose value a binding names; failing that, the last to write all its bytes. */
static solder_id node_stored(const Machine *m, size_t group, solder_id tensor)
{
    const Tensor *bound = &m->tensors[tensor];
    if (m->groups[bound->origin] == (int32_t)group)
        return bound->origin;
    solder_id node = m->reference->graph->count - 1;
    while (node >= 0 &&
           !(m->groups[node] == (int32_t)group && m->tensors[node].base == bound->base &&
             !(bound->cells & ~m->tensors[node].cells)))
        node--;
    return node;
}

static void write_tensor(Machine *m, size_t group, solder_id tensor)
{
    const solder_id node = node_stored(m, group, tensor);
    const Cells cells = m->tensors[tensor].cells;
    const Cells computed = node == NONE ? 0 : m->tensors[node].cells;
    store(m, tensor, cells & ~computed, UINT64_MAX);
    if (node != NONE)
        store(m, tensor, cells & result_cells(m->tensors, node), m->results[node]);
}

/* What an encode command has just read, unless a mutation has taken that from it. */
static const Reading *to_convert(const Machine *m, const solder_command *command, solder_id tensor)
{
    if (command->kernel != SOLDER_KERNEL_ENCODE || command->bindings.count != 2)
        return NULL;
    const Reading *read = &m->readings[m->reading_count - 1];
    const Tensor *had = &m->tensors[read->tensor], *wanted = &m->tensors[tensor];
    return had->base == wanted->base && !(wanted->cells & ~had->cells) ? read : NULL;
}

static void write_encoding(Machine *m, const solder_command *command, int32_t scratch)
{
    const solder_id tensor = m->plan->scratch.at[scratch].encodes;
    const solder_id node = m->tensors[tensor].origin;
    Reading *encoding = &m->encodings[scratch];
    const Reading *read = to_convert(m, command, tensor);
    const Cells computed =
        m->groups[node] == (int32_t)command->group ? result_cells(m->tensors, node) : 0;
    FOR_EACH_CELL (cell, m->tensors[tensor].cells)
        encoding->cells[cell] = read                    ? read->cells[cell]
                                : computed >> cell & 1U ? cell_value(m->results[node], cell)
                                                        : POISON;
}

static void write_binding(Machine *m, const solder_command *command, const solder_binding *out)
{
    if (out->tensor != NONE) {
        write_tensor(m, command->group, out->tensor);
        return;
    }
    fill_scratch(m, out->scratch, scratch_mark(out->scratch));
    if (m->plan->scratch.at[out->scratch].encodes != NONE)
        write_encoding(m, command, out->scratch);
}

static void run_fused(Machine *m, const solder_command *command, Random *random)
{
    const size_t bindings = solder_command_binding_count(command);
    for (size_t i = 0; i < bindings; i++)
        if (solder_binding_access(solder_command_binding(command, i)) == SOLDER_READ)
            read_binding(m, command, solder_command_binding(command, i));
    for (solder_id id = 0; id < m->reference->graph->count; id++)
        if (m->groups[id] == (int32_t)command->group)
            compute(m, command->group, id);
    const bool backwards = chance(random, 50);
    for (size_t i = 0; i < bindings; i++) {
        const solder_binding *out =
            solder_command_binding(command, backwards ? bindings - 1 - i : i);
        if (solder_binding_access(out) == SOLDER_WRITE)
            write_binding(m, command, out);
    }
}

/* ---- The whole plan ---- */

/* Runs a command after those that it waits for, and before anything else, so that a command that
 * lacks a dep is as likely to overtake one far before it as its neighbor. */
static void run_command(Machine *m, size_t index, bool *done, Random *random)
{
    if (done[index])
        return;
    done[index] = true;
    const solder_command *command = solder_plan_at(m->plan, index);
    size_t count;
    const uint32_t *deps = solder_command_deps(command, &count);
    const size_t first = (size_t)below(random, (int)count);
    for (size_t i = 0; i < count; i++)
        run_command(m, deps[(first + i) % count], done, random);
    m->running = index;
    if (solder_plan_group_rule(m->plan, command->group))
        run_fused(m, command, random);
    else
        run_unfused(m, solder_command_node_id(command));
}

static void note_groups(Machine *m)
{
    for (solder_id id = 0; id < m->reference->graph->count; id++)
        m->groups[id] = NONE;
    for (size_t group = 0; group < solder_plan_group_count(m->plan); group++) {
        size_t count;
        const solder_id *covers = solder_plan_group_covers(m->plan, group, &count);
        m->misled[group] = false;
        for (size_t i = 0; i < count; i++)
            m->groups[covers[i]] = (int32_t)group;
    }
}

static solder_id find_difference(Machine *m)
{
    for (solder_id id = 0; id < m->reference->graph->count; id++) {
        const Tensor *t = &m->tensors[id];
        const Provenance *last = &m->reference->storages[t->base];
        if (t->flags & SOLDER_OUTPUT || (t->op == LEAF && (t->rewritten || t->buffer)))
            FOR_EACH_CELL (cell, t->cells & last->defined)
                if (storage_of(m, id)[cell] != true_value(m->reference, last, cell))
                    return id;
    }
    return NONE;
}

solder_id run_plan(const Reference *reference, const solder_plan *plan, Kernels kernels,
                   Random *random)
{
    static Machine m;
    m.reference = reference;
    m.tensors = reference->graph->at;
    m.plan = plan;
    m.kernels = kernels;
    m.reading_count = 0;
    note_groups(&m);
    lay_out(&m);

    const size_t count = solder_plan_count(plan);
    bool done[MAX_COMMANDS] = {false};
    assert(count <= MAX_COMMANDS);
    for (size_t i = 0; i < count; i++)
        run_command(&m, (size_t)below(random, (int)count), done, random);
    for (size_t i = count; i-- > 0;)
        run_command(&m, i, done, random);
    return find_difference(&m);
}
