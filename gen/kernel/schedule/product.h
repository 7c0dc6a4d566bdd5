/* Which weights and which input give one row of a product's result. */
#ifndef GEN_KERNEL_SCHEDULE_PRODUCT_H
#define GEN_KERNEL_SCHEDULE_PRODUCT_H

#include "gen/kernel/schedule/gpu_memory.h"

/* The members of a solder_product that say so, as constants or as arguments. */
typedef struct {
    LoopExpr ids, size[3], input_rows, repeats[2], matrices, id_stride[2], skips;
} ProductShape;

ProductShape constant_product_shape(LoopFunction *f, const solder_product *product, LoopExpr ids);

/* The result's row `number`, and the input's row that it comes from. */
typedef struct {
    LoopExpr at[3], input;
    LoopExpr is_first; /* no earlier row of the result comes from that one */
} ResultRow;

ResultRow find_result_row(const ProductShape *shape, LoopExpr number);

/* The matrix's coordinates along its two axes. If no index picks one they are 0, and not `found`.
 */
typedef struct {
    LoopExpr at[2], found;
} MatrixChoice;

/* It reads the index, if there is one, and reports one that is out of range through `call`. */
MatrixChoice choose_matrix(const ProductShape *shape, const ResultRow *row,
                           const LoopArgument *call);

#endif
