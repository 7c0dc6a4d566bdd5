/* How a block of a quantized type gives its elements. rules/TABLE.md describes the settings. */
#ifndef GEN_TABLE_BLOCKS_H
#define GEN_TABLE_BLOCKS_H

#include "gen/table/table.h"

enum { BLOCK_VALUES = 16, BLOCK_RUN = 16 };

/* Element i of a block is scale * its integer + offset. The terms read a TERM_COORDINATE, which is
 * i, and the block's bytes. */
struct BlockLayout {
    int group;       /* so many elements share a scale and an offset */
    TermList fields; /* each a TERM_BITS. Joined, from the lowest bits on, they are the integer */
    bool has_values; /* or else they say which of these is */
    int8_t values[BLOCK_VALUES];
    const Term *scale;
    const Term *offset; /* or NULL */

    /* By field: the bits from one element to the next in each run of BLOCK_RUN: 8, 1, or else 0. */
    const int *advances;
};

/* The settings of a `type` that this reads. */
#define BLOCK_SETTINGS "group", "quant", "values", "scale", "offset"

/* NULL if the item does not say, or after reporting a fault. */
const BlockLayout *check_block_layout(Diagnostics *diagnostics, const TensorType *type,
                                      const Item *item);

/* The value of a field's byte or shift for element i. */
int64_t block_index(const Term *term, int64_t i);

#endif
