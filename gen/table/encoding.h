/* How floats become a block of a quantized type. rules/TABLE.md describes the settings. */
#ifndef GEN_TABLE_ENCODING_H
#define GEN_TABLE_ENCODING_H

#include "gen/table/blocks.h"

enum { ENCODED_BLOCK = 32 }; /* the elements of every such block */

/* The `index` of a TERM_BLOCK_FACT. Each needs only those before it. */
typedef enum {
    FACT_PEAK,    /* the greatest magnitude */
    FACT_EXTREME, /* the first element that has it */
    FACT_LEAST,
    FACT_GREATEST,
    FACT_STEP,
    FACT_INVERSE, /* of the step, or 0 */
    FACT_TOTAL,   /* of the integers */
    BLOCK_FACTS
} BlockFact;

struct BlockEncoding {
    const Term *step;
    const Term *integer; /* of the TERM_ELEMENT, as a real; the layout's fields take its bits */
    TermList halves;     /* the f16 values with which the block starts */
};

/* The settings of a `type` that this reads. */
#define ENCODING_SETTINGS "step", "encode", "halves"

/* The type has its layout already. NULL if the item does not say, or after reporting a fault. */
const BlockEncoding *check_block_encoding(Diagnostics *diagnostics, const TensorType *type,
                                          const Item *item);

/* The bits of an element's number that do not change the pair of bytes in which a field lies. */
unsigned bits_within_pair(const Term *field);

#endif
