/* Gives generated products the dot products of the ggml that is running. */
#include "rules/kernels/types.h"

#include <solder/dot.h>

/* Rules that are compiled at run time find it in the plug-in. */
__attribute__((visibility("default"))) solder_find_dot solder_ggml_find_dot;

bool solder_ggml_find_dot(const solder_dialect *dialect, solder_type weights, int64_t columns,
                          solder_dot *dot)
{
    const int type = type_in_ggml(dialect, weights);
    const struct ggml_type_traits_cpu *traits =
        type < 0 ? NULL : ggml_get_type_traits_cpu((enum ggml_type)type);
    if (!traits || !traits->vec_dot)
        return false;
    *dot = (solder_dot){ggml_get_type_traits_cpu(traits->vec_dot_type)->from_float,
                        ggml_row_size(traits->vec_dot_type, columns), traits->vec_dot};
    return dot->convert != NULL;
}
