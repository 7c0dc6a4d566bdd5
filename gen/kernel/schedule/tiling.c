#include "gen/kernel/schedule/tiling.h"

#include "gen/kernel/schedule/slice.h"

/* For an H100. The budgets let the next kernel's workgroup fetch its weights beside this
 * one's. */
enum {
    SMALL_GROUP = 256,
    LARGE_GROUP = 512,
    LARGE_SHARE = 48 << 10, /* a workgroup with more bytes of weights is a large one */
    SMALL_BUDGET = 74 << 10,
    LARGE_BUDGET = 112 << 10,
    WHOLE_BUDGET = 224 << 10,
    BATCH_THREADS = 512,      /* of a multiprocessor, whose registers they fill */
    RESERVED_BYTES = 2 << 10, /* of shared memory, for the stages' own */
    COPIED_ROWS = 2, /* that a team takes from each chunk, but 1 in a large group for one token */
    LOADED_ROWS = 4,
    LEAST_SLOTS = 3,
    PREFETCHED_BYTES = 128 << 10, /* for each workgroup, while it computes the input */
    RELEASE_LEAD = 32 << 10,      /* streams while the next kernel is launched */
    SHORT_SHARE = 204 << 10,
    LONG_SHARE = 544 << 10,
    MOST_HELD = 16,
    ALIGNMENT = 16
};

static int divided_up(int64_t total, int64_t part)
{
    return (int)solder_divided_up(total, part);
}

static int rounded_up(int64_t total, int part)
{
    return divided_up(total, part) * part;
}

/* ---- Weights ---- */

/* Words are read whole, so a row must not end within one that is not all the tensor's. */
static bool is_packed(const MatrixTiling *m)
{
    const solder_product *p = &m->product;
    const int64_t row_bytes = p->columns / m->type->block_elements * m->type->block_bytes;
    const bool has_others = p->matrices > 1 || p->size[1] > p->repeats[0],
               has_layers = p->size[2] > p->repeats[1];
    return p->stride[0] == row_bytes && row_bytes * p->rows % 4 == 0 &&
           (uintptr_t)p->weights % ALIGNMENT == 0 &&
           (!has_others || p->stride[1] % ALIGNMENT == 0) &&
           (!has_layers || p->stride[2] % ALIGNMENT == 0) && p->rows <= 1 << 20 &&
           row_bytes <= 1 << 20;
}

bool has_one_matrix(const solder_product *p)
{
    return p->matrices == 0 && p->size[1] == p->repeats[0] && p->size[2] == p->repeats[1];
}

static void choose_batches(Tiling *t, int largest)
{
    const int rows = solder_product_result_rows(&t->matrices[0].product);
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++)
        largest = has_one_matrix(&m->product) ? largest : 1;
    t->batches = divided_up(rows, largest);
    t->batch = divided_up(rows, t->batches);
}

static bool choose_threads(const GpuDevice *device, Tiling *t)
{
    int64_t bytes = 0;
    t->granule = 1;
    t->groups = device->multiprocessors > t->batches ? device->multiprocessors / t->batches : 1;
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++) {
        if (!is_packed(m) || !choose_slices(m->type, m->product.columns, &m->slice))
            return false;
        while (t->granule * m->product.stride[0] % ALIGNMENT != 0)
            t->granule *= 2;
        bytes += m->product.stride[0] * m->product.rows;
    }
    const bool is_large = bytes / t->groups > LARGE_SHARE;
    t->threads = is_large ? LARGE_GROUP : SMALL_GROUP;
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++) {
        t->copies &= m->product.rows % t->granule == 0;
        m->width = m->slice.count > 256 ? SOLDER_GPU_SUBGROUP
                                        : (int)solder_least(solder_team_size(m->slice.count), 16);
        m->team = rounded_up(m->slice.count, m->width);
        while (t->threads < m->team)
            t->threads *= 2;
    }
    t->result_team = t->threads / (int)solder_team_size(t->batch);
    if (t->batch > 1) {
        t->resident_groups = BATCH_THREADS / t->threads;
        return t->resident_groups > 0;
    }
    t->groups *= is_large && !t->copies ? 2 : 1;
    t->resident_groups = t->threads == SMALL_GROUP ? 3 : t->threads == LARGE_GROUP ? 2 : 1;
    return t->threads <= SOLDER_GPU_MOST_THREADS;
}

static int take_shared(Tiling *t, int bytes)
{
    const int offset = t->shared_bytes;
    t->shared_bytes = rounded_up((int64_t)offset + bytes, 128);
    return offset;
}

static void place_input(Tiling *t)
{
    const int columns = t->batch * t->matrices[0].product.columns;
    t->shared_bytes = COPY_SLOT_BYTES;
    t->bytes_offset = t->floats_offset = 0;
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++) {
        if (m->type->layout && !t->bytes_offset) {
            t->bytes_offset =
                take_shared(t, divided_up(columns, QUANTIZED_LINE) * QUANTIZED_LINE_BYTES);
            t->scales_offset = take_shared(t, columns / QUANTIZED_GROUP * (int)sizeof(float));
        } else if (!m->type->layout && !t->floats_offset) {
            t->floats_offset = take_shared(t, columns * (int)sizeof(float));
        }
    }
}

static bool has_one_result_row(const Tiling *t)
{
    return t->batch * t->batches == 1;
}

static void cut_chunks(Tiling *t, int ring_bytes)
{
    const int copied_rows = t->threads > SMALL_GROUP && has_one_result_row(t) ? 1 : COPIED_ROWS;
    t->chunks = t->slot_bytes = 0;
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++) {
        const int row_bytes = (int)m->product.stride[0];
        m->teams = t->threads / m->team;
        int each = t->copies ? copied_rows : LOADED_ROWS;
        while (t->copies && each > 1 && m->most_rows * row_bytes > ring_bytes &&
               LEAST_SLOTS * each * m->teams * row_bytes > ring_bytes)
            each--;
        m->chunk_rows =
            (int)solder_least(rounded_up((int64_t)each * m->teams, t->granule), m->most_rows);
        m->first_chunk = t->chunks;
        m->chunks = divided_up(m->most_rows, m->chunk_rows);
        t->chunks += m->chunks;
        if (t->copies && m->chunk_rows * row_bytes > t->slot_bytes)
            t->slot_bytes = m->chunk_rows * row_bytes;
    }
    const int fitting = t->slot_bytes > 0 ? ring_bytes / t->slot_bytes : 0;
    t->slots = (int)solder_least(solder_least(t->chunks, COPY_SLOTS), fitting > 2 ? fitting : 2);
}

/* Returns whether a workgroup's share fits it. */
static bool place_rows(const GpuDevice *device, Tiling *t)
{
    place_input(t);
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++) {
        m->most_rows = divided_up(divided_up(m->product.rows, t->granule), t->groups) * t->granule;
        if (m->most_rows > MOST_HELD / 2 * t->result_team ||
            m->most_rows * m->product.stride[0] > INT32_MAX / 2)
            return false;
        m->parts_offset =
            take_shared(t, t->batch * m->most_rows * (m->team / m->width) * (int)sizeof(float));
    }
    const int budget = t->resident_groups == 3   ? SMALL_BUDGET
                       : t->resident_groups == 2 ? LARGE_BUDGET
                                                 : WHOLE_BUDGET;
    cut_chunks(t,
               (int)solder_least(budget, device->shared_bytes - RESERVED_BYTES) - t->shared_bytes);
    t->ring_offset = take_shared(t, t->slots * t->slot_bytes);
    return t->shared_bytes + RESERVED_BYTES <= device->shared_bytes;
}

/* Memory would be idle from a workgroup's last copy until the next kernel has its input. That
 * kernel's first copies fill the gap if it starts just then. But a short share has no such moment,
 * and in a long one the workgroups drift apart: one that ends before the last has released leaves
 * room for two of the next kernel's, which then take twice as long. */
static void fill_gaps(Tiling *t)
{
    int64_t share = 0;
    for (MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++)
        share += m->most_rows * m->product.stride[0];
    const bool streams = t->copies && t->chunks > t->slots;
    const bool releases_late = streams && has_one_result_row(t) && t->resident_groups > 1 &&
                               share > SHORT_SHARE && share <= LONG_SHARE;
    const int64_t before = share - (int64_t)t->slots * t->slot_bytes - RELEASE_LEAD;
    t->prefetched_bytes = streams ? PREFETCHED_BYTES : 0;
    t->release_chunk =
        releases_late ? (int)solder_least((t->chunks * before + share / 2) / share, t->chunks - 1)
                      : 0;
}

/* ---- The stages before and after ---- */

static bool is_temporary_port(const Port *port)
{
    return port->array && port->array->is_temporary && !port->is_map;
}

static bool fuse_input(Tiling *t)
{
    solder_gpu_launch *layout = &t->input.layout;
    const int columns = t->matrices[0].product.columns, length = layout->grid->size[0];
    const KernelInterface *stage = t->input.stage;
    for (size_t i = 0; i < stage->ports.count; i++)
        if (is_temporary_port(stage->ports.at[i]) && stage->ports.at[i]->domain == DOMAIN_ROWS)
            return false;
    if (!layout->has_vectors || columns % length != 0 ||
        (t->bytes_offset && length % QUANTIZED_GROUP != 0))
        return false;
    t->input_rows = columns / length;
    t->input_team = t->input_rows == 1
                        ? t->threads
                        : (int)solder_least(solder_team_size(length / 4), SOLDER_GPU_SUBGROUP);
    layout->schedule.lanes = 4;
    layout->schedule.held = divided_up(length / 4, t->input_team);
    t->loaded_turns = MOST_HELD / layout->schedule.held;
    return divided_up(t->input_rows, t->threads / t->input_team) <= t->loaded_turns;
}

static MatrixTiling *matrix_of_port(const Tiling *t, const Port *port)
{
    for (int i = 0; i < t->count && is_temporary_port(port); i++)
        if (t->matrices[i].slot == port->array->slot)
            return (MatrixTiling *)&t->matrices[i];
    return NULL;
}

const MatrixTiling *matrix_of_stage(const Tiling *tiling, const StageCall *call)
{
    for (size_t i = 0; i < call->stage->ports.count; i++)
        if (matrix_of_port(tiling, call->stage->ports.at[i]))
            return matrix_of_port(tiling, call->stage->ports.at[i]);
    return NULL;
}

/* Each of its elements needs only the same element of the products. */
static bool is_local(const Tiling *t, const StageCall *call)
{
    for (size_t i = 0; i < call->stage->ports.count; i++) {
        const Port *port = call->stage->ports.at[i];
        const MatrixTiling *m = matrix_of_port(t, port);
        if (m && (port->kind != ADDRESS_IN_ORDER || port->outer || port->domain == DOMAIN_ROWS ||
                  m->product.rows != call->layout.grid->size[0] ||
                  call->layout.extent.count !=
                      (int64_t)m->product.rows * solder_product_result_rows(&m->product)))
            return false;
    }
    return call->layout.extent.row == 0 && call->layout.granule == 1 && matrix_of_stage(t, call);
}

static void fuse_results(Arena *arena, Tiling *t, StageCallList *stages)
{
    StageCallList later = {0};
    for (StageCall *call = stages->at; call < stages->at + stages->count; call++) {
        if (is_local(t, call)) {
            call->layout.schedule.lanes = 1;
            call->layout.schedule.held =
                divided_up(matrix_of_stage(t, call)->most_rows, t->result_team);
            APPEND(arena, &t->results, *call);
            continue;
        }
        for (size_t i = 0; i < call->stage->ports.count; i++)
            if (matrix_of_port(t, call->stage->ports.at[i]))
                matrix_of_port(t, call->stage->ports.at[i])->is_stored = true;
        APPEND(arena, &later, *call);
    }
    *stages = later;
}

static bool fit(const GpuDevice *device, Tiling *t, int largest, bool copies)
{
    enum { MOST_GROUPS = 1024 };
    t->copies = copies;
    choose_batches(t, largest);
    if (!choose_threads(device, t))
        return false;
    while (t->groups <= MOST_GROUPS && !place_rows(device, t))
        t->groups *= 2;
    return t->groups <= MOST_GROUPS;
}

/* Two slots of long rows may be more than a GPU's shared memory holds. */
static bool fit_batches(const GpuDevice *device, Tiling *t, int largest)
{
    return (device->has_bulk_copy && fit(device, t, largest, true)) ||
           fit(device, t, largest, false);
}

bool tile_matvec(Arena *arena, const GpuDevice *device, Tiling *tiling, StageCallList *stages)
{
    int largest = LARGEST_BATCH;
    while (largest > 0 && !fit_batches(device, tiling, largest))
        largest /= 2;
    if (largest == 0 || !fuse_input(tiling))
        return false;
    fill_gaps(tiling);
    fuse_results(arena, tiling, stages);
    return true;
}
