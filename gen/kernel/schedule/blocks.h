/* Reads quantized types, as the op table describes their blocks. */
#ifndef GEN_KERNEL_SCHEDULE_BLOCKS_H
#define GEN_KERNEL_SCHEDULE_BLOCKS_H

#include "gen/kernel/loop/build.h"
#include "gen/table/blocks.h"

/* Gives the value of a term that is no constant, coordinate or operation. */
typedef struct {
    LoopExpr (*read)(void *context, const Term *term);
    void *context;
    LoopExpr element; /* its number in the block */
} BlockReader;

LoopExpr lower_block_term(const BlockReader *reader, const Term *term);

/* The value of such a term, from the result of a load of block_read_format() at its byte. */
solder_format block_read_format(const Term *term);
LoopExpr block_read_value(const Term *term, LoopExpr loaded, LoopExpr shift);

/* Four of a layout's values, as the bytes of a word. */
LoopExpr block_values_word(LoopFunction *f, const BlockLayout *layout, int number);

/* The address of the block that holds an element of a row. */
LoopExpr find_block(const TensorType *type, LoopExpr row, LoopExpr column);

/* Stores all elements of a block in a buffer. */
void decode_block(const TensorType *type, LoopExpr block, LoopExpr floats);

/* One element of a row of any type that is decodable. */
LoopExpr decode_element(const TensorType *type, LoopExpr row, LoopExpr column);

#endif
