/* The op table says where each element's bits lie. By trying the first few slices, this finds which
 * of those places are constants, or lie a constant apart, and so reads whole words only once. */
#include "gen/kernel/schedule/slice.h"

enum { RUN = BLOCK_RUN, WORDS = RUN / 4, MOST_RUNS = 4, TRIED = 32, EVERY_BYTE = 0x01010101 };

/* A number that depends on which slice a thread has: `base`, unless that is NULL, plus `constant`.
 */
typedef struct {
    LoopExpr base;
    int64_t constant;
    int64_t tried[TRIED];
} PerSlice;

typedef struct {
    LoopExpr base;
    int64_t constant;
    int kind; /* a solder_format, or -1 for a run of bytes */
    LoopExpr values[WORDS];
} Fetched;

/* The slice's part of one row of the input. */
typedef struct {
    LoopExpr runs[MOST_RUNS], scales[MOST_RUNS], sums[MOST_RUNS];
} SliceInput;

struct Slice {
    LoopFunction *f;
    const MatrixTiling *matrix;
    LoopExpr starts[MOST_RUNS]; /* each run's first element */
    SliceInput inputs[LARGEST_BATCH];
    int batch;
    LIST(PerSlice) numbers;

    /* Of the current row. */
    LoopExpr weights, offset;
    LIST(Fetched) fetched;
    int run;
};

/* ---- Shapes ---- */

static int64_t run_start(const SliceShape *shape, int64_t slice, int run)
{
    const int64_t interleaved = shape->run_stride / RUN;
    return slice / interleaved * shape->runs * shape->run_stride + slice % interleaved * RUN +
           (int64_t)run * shape->run_stride;
}

static int64_t place_of(const TensorType *type, const Term *term, bool is_byte, int64_t element)
{
    return block_index(term, element % type->block_elements) +
           (is_byte ? element / type->block_elements * type->block_bytes : 0);
}

/* The different runs of bytes, and the different scales, that a slice must read. */
static int cost_of(const TensorType *type, const SliceShape *shape)
{
    int cost = 0;
    for (int run = 0; run < shape->runs; run++) {
        cost += run == 0 || run_start(shape, 0, run) / type->layout->group !=
                                run_start(shape, 0, run - 1) / type->layout->group;
        for (size_t i = 0; i < type->layout->fields.count; i++) {
            const Term *byte = type->layout->fields.at[i]->operands.at[0];
            int earlier = 0;
            while (place_of(type, byte, true, run_start(shape, 0, earlier)) !=
                   place_of(type, byte, true, run_start(shape, 0, run)))
                earlier++;
            cost += earlier == run;
        }
    }
    return cost;
}

bool choose_slices(const TensorType *type, int columns, SliceShape *shape)
{
    if (!type->layout) {
        const int count = (int)solder_divided_up(columns, (int64_t)4 * MOST_RUNS);
        *shape =
            (SliceShape){(int)solder_divided_up(columns, 4 * (int64_t)count), 4 * count, count};
        return columns % 4 == 0;
    }
    bool fits = type->layout->group % RUN == 0 && columns % QUANTIZED_GROUP == 0 &&
                (int64_t)TRIED * RUN % type->block_elements == 0;
    for (size_t i = 0; i < type->layout->fields.count; i++)
        fits &= type->layout->advances[i] != 0;
    const int runs = columns % (MOST_RUNS * RUN) == 0 ? MOST_RUNS : 2;
    const SliceShape adjacent = {runs, RUN, columns / (runs * RUN)},
                     spread = {runs, 2 * RUN, adjacent.count};
    *shape = fits && adjacent.count % 2 == 0 && cost_of(type, &spread) < cost_of(type, &adjacent)
                 ? spread
                 : adjacent;
    return fits;
}

/* ---- The input ---- */

static LoopExpr input_bytes(const Tiling *t, LoopExpr element, bool is_vector)
{
    const LoopExpr word = over(element, like(element, 4)),
                   line = over(element, like(element, QUANTIZED_LINE));
    const LoopExpr gaps = times(line, like(line, (QUANTIZED_LINE_BYTES - QUANTIZED_LINE) / 4));
    return loop_load(SOLDER_I32, is_vector, shared_at(element->function, t->bytes_offset),
                     plus(word, gaps), NULL);
}

static LoopExpr input_scale(const Tiling *t, LoopExpr element)
{
    return loop_load(SOLDER_F32, false, shared_at(element->function, t->scales_offset),
                     over(element, like(element, QUANTIZED_GROUP)), NULL);
}

static LoopExpr input_floats(const Tiling *t, LoopExpr element)
{
    return loop_load(SOLDER_F32, true, shared_at(element->function, t->floats_offset), element,
                     NULL);
}

void share_input(const Tiling *t, LoopExpr element, LoopExpr inside, LoopExpr value)
{
    LoopFunction *f = value->function;
    LoopExpr peak = NULL;
    if (t->bytes_offset)
        peak = loop_subgroup("peak", OPERATOR_MAX,
                             loop_across_lanes(OPERATOR_MAX, loop_apply(OPERATOR_ABS, value, NULL)),
                             like(element, QUANTIZED_GROUP / 4));
    loop_if(inside);
    if (t->floats_offset)
        loop_store(input_floats(t, element), value, NULL);
    if (peak) {
        const LoopExpr factor =
            loop_let("factor", loop_select(below(like(peak, 0), peak), over(like(peak, 127), peak),
                                           like(peak, 0)));
        loop_store(input_bytes(t, element, false),
                   loop_intrinsic(INTRINSIC_PACK_BYTES, times(value, factor), NULL, NULL, NULL),
                   NULL);
        loop_if(equal(modulo(element, like(element, QUANTIZED_GROUP)), like(element, 0)));
        loop_store(input_scale(t, element), times(peak, loop_real(f, 1.0F / 127)), NULL);
        loop_end(f);
    }
    loop_end(f);
}

static LoopExpr dot_bytes(LoopExpr a, LoopExpr b, LoopExpr sum)
{
    return loop_intrinsic(INTRINSIC_DOT_BYTES, a, b, sum, NULL);
}

/* So many runs share the scales of both the weights and the input. */
static int runs_in_step(const MatrixTiling *m)
{
    return m->slice.run_stride == RUN && m->type->layout->group % QUANTIZED_GROUP == 0 ? 2 : 1;
}

static LoopExpr input_start(const Slice *s, int row, int run)
{
    return plus(s->starts[run], like(s->starts[run], (int64_t)row * s->matrix->product.columns));
}

static void load_quantized_input(Slice *s, const Tiling *t, int row)
{
    SliceInput *x = &s->inputs[row];
    const int step = runs_in_step(s->matrix);
    for (int run = 0; run < s->matrix->slice.runs; run++)
        x->runs[run] = loop_let("x", input_bytes(t, input_start(s, row, run), true));
    for (int run = 0; run < s->matrix->slice.runs; run += step) {
        LoopExpr sum = like(s->starts[run], 0);
        for (int i = 0; i < step * WORDS; i++)
            sum = dot_bytes(like(sum, EVERY_BYTE), loop_lane(x->runs[run + i / WORDS], i % WORDS),
                            sum);
        x->scales[run] = loop_let("x_scale", input_scale(t, input_start(s, row, run)));
        x->sums[run] = loop_let("x_sum", times(x->scales[run], sum));
    }
}

static LoopExpr is_within_row(const Slice *s, int run)
{
    return below(s->starts[run], like(s->starts[run], s->matrix->product.columns));
}

static void load_float_input(Slice *s, const Tiling *t, int row)
{
    for (int run = 0; run < s->matrix->slice.runs; run++)
        s->inputs[row].runs[run] = loop_let(
            "x", loop_select(is_within_row(s, run), input_floats(t, input_start(s, row, run)),
                             loop_real(s->f, 0)));
}

Slice *slice_start(const Tiling *t, const MatrixTiling *matrix, LoopExpr number)
{
    const SliceShape *shape = &matrix->slice;
    Slice *s = NEW(number->function->arena, Slice);
    *s = (Slice){.f = number->function, .matrix = matrix, .batch = t->batch};
    const LoopExpr interleaved =
        like(number, matrix->type->layout ? shape->run_stride / RUN : shape->count);
    const LoopExpr first = loop_let_first(
        "first",
        plus(times(over(number, interleaved),
                   like(number, (int64_t)shape->runs * shape->run_stride)),
             times(modulo(number, interleaved), like(number, matrix->type->layout ? RUN : 4))));
    for (int run = 0; run < shape->runs; run++)
        s->starts[run] =
            loop_let_first("start", plus(first, like(first, (int64_t)run * shape->run_stride)));
    for (int row = 0; row < s->batch; row++)
        (matrix->type->layout ? load_quantized_input : load_float_input)(s, t, row);
    return s;
}

/* ---- Places in a row ---- */

static bool differ_by_constant(const int64_t *a, const int64_t *b)
{
    for (int i = 1; i < TRIED; i++)
        if (a[i] - b[i] != a[0] - b[0])
            return false;
    return true;
}

static BlockReader reader_of(Slice *s, LoopExpr (*read)(void *, const Term *))
{
    const LoopExpr start = s->starts[s->run];
    return (BlockReader){read, s, modulo(start, like(start, s->matrix->type->block_elements))};
}

/* A byte of the row, or a shift, for the current run's first element. */
static PerSlice find_place(Slice *s, const Term *term, bool is_byte)
{
    static const int64_t zeros[TRIED] = {0};
    const TensorType *type = s->matrix->type;
    PerSlice place = {0};
    for (int i = 0; i < TRIED; i++)
        place.tried[i] = place_of(type, term, is_byte, run_start(&s->matrix->slice, i, s->run));
    place.constant = place.tried[0];
    if (differ_by_constant(place.tried, zeros))
        return place;
    for (const PerSlice *old = s->numbers.at; old < s->numbers.at + s->numbers.count; old++)
        if (differ_by_constant(place.tried, old->tried)) {
            place.base = old->base;
            place.constant -= old->tried[0];
            return place;
        }
    const BlockReader reader = reader_of(s, NULL);
    const LoopExpr start = s->starts[s->run],
                   block = over(start, like(start, type->block_elements));
    place.base = loop_let_first(is_byte ? "byte" : "shift",
                                plus(lower_block_term(&reader, term),
                                     times(block, like(block, is_byte ? type->block_bytes : 0))));
    place.constant = 0;
    APPEND(s->f->arena, &s->numbers, place);
    return place;
}

static LoopExpr place_value(const Slice *s, const PerSlice *place)
{
    const LoopExpr constant = loop_integer(s->f, LOOP_I32, place->constant);
    return place->base ? plus(place->base, constant) : constant;
}

static bool is_aligned(const Slice *s, const PerSlice *place, int64_t alignment)
{
    int64_t all = s->matrix->product.stride[0];
    for (int i = 0; i < TRIED; i++)
        all |= place->tried[i];
    return all % alignment == 0;
}

/* ---- Fetching weights ---- */

/* Its values are NULL if it is new. */
static Fetched *find_fetched(Slice *s, const PerSlice *place, int kind)
{
    for (Fetched *old = s->fetched.at; old < s->fetched.at + s->fetched.count; old++)
        if (old->base == place->base && old->constant == place->constant && old->kind == kind)
            return old;
    APPEND(s->f->arena, &s->fetched, (Fetched){place->base, place->constant, .kind = kind});
    return &s->fetched.at[s->fetched.count - 1];
}

static LoopExpr load_at(const Slice *s, solder_format format, bool is_vector, LoopExpr byte,
                        int offset)
{
    return loop_load(format, is_vector, plus(s->weights, byte), like(byte, offset), NULL);
}

static LoopExpr fetch_one(Slice *s, const PerSlice *place, solder_format format)
{
    Fetched *fetched = find_fetched(s, place, (int)format);
    if (!fetched->values[0])
        fetched->values[0] = loop_let(
            "header", load_at(s, format, false, plus(s->offset, place_value(s, place)), 0));
    return fetched->values[0];
}

static LoopExpr pick_bytes(LoopExpr low, LoopExpr high, LoopExpr choice)
{
    return loop_intrinsic(INTRINSIC_PICK_BYTES, low, high, choice, NULL);
}

static void fetch_misaligned(const Slice *s, LoopExpr byte, LoopExpr *words)
{
    const LoopExpr excess = loop_let("excess", masked(byte, like(byte, 3)));
    const LoopExpr start = loop_let("aligned", masked(byte, like(byte, -4)));
    const LoopExpr bits = loop_let("bits", times(excess, like(byte, 8)));
    LoopExpr low = loop_let("word", load_at(s, SOLDER_I32, false, start, 0));
    for (int i = 0; i < WORDS; i++) {
        const LoopExpr next = load_at(s, SOLDER_I32, false, start, i + 1), zero = like(byte, 0);
        const LoopExpr high =
            loop_let("word", i + 1 < WORDS ? next : loop_select(equal(excess, zero), zero, next));
        words[i] = loop_let("bytes", loop_intrinsic(INTRINSIC_SHIFT_WORDS, low, high, bits, NULL));
        low = high;
    }
}

static const LoopExpr *fetch_run(Slice *s, const PerSlice *place)
{
    LoopExpr *words = find_fetched(s, place, -1)->values;
    if (words[0])
        return words;
    const LoopExpr byte = plus(s->offset, place_value(s, place));
    if (!is_aligned(s, place, 4)) {
        fetch_misaligned(s, loop_let("byte", byte), words);
        return words;
    }
    const LoopExpr all =
        is_aligned(s, place, RUN) ? loop_let("bytes", load_at(s, SOLDER_I32, true, byte, 0)) : NULL;
    for (int i = 0; i < WORDS; i++)
        words[i] =
            all ? loop_lane(all, i) : loop_let("bytes", load_at(s, SOLDER_I32, false, byte, i));
    return words;
}

static LoopExpr read_header(void *context, const Term *term)
{
    Slice *s = context;
    const PerSlice byte = find_place(s, term->operands.at[0], true),
                   shift = find_place(s, term->operands.at[1], false);
    return block_read_value(term, fetch_one(s, &byte, block_read_format(term)),
                            place_value(s, &shift));
}

/* ---- Integers ---- */

/* The field of four elements, each in its own byte and moved up by `up` bits. */
static LoopExpr field_word(Slice *s, size_t number, int word, int up)
{
    const BlockLayout *layout = s->matrix->type->layout;
    const Term *field = layout->fields.at[number];
    PerSlice byte = find_place(s, field->operands.at[0], true);
    const PerSlice shift = find_place(s, field->operands.at[1], false);
    const LoopExpr mask =
        loop_integer(s->f, LOOP_I32, (((int64_t)1 << field->integer) - 1) * EVERY_BYTE << up);
    if (layout->advances[number] == 1) {
        byte.constant += word / 2;
        const LoopExpr four =
            masked(shifted_down(fetch_one(s, &byte, SOLDER_U8), like(mask, (int64_t)word % 2 * 4)),
                   like(mask, 15));
        return shifted_up(masked(times(four, like(mask, 0x204081)), like(mask, EVERY_BYTE)),
                          like(mask, up));
    }
    const LoopExpr bytes = fetch_run(s, &byte)[word];
    if (field->integer == 8)
        return bytes;
    if (!shift.base && shift.constant >= up)
        return masked(shifted_down(bytes, like(mask, shift.constant - up)), mask);
    return shifted_up(
        masked(shifted_down(bytes, place_value(s, &shift)), shifted_down(mask, like(mask, up))),
        like(mask, up));
}

/* A choice for pick_bytes(), from a number below 8 in each byte. */
static LoopExpr as_choice(LoopExpr numbers)
{
    numbers = loop_let("numbers", numbers);
    return pick_bytes(joined(numbers, shifted_down(numbers, like(numbers, 4))), like(numbers, 0),
                      like(numbers, 0x4420));
}

static LoopExpr look_up_values(const BlockLayout *layout, LoopExpr numbers)
{
    LoopFunction *f = numbers->function;
    numbers = loop_let("numbers", numbers);
    const LoopExpr within =
        loop_let("within", as_choice(masked(numbers, like(numbers, (int64_t)7 * EVERY_BYTE))));
    const LoopExpr halves = as_choice(
        masked(shifted_down(numbers, like(numbers, 1)), like(numbers, (int64_t)4 * EVERY_BYTE)));
    return pick_bytes(
        pick_bytes(block_values_word(f, layout, 0), block_values_word(f, layout, 1), within),
        pick_bytes(block_values_word(f, layout, 2), block_values_word(f, layout, 3), within),
        joined(halves, like(numbers, 0x3210)));
}

static void add_run(Slice *s, LoopExpr *dots)
{
    const BlockLayout *layout = s->matrix->type->layout;
    for (int word = 0; word < WORDS; word++) {
        LoopExpr quants = like(dots[0], 0);
        int up = 0;
        for (size_t i = 0; i < layout->fields.count; up += (int)layout->fields.at[i++]->integer)
            quants = joined(quants, field_word(s, i, word, up));
        quants = layout->has_values ? look_up_values(layout, quants) : quants;
        quants = s->batch > 1 ? loop_let("quants", quants) : quants;
        for (int row = 0; row < s->batch; row++)
            dots[row] = dot_bytes(quants, loop_lane(s->inputs[row].runs[s->run], word), dots[row]);
    }
    for (int row = 0; row < s->batch; row++)
        dots[row] = loop_let("dot", dots[row]);
}

/* ---- A whole slice ---- */

static void dot_of_blocks(Slice *s, LoopExpr *sums)
{
    const BlockLayout *layout = s->matrix->type->layout;
    const int step = runs_in_step(s->matrix);
    for (int first = 0; first < s->matrix->slice.runs; first += step) {
        LoopExpr dots[LARGEST_BATCH];
        for (int row = 0; row < LARGEST_BATCH; row++)
            dots[row] = loop_integer(s->f, LOOP_I32, 0);
        for (s->run = first; s->run < first + step; s->run++)
            add_run(s, dots);
        s->run = first;
        const BlockReader reader = reader_of(s, read_header);
        const LoopExpr scale = loop_let("scale", lower_block_term(&reader, layout->scale));
        const LoopExpr offset =
            layout->offset ? loop_let("offset", lower_block_term(&reader, layout->offset)) : NULL;
        for (int row = 0; row < s->batch; row++) {
            const SliceInput *x = &s->inputs[row];
            const LoopExpr scaled = times(scale, times(x->scales[first], dots[row]));
            const LoopExpr sum = first > 0 ? plus(sums[row], scaled) : scaled;
            sums[row] = loop_let("sum", offset ? plus(sum, times(offset, x->sums[first])) : sum);
        }
    }
}

static void dot_of_floats(const Slice *s, LoopExpr *sums)
{
    const solder_format format = float_format_of(s->matrix->type);
    for (int run = 0; run < s->matrix->slice.runs; run++) {
        const LoopExpr four =
            loop_load(format, true, plus(s->weights, s->offset), s->starts[run], NULL);
        const LoopExpr weights =
            loop_let("w", loop_select(is_within_row(s, run), four, loop_real(s->f, 0)));
        for (int row = 0; row < s->batch; row++) {
            const LoopExpr products = times(weights, s->inputs[row].runs[run]);
            sums[row] = loop_let("sums", run > 0 ? plus(sums[row], products) : products);
        }
    }
    for (int row = 0; row < s->batch; row++)
        sums[row] = loop_across_lanes(OPERATOR_ADD, sums[row]);
}

void slice_dot(Slice *slice, LoopExpr weights, LoopExpr offset, LoopExpr *sums)
{
    slice->weights = weights;
    slice->offset = loop_let("row", offset);
    slice->fetched.count = 0;
    if (slice->matrix->type->layout)
        dot_of_blocks(slice, sums);
    else
        dot_of_floats(slice, sums);
}
