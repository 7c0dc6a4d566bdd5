#include "gen/kernel/schedule/blocks.h"

#include "gen/kernel/staged.h"

#include <string.h>

static LoopScalar scalar_of(Sort sort)
{
    return sort == SORT_BOOL ? LOOP_BOOL : sort == SORT_INT ? LOOP_I32 : LOOP_F32;
}

static LoopExpr lower_conversion(const BlockReader *reader, const Term *term)
{
    const LoopExpr from = lower_block_term(reader, term->operands.at[0]);
    if (term->sort == SORT_BOOL)
        return unequal(from, like(from, 0));
    return loop_convert(from, SCALAR_OF(scalar_of(term->sort)));
}

LoopExpr lower_block_term(const BlockReader *reader, const Term *term)
{
    LoopFunction *f = reader->element->function;
    LoopExpr parts[3] = {NULL};
    switch (term->kind) {
    case TERM_CONSTANT:
        return sort_is_real(term->sort) ? loop_real(f, (float)term->real)
                                        : loop_integer(f, scalar_of(term->sort), term->integer);
    case TERM_COORDINATE:
        return reader->element;
    case TERM_CONVERT:
        return lower_conversion(reader, term);
    case TERM_OPERATOR:
    case TERM_CHOICE:
        for (size_t i = 0; i < term->operands.count; i++)
            parts[i] = lower_block_term(reader, term->operands.at[i]);
        return term->kind == TERM_CHOICE ? loop_select(parts[0], parts[1], parts[2])
                                         : loop_apply(term->op, parts[0], parts[1]);
    default:
        return reader->read(reader->context, term);
    }
}

solder_format block_read_format(const Term *term)
{
    return term->kind == TERM_HALF ? SOLDER_F16 : term->index ? SOLDER_I8 : SOLDER_U8;
}

LoopExpr block_read_value(const Term *term, LoopExpr loaded, LoopExpr shift)
{
    if (term->integer == 8)
        return loaded;
    const LoopExpr bits = shifted_down(loaded, shift);
    return loop_is(shift, 8 - term->integer) ? bits
                                             : masked(bits, like(bits, (1 << term->integer) - 1));
}

LoopExpr block_values_word(LoopFunction *f, const BlockLayout *layout, int number)
{
    int32_t word;
    memcpy(&word, &layout->values[sizeof word * (size_t)number], sizeof word);
    return loop_integer(f, LOOP_I32, word);
}

/* ---- One element at a time ---- */

typedef struct {
    BlockReader reader;
    LoopExpr block;
    LoopExpr further; /* so many bytes past the reader's element; or NULL */
} Decoder;

static LoopExpr read_directly(void *context, const Term *term)
{
    const Decoder *d = context;
    const LoopExpr byte = lower_block_term(&d->reader, term->operands.at[0]);
    const LoopExpr loaded = loop_load(block_read_format(term), false, plus(d->block, byte),
                                      d->further ? d->further : like(byte, 0), NULL);
    return block_read_value(term, loaded, lower_block_term(&d->reader, term->operands.at[1]));
}

static LoopExpr look_up_value(const BlockLayout *layout, LoopExpr number)
{
    LoopExpr word = block_values_word(number->function, layout, 3);
    for (int i = 2; i >= 0; i--)
        word = loop_select(below(number, like(number, 4 * i + 4)),
                           block_values_word(number->function, layout, i), word);
    const LoopExpr byte =
        masked(shifted_down(word, times(modulo(number, like(number, 4)), like(number, 8))),
               like(word, 255));
    return minus(loop_apply(OPERATOR_BIT_XOR, byte, like(byte, 128)), like(byte, 128));
}

static LoopExpr read_integer_of(Decoder *d, const BlockLayout *layout)
{
    LoopExpr quant = like(d->reader.element, 0);
    int64_t place = 0;
    for (size_t i = 0; i < layout->fields.count; place += layout->fields.at[i++]->integer)
        quant =
            joined(quant, shifted_up(read_directly(d, layout->fields.at[i]), like(quant, place)));
    quant = loop_let("quant", quant);
    return layout->has_values ? look_up_value(layout, quant) : quant;
}

/* Of the group of the reader's element. `offset` is NULL if the type has none. */
typedef struct {
    LoopExpr scale, offset;
} Scaling;

static Scaling read_scaling(const Decoder *d, const BlockLayout *layout)
{
    const LoopExpr scale = loop_let("scale", lower_block_term(&d->reader, layout->scale));
    return (Scaling){scale, layout->offset
                                ? loop_let("offset", lower_block_term(&d->reader, layout->offset))
                                : NULL};
}

static LoopExpr scaled(Scaling scaling, LoopExpr integer)
{
    const LoopExpr value = times(scaling.scale, integer);
    return scaling.offset ? plus(value, scaling.offset) : value;
}

LoopExpr find_block(const TensorType *type, LoopExpr row, LoopExpr column)
{
    const LoopExpr number = over(column, like(column, type->block_elements));
    return loop_let("block", plus(row, times(loop_convert(number, SCALAR_OF(LOOP_I64)),
                                             like(column, type->block_bytes))));
}

LoopExpr decode_element(const TensorType *type, LoopExpr row, LoopExpr column)
{
    if (!type->layout)
        return loop_load(float_format_of(type), false, row, column, NULL);
    const LoopExpr element = loop_let(
        "i", loop_convert(modulo(column, like(column, type->block_elements)), SCALAR_OF(LOOP_I32)));
    Decoder d = {{read_directly, &d, element}, find_block(type, row, column), NULL};
    const LoopExpr integer = read_integer_of(&d, type->layout);
    return scaled(read_scaling(&d, type->layout), integer);
}

/* Whether the elements of each run of this length take the same bits of consecutive bytes. */
static bool has_runs(const TensorType *type, int length)
{
    const TermList *fields = &type->layout->fields;
    bool has = type->layout->group % length == 0;
    for (size_t k = 0; k < fields->count; k++)
        for (int i = 0; i < type->block_elements && has; i++) {
            const Term *byte = fields->at[k]->operands.at[0],
                       *shift = fields->at[k]->operands.at[1];
            const int first = i - i % length;
            has = block_index(byte, i) == block_index(byte, first) + i - first &&
                  block_index(shift, i) == block_index(shift, first);
        }
    return has;
}

/* A C compiler makes vectors of the loop over a run. */
void decode_block(const TensorType *type, LoopExpr block, LoopExpr floats)
{
    LoopFunction *f = block->function;
    int length = 32;
    while (!has_runs(type, length))
        length /= 2;
    const LoopExpr size = loop_integer(f, LOOP_I32, type->block_elements), run = like(size, length);
    const LoopExpr first = loop_for("first", like(size, 0), size, run, 0);
    Decoder d = {{read_directly, &d, first}, block, NULL};
    const Scaling scaling = read_scaling(&d, type->layout);
    d.further = loop_for("i", like(size, 0), run, like(size, 1), 0);
    loop_store(loop_load(SOLDER_F32, false, floats, plus(first, d.further), NULL),
               scaled(scaling, read_integer_of(&d, type->layout)), NULL);
    loop_end(f);
    loop_end(f);
}
