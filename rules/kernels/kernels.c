#include "rules/kernels/kernels.h"

#include "rules/kernels/list.h"

#define ALIAS_ROW(alias, name) {#alias, name##_split, name##_run, name##_temporary_bytes},
#define FAMILY_ROW(name) ALIAS_ROW(name, name)
#define PLAIN_ROW(name) {#name, name##_split, name##_run, NULL},

const solder_cpu_kernel solder_library_kernels[] = {
    EACH_FAMILY_KERNEL(FAMILY_ROW) EACH_ALIAS(ALIAS_ROW) EACH_PLAIN_KERNEL(PLAIN_ROW){0}};
