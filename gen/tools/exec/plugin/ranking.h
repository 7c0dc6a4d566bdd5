/* What any right sort gives, however it orders equal keys and wherever it puts NaN. */
#ifndef GEN_TOOLS_EXEC_PLUGIN_RANKING_H
#define GEN_TOOLS_EXEC_PLUGIN_RANKING_H

#include "gen/tools/exec/plugin/model.h"

/* The keys of the sort whose first ranks, in every row, the tensor shows; or NULL. */
const struct ggml_tensor *ranked_keys(const Model *model, solder_id tensor);

/* One row. A key may be off by `margin` times its deviation. */
typedef struct {
    const struct ggml_tensor *sort;
    const double *keys, *deviations;
    double margin;
    int64_t columns, ranks;
    bool *taken; /* room for `columns` */
} Ranking;

/* Both return `ranks` if there is none. The first finds an index that is out of range or that came
 * before. The second also finds one that passes over a better key. */
int64_t first_invalid_rank(const Ranking *ranking, const double *indices);
int64_t first_wrong_rank(const Ranking *ranking, const double *indices);

#endif
