/* Tables of solder_cpu_kernel as providers. */
#ifndef SOLDER_DEVICE_CPU_TABLE_H
#define SOLDER_DEVICE_CPU_TABLE_H

#include "runtime/base/pool.h"

#include <solder/sched.h>

/* A provider of a copy of the host's `kernels` and `fallback`, or NULL if memory runs out. The plan
 * is already made, so a row cannot decline: where its `split` gives 0, it runs as one block. */
const solder_provider *solder_provide_host_table(const solder_host *host, Pool *pool);

#endif
