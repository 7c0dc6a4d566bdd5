/* Gives generated products the dot products of the ggml that is running. */
#include "rules/fusion.h"
#include "rules/kernels/types.h"

#include <solder/dot.h>

/* Rules that are compiled at run time find it in the plug-in. */
__attribute__((visibility("default"))) solder_find_dot solder_ggml_find_dot;

bool solder_ggml_find_dot(const solder_dialect *dialect, solder_type weights, int64_t columns,
                          solder_dot *dot)
{
    const solder_type type =
        solder_dialect_find_type(&fusion_dialect, solder_dialect_type_name(dialect, weights));
    const struct ggml_type_traits_cpu *traits =
        type == SOLDER_TYPE_UNKNOWN ? NULL : ggml_get_type_traits_cpu(type_in_ggml(type));
    if (!traits || !traits->vec_dot)
        return false;
    *dot = (solder_dot){ggml_get_type_traits_cpu(traits->vec_dot_type)->from_float,
                        ggml_row_size(traits->vec_dot_type, columns), traits->vec_dot};
    return dot->convert != NULL;
}
