/* The matrix-vector schedule. A workgroup owns a run of rows of each matrix, for one batch of rows
 * of the result. It computes the whole input for itself, and the stages after for its own rows. */
#include "gen/kernel/schedule/gpu_stage.h"
#include "gen/kernel/schedule/product.h"
#include "gen/kernel/schedule/slice.h"

/* A workgroup's share of a matrix. */
typedef struct {
    LoopExpr first, rows;
    LoopExpr weights; /* its first row */
    Slice *slice;
} Share;

typedef LIST(GpuStage *) StageList;

typedef struct {
    LoopFunction *f;
    const Tiling *t;
    OnChip on_chip;
    const LoopArgument *addresses, *call;
    ProductShape shape;
    LoopExpr first_result,
        repeated;        /* the batch's first row, and how many the one before has too */
    ResultRow row;       /* that first one */
    LoopExpr result_row; /* the one of the batch that this thread finishes */
    LoopExpr thread, group, found;
    Share shares[MAX_PRODUCTS];
    StageList inputs, results;
} Matvec;

static LoopExpr integer(const Matvec *v, int64_t value)
{
    return loop_integer(v->f, LOOP_I32, value);
}

static LoopExpr address(const Matvec *v, int number)
{
    return loop_argument(v->f, v->addresses, integer(v, number), NULL, NULL);
}

/* ---- Weights ---- */

static LoopExpr row_boundary(const Matvec *v, const MatrixTiling *m, LoopExpr group)
{
    const int64_t granules = solder_divided_up(m->product.rows, v->t->granule);
    const LoopExpr row = times(over(times(group, integer(v, granules)), integer(v, v->t->groups)),
                               integer(v, v->t->granule));
    return m->product.rows % v->t->granule == 0 ? row : least(row, integer(v, m->product.rows));
}

static void find_weights(Matvec *v)
{
    const MatrixChoice matrix = choose_matrix(&v->shape, &v->row, v->call);
    v->found = matrix.found;
    for (int i = 0; i < v->t->count; i++) {
        const int64_t *stride = v->t->matrices[i].product.stride;
        const ProductShape shape = constant_product_shape(v->f, &v->t->matrices[i].product, NULL);
        LoopExpr offset = times(v->shares[i].first, loop_integer(v->f, LOOP_I64, stride[0]));
        for (int axis = 0; axis < 2; axis++) {
            const LoopExpr at = loop_is(shape.matrices, 0)
                                    ? over(v->row.at[axis + 1], shape.repeats[axis])
                                    : matrix.at[axis];
            offset = plus(offset, times(at, loop_integer(v->f, LOOP_I64, stride[axis + 1])));
        }
        v->shares[i].weights = loop_let("weights", plus(address(v, i), offset));
    }
}

/* May be 0 or less in a workgroup's last chunks. */
static LoopExpr rows_of_chunk(const Matvec *v, int matrix, LoopExpr first_row)
{
    return least(minus(v->shares[matrix].rows, first_row),
                 integer(v, v->t->matrices[matrix].chunk_rows));
}

static LoopExpr slot_memory(const Matvec *v, LoopExpr slot)
{
    return plus(shared_at(v->f, v->t->ring_offset), times(slot, integer(v, v->t->slot_bytes)));
}

/* Chunks are numbered through all matrices. This one is of matrix `from` or a later one. */
static void start_copy(const Matvec *v, int from, LoopExpr chunk, LoopExpr slot, bool is_first)
{
    const MatrixTiling *m = &v->t->matrices[from];
    const bool is_last = from + 1 == v->t->count;
    loop_if(is_last ? loop_truth(v->f, true)
                    : below(chunk, integer(v, m->first_chunk + m->chunks)));
    const LoopExpr first_row = loop_let(
        "first_row", times(minus(chunk, integer(v, m->first_chunk)), integer(v, m->chunk_rows)));
    const LoopExpr row_bytes = integer(v, m->product.stride[0]);
    loop_copy(slot_memory(v, slot), plus(v->shares[from].weights, times(first_row, row_bytes)),
              times(greatest(rows_of_chunk(v, from, first_row), integer(v, 0)), row_bytes), slot,
              loop_truth(v->f, is_first));
    loop_else(v->f);
    if (!is_last)
        start_copy(v, from + 1, chunk, slot, is_first);
    loop_end(v->f);
}

/* The last subgroup has the least of the input to compute. */
static LoopExpr copier_number(const Matvec *v)
{
    return minus(v->thread, integer(v, v->t->threads - SOLDER_GPU_SUBGROUP));
}

static LoopExpr is_among_first(const Matvec *v, LoopExpr copier, int64_t count)
{
    return both(negation(below(copier, integer(v, 0))), below(copier, integer(v, count)));
}

static void fetch_weights(Matvec *v)
{
    loop_paragraph(v->f, "The weights.");
    find_weights(v);
    if (!v->t->copies)
        return;
    const LoopExpr slot = loop_let("slot", copier_number(v));
    loop_if(is_among_first(v, slot, v->t->slots));
    start_copy(v, 0, slot, slot, true);
    loop_end(v->f);
}

/* Each copier takes one piece of what follows the chunks that are in the ring. */
static void prefetch_weights(const Matvec *v)
{
    const int64_t piece = SOLDER_GPU_PREFETCHED_BYTES;
    int64_t pieces = v->t->prefetched_bytes / piece;
    for (int i = 0; i < v->t->count; i++) {
        const MatrixTiling *m = &v->t->matrices[i];
        const int64_t row_bytes = m->product.stride[0], all = m->most_rows * row_bytes;
        const int64_t slots = v->t->slots > m->first_chunk ? v->t->slots - m->first_chunk : 0;
        const int64_t first = solder_least(slots * m->chunk_rows * row_bytes, all);
        const int64_t count = solder_least(pieces, (all - first) / piece);
        pieces -= count;
        if (count == 0)
            continue;
        const LoopExpr copier = copier_number(v),
                       start = plus(times(copier, integer(v, piece)), integer(v, first));
        loop_if(both(is_among_first(v, copier, count),
                     below(plus(start, integer(v, piece - 1)),
                           times(v->shares[i].rows, integer(v, row_bytes)))));
        loop_prefetch(loop_load(SOLDER_U8, false, v->shares[i].weights, start, NULL));
        loop_end(v->f);
    }
}

/* ---- Dot products ---- */

static LoopExpr part_of_row(const Matvec *v, const MatrixTiling *m, LoopExpr in_batch, LoopExpr row,
                            LoopExpr part)
{
    row = plus(times(in_batch, integer(v, m->most_rows)), row);
    return loop_load(SOLDER_F32, false, shared_at(v->f, m->parts_offset),
                     plus(times(row, integer(v, m->team / m->width)), part), NULL);
}

/* A thread that has no row, or no slice, repeats another's work, so that nothing branches. */
static void multiply_chunk(const Matvec *v, int matrix, LoopExpr weights, LoopExpr first_row,
                           LoopExpr rows)
{
    const MatrixTiling *m = &v->t->matrices[matrix];
    const LoopExpr team = over(v->thread, integer(v, m->team)),
                   member = modulo(v->thread, integer(v, m->team));
    const int count = (int)solder_divided_up(m->chunk_rows, m->teams);
    const int batch = v->t->batch;
    const LoopExpr counts = m->team == m->slice.count ? loop_truth(v->f, true)
                                                      : below(member, integer(v, m->slice.count));
    LoopExpr *sums = arena_alloc(v->f->arena, (size_t)count * (size_t)batch, sizeof(LoopExpr));
    for (int i = 0; i < count; i++) {
        const LoopExpr row =
            least(plus(team, integer(v, (int64_t)i * m->teams)), minus(rows, integer(v, 1)));
        slice_dot(v->shares[matrix].slice, weights, times(row, integer(v, m->product.stride[0])),
                  &sums[(ptrdiff_t)i * batch]);
        for (int k = i * batch; k < (i + 1) * batch; k++)
            sums[k] = loop_let("slice_sum", loop_select(counts, sums[k], like(sums[k], 0)));
    }
    for (int i = 0; i < count * batch; i++)
        sums[i] = loop_subgroup("part", OPERATOR_ADD, sums[i], integer(v, m->width));
    loop_if(both(equal(modulo(member, integer(v, m->width)), integer(v, 0)),
                 below(team, integer(v, m->teams))));
    for (int i = 0; i < count; i++) {
        const LoopExpr row = plus(team, integer(v, (int64_t)i * m->teams));
        loop_if(below(row, rows));
        for (int k = 0; k < batch; k++)
            loop_store(part_of_row(v, m, integer(v, k), plus(first_row, row),
                                   over(member, integer(v, m->width))),
                       sums[i * batch + k], NULL);
        loop_end(v->f);
    }
    loop_end(v->f);
}

static void refill_slot(const Matvec *v, int matrix, LoopExpr chunk, LoopExpr slot)
{
    const Tiling *t = v->t;
    if (t->matrices[matrix].first_chunk + t->slots >= t->chunks)
        return;
    const LoopExpr next = loop_let("next", plus(chunk, integer(v, t->slots)));
    loop_if(below(next, integer(v, t->chunks)));
    loop_barrier(v->f);
    loop_if(equal(copier_number(v), integer(v, 0)));
    start_copy(v, matrix, next, slot, false);
    loop_end(v->f);
    loop_end(v->f);
}

/* It is the same for a whole subgroup. */
static LoopExpr has_rows(const Matvec *v, const MatrixTiling *m)
{
    const int64_t end =
        solder_divided_up((int64_t)m->teams * m->team, SOLDER_GPU_SUBGROUP) * SOLDER_GPU_SUBGROUP;
    return v->t->copies && end < v->t->threads ? below(v->thread, integer(v, end))
                                               : loop_truth(v->f, true);
}

static void take_chunk(const Matvec *v, int matrix, LoopExpr number)
{
    const Tiling *t = v->t;
    const MatrixTiling *m = &t->matrices[matrix];
    const LoopExpr first_row = loop_let("first_row", times(number, integer(v, m->chunk_rows)));
    const LoopExpr rows = loop_let("chunk_rows", rows_of_chunk(v, matrix, first_row));
    const LoopExpr chunk = plus(number, integer(v, m->first_chunk));
    const LoopExpr slot = t->copies ? loop_let("slot", modulo(chunk, integer(v, t->slots))) : NULL;
    if (t->release_chunk > 0 && t->release_chunk >= m->first_chunk &&
        t->release_chunk < m->first_chunk + m->chunks) {
        loop_if(equal(chunk, integer(v, t->release_chunk)));
        loop_release(v->f);
        loop_end(v->f);
    }
    if (slot)
        loop_await(slot, over(chunk, integer(v, t->slots)));
    loop_if(both(has_rows(v, m), below(integer(v, 0), rows)));
    const LoopExpr weights =
        slot ? slot_memory(v, slot)
             : plus(v->shares[matrix].weights, times(first_row, integer(v, m->product.stride[0])));
    multiply_chunk(v, matrix, loop_let("chunk_weights", weights), first_row, rows);
    loop_end(v->f);
    if (slot)
        refill_slot(v, matrix, chunk, slot);
}

static void multiply(Matvec *v, int matrix)
{
    const MatrixTiling *m = &v->t->matrices[matrix];
    Share *share = &v->shares[matrix];
    loop_paragraph(v->f, arena_format(v->f->arena, "%d rows of %d %s.", m->product.rows,
                                      m->product.columns, m->type->name.text));
    /* There are no registers to keep a batch's slice while another type's is in use. */
    for (int i = v->t->batch > 1 && matrix > 0 ? matrix - 1 : 0; i < matrix; i++)
        if (v->t->matrices[i].type == m->type)
            share->slice = v->shares[i].slice;
    if (!share->slice) {
        const LoopExpr member = modulo(v->thread, integer(v, m->team));
        share->slice = slice_start(
            v->t, m, loop_let_first("slice", least(member, integer(v, m->slice.count - 1))));
    }
    if (m->chunks == 1) {
        take_chunk(v, matrix, integer(v, 0));
        return;
    }
    take_chunk(v, matrix,
               loop_for("chunk", integer(v, 0), integer(v, m->chunks), integer(v, 1), 1));
    loop_end(v->f);
}

/* ---- The stages before and after ---- */

static void store_input(void *context, const GpuTeam *team, GpuPiece piece, LoopExpr value)
{
    const Matvec *v = context;
    const LoopExpr rows = integer(v, v->t->input_rows);
    const LoopExpr row = v->t->batch == 1 ? modulo(team->row_number, rows)
                                          : minus(team->row_number, times(v->row.input, rows));
    share_input(v->t, loop_let("element", plus(times(row, team->end), piece.column)), piece.inside,
                loop_let("input", value));
}

static LoopExpr load_result(void *context, int slot, GpuPiece piece)
{
    const Matvec *v = context;
    for (int i = 0; i < v->t->count; i++) {
        const MatrixTiling *m = &v->t->matrices[i];
        if (m->slot != slot)
            continue;
        const LoopExpr row = minus(piece.column, v->shares[i].first);
        LoopExpr sum = part_of_row(v, m, v->result_row, row, integer(v, 0));
        for (int part = 1; part < m->team / m->width; part++)
            sum = plus(sum, part_of_row(v, m, v->result_row, row, integer(v, part)));
        return loop_select(both(piece.inside, v->found), sum, like(sum, 0));
    }
    return loop_real(v->f, 0);
}

/* Whether no earlier batch has this row of the current one. */
static LoopExpr is_new(const Matvec *v, LoopExpr in_batch)
{
    return loop_is(v->repeated, 0) ? loop_truth(v->f, true)
                                   : negation(below(in_batch, v->repeated));
}

static void enter_input(Matvec *v, const GpuStage *stage)
{
    const Tiling *t = v->t;
    const int teams = t->threads / t->input_team, length = t->input.layout.grid->size[0];
    const LoopExpr size = integer(v, t->input_team), zero = integer(v, 0);
    const LoopExpr number = teams == 1 ? zero : over(v->thread, size);
    const int rows = t->batch * t->input_rows;
    for (int first = 0; first < rows; first += teams) {
        const LoopExpr row = plus(number, integer(v, first));
        const LoopExpr is_first =
            both(v->row.is_first, is_new(v, over(row, integer(v, t->input_rows))));
        GpuTeam team = {
            size,
            teams == 1 ? v->thread : loop_let("member", modulo(v->thread, size)),
            times(number, size),
            {zero},
            loop_let("input_row", plus(times(v->row.input, integer(v, t->input_rows)), row)),
            integer(v, length),
            first + teams <= rows ? loop_truth(v->f, true)
                                  : loop_let("live", below(row, integer(v, rows))),
            loop_let("stores", both(equal(v->group, zero), is_first)),
            length == 4 * t->input_team * t->input.layout.schedule.held};
        gpu_team_find_row(&stage->memory, &team);
        APPEND(v->f->arena, &v->inputs, gpu_stage_enter(stage, team));
    }
}

/* Each row of the batch has a team, for the workgroup's columns of that matrix's result. */
static GpuTeam result_team(const Matvec *v, const Share *share)
{
    const Tiling *t = v->t;
    const LoopExpr size = integer(v, t->result_team), always = loop_truth(v->f, true);
    const LoopExpr exists = t->batch * t->result_team == t->threads
                                ? always
                                : below(v->result_row, integer(v, t->batch));
    return (GpuTeam){size,
                     t->batch == 1 ? v->thread : loop_let("member", modulo(v->thread, size)),
                     times(v->result_row, size),
                     {share->first},
                     plus(v->first_result, v->result_row),
                     plus(share->first, share->rows),
                     loop_let("live", both(exists, is_new(v, v->result_row))),
                     always,
                     false};
}

static void enter_result(Matvec *v, const GpuStage *stage, const StageCall *call)
{
    GpuTeam team = result_team(v, &v->shares[matrix_of_stage(v->t, call) - v->t->matrices]);
    gpu_team_find_row(&stage->memory, &team);
    APPEND(v->f->arena, &v->results, gpu_stage_enter(stage, team));
}

static void store_result(Matvec *v, int matrix)
{
    const MatrixTiling *m = &v->t->matrices[matrix];
    const GpuTeam team = result_team(v, &v->shares[matrix]);
    loop_if(team.live);
    const LoopExpr column =
        loop_for("column", plus(team.at[0], team.member), team.end, team.size, 0);
    const LoopExpr place = plus(times(team.row_number, integer(v, m->product.rows)), column);
    loop_store(loop_load(SOLDER_F32, false, address(v, v->t->count + matrix), place, NULL),
               load_result(v, m->slot, (GpuPiece){column, loop_truth(v->f, true)}), NULL);
    loop_end(v->f);
    loop_end(v->f);
}

/* The results' operands are loaded with the first of the input's, and no prefetch delays either. */
static void compute_input(const Matvec *v)
{
    const size_t turns = (size_t)v->t->loaded_turns;
    for (size_t i = 0; i < v->inputs.count; i++) {
        for (size_t k = i; i % turns == 0 && k < i + turns && k < v->inputs.count; k++)
            gpu_stage_load(v->inputs.at[k]);
        for (size_t k = 0; i == 0 && k < v->results.count; k++)
            gpu_stage_load(v->results.at[k]);
        if (i == 0)
            prefetch_weights(v);
        gpu_stage_compute(v->inputs.at[i]);
    }
}

/* ---- The whole ---- */

static GpuStage *declare_stage(Matvec *v, const StageCall *call)
{
    GpuStage *stage = gpu_stage_declare(v->f, call->stage, call->layout.schedule, call);
    stage->on_chip = &v->on_chip;
    return stage;
}

static void find_batch(Matvec *v)
{
    const Tiling *t = v->t;
    const int rows = solder_product_result_rows(&t->matrices[0].product);
    const LoopExpr zero = integer(v, 0),
                   number = t->batches == 1 ? zero : loop_builtin(v->f, BUILTIN_GROUP_Y);
    const LoopExpr first = times(number, integer(v, t->batch));
    v->repeated =
        rows % t->batch == 0
            ? zero
            : loop_let("repeated", greatest(plus(first, integer(v, t->batch - rows)), zero));
    v->first_result = loop_let("first_result", minus(first, v->repeated));
    v->row = find_result_row(&v->shape, v->first_result);
    v->result_row =
        t->batch == 1 ? zero : loop_let("in_batch", over(v->thread, integer(v, t->result_team)));
}

/* All that may come before the wait. */
static void start(Matvec *v)
{
    const Tiling *t = v->t;
    Arena *arena = v->f->arena;
    const GpuStage *input = declare_stage(v, &t->input);
    StageList results = {0};
    for (size_t i = 0; i < t->results.count; i++)
        APPEND(arena, &results, declare_stage(v, &t->results.at[i]));
    v->call = input->memory.call;
    v->addresses = loop_declare(v->f, (LoopArgument){"matrices", .scalar = LOOP_BUFFER,
                                                     .count = 2 * t->count + 1, .varies = true});

    const solder_product *first = &t->matrices[0].product;
    v->thread = loop_let_first("thread", loop_builtin(v->f, BUILTIN_THREAD_X));
    v->group = loop_let_first("group", loop_builtin(v->f, BUILTIN_GROUP_X));
    v->shape = constant_product_shape(v->f, first, address(v, 2 * t->count));
    find_batch(v);
    for (int i = 0; i < t->count; i++) {
        Share *share = &v->shares[i];
        share->first = loop_let("first_row", row_boundary(v, &t->matrices[i], v->group));
        share->rows =
            loop_let("rows", minus(row_boundary(v, &t->matrices[i], plus(v->group, integer(v, 1))),
                                   share->first));
    }
    if (t->is_early)
        fetch_weights(v);
    loop_paragraph(v->f, "Operands that no kernel writes.");
    enter_input(v, input);
    for (size_t i = 0; i < results.count; i++)
        enter_result(v, results.at[i], &t->results.at[i]);
}

LoopFunction *schedule_matvec(Arena *arena, const Tiling *t)
{
    LoopFunction *f = loop_function(arena, 4, t->threads);
    Matvec v = {f, t, .on_chip = {&v, load_result, store_input}};
    f->shared_bytes = (size_t)t->shared_bytes;
    f->resident_groups = t->resident_groups;
    start(&v);

    /* Later kernels would only take up shared memory if they started any sooner. */
    loop_paragraph(f, "");
    loop_wait(f);
    if (t->release_chunk == 0)
        loop_release(f);
    if (!t->is_early)
        fetch_weights(&v);
    loop_paragraph(f, "The input.");
    compute_input(&v);
    loop_barrier(f);

    for (int i = 0; i < t->count; i++)
        multiply(&v, i);
    loop_barrier(f);
    for (int i = 0; i < t->count; i++)
        if (t->matrices[i].is_stored)
            store_result(&v, i);
    for (size_t i = 0; i < v.results.count; i++)
        gpu_stage_compute(v.results.at[i]);
    f->lanes = 4;
    loop_finish(f);
    return f;
}
