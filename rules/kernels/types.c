#include "rules/kernels/types.h"

#include "rules/fusion.h"

#include <solder/tables.h>
#include <stdatomic.h>
#include <strings.h>

/* ggml does not say how many types it has, and it must not be asked about one past them. The search
 * stays within them only because it ends at a type that ggml has. */
int type_in_ggml(const solder_dialect *dialect, solder_type type)
{
    enum { MOST_TYPES = 4096 }; /* of an op table */
    /* Each number plus one. Workers that race to fill an entry find the same number. */
    static atomic_int found[MOST_TYPES];
    if (dialect != &fusion_dialect)
        type = solder_dialect_find_type(&fusion_dialect, solder_dialect_type_name(dialect, type));
    if (type == SOLDER_TYPE_UNKNOWN)
        return -1;
    for (int number = 0; found[type] == 0; number++) {
        const char *name = ggml_type_name((enum ggml_type)number);
        if (name && strcasecmp(name, fusion_dialect.types[type].name) == 0)
            found[type] = number + 1;
    }
    return found[type] - 1;
}
