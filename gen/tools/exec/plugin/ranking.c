#include "gen/tools/exec/plugin/ranking.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ASCENDING = 0 }; /* an order, as the op table numbers it */

const struct ggml_tensor *ranked_keys(const Model *model, solder_id tensor)
{
    const solder_id origin = model->facts[tensor].origin;
    const struct ggml_tensor *ids = &model->tensors[tensor], *sort = &model->tensors[origin];
    if (node_is(sort, "ARGMAX"))
        return ggml_nelements(ids) == ggml_nelements(sort) ? sort->src[0] : NULL;
    const bool shows_first_ranks = ggml_nrows(ids) == ggml_nrows(sort) &&
                                   model->facts[tensor].offset == model->facts[origin].offset;
    return node_is(sort, "ARGSORT TOP_K") && shows_first_ranks ? sort->src[0] : NULL;
}

int64_t first_invalid_rank(const Ranking *r, const double *indices)
{
    memset(r->taken, 0, (size_t)r->columns * sizeof *r->taken);
    for (int64_t rank = 0; rank < r->ranks; rank++) {
        const double index = indices[rank];
        if (!(index >= 0 && index < (double)r->columns) || r->taken[(int64_t)index])
            return rank;
        r->taken[(int64_t)index] = true;
    }
    return r->ranks;
}

/* The best or the worst that a key may be, so that greater is better. NaN if it is open. */
static double bound_of(const Ranking *r, double sign, int64_t column, double side)
{
    const double key = r->keys[column], deviation = r->deviations[column];
    const double slack = (isfinite(key) ? 1e-5 * fabs(key) : 0) + 8 * FLT_MIN;
    return isinf(deviation) ? NAN : sign * key + side * (slack + r->margin * deviation);
}

int64_t first_wrong_rank(const Ranking *r, const double *indices)
{
    const bool is_ordered = node_is(r->sort, "ARGSORT");
    const double sign = is_ordered && r->sort->op_params[0] == ASCENDING ? -1 : 1;
    double passed_over = -INFINITY; /* the best of the keys that rank after the current one */
    int64_t wrong = first_invalid_rank(r, indices);
    if (wrong < r->ranks)
        return wrong;
    for (int64_t column = 0; column < r->columns; column++)
        if (!r->taken[column])
            passed_over = fmax(passed_over, bound_of(r, sign, column, -1));
    for (int64_t rank = r->ranks - 1; rank >= 0; rank--) {
        wrong = bound_of(r, sign, (int64_t)indices[rank], 1) < passed_over ? rank : wrong;
        if (is_ordered)
            passed_over = fmax(passed_over, bound_of(r, sign, (int64_t)indices[rank], -1));
    }
    return wrong;
}
