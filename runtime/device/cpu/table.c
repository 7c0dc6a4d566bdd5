#include "runtime/device/cpu/table.h"

#include "runtime/base/error.h"
#include "runtime/graph/plan.h"

#include <string.h>

static const solder_cpu_kernel *find_row(const solder_cpu_kernel *row, const solder_call *call)
{
    for (; row && row->name; row++)
        if (strcmp(row->name, call->command->kernel_name) == 0)
            return row;
    return NULL;
}

static size_t count_blocks(const solder_cpu_kernel *row, const solder_call *call)
{
    const size_t blocks = row->split ? row->split(call, call->workers) : 1;
    return blocks < SOLDER_MAX_BLOCKS ? blocks : SOLDER_MAX_BLOCKS;
}

static solder_status prepare_row(const solder_cpu_kernel *row, const solder_call *call,
                                 size_t blocks, solder_prepared *prepared)
{
    prepared->state = (void *)row;
    prepared->blocks = blocks;
    prepared->temporary_bytes = row->temporary_bytes ? row->temporary_bytes(call, blocks) : 0;
    return SOLDER_OK;
}

static int run_row(const solder_provider *self, const solder_dispatch *dispatch)
{
    (void)self;
    const solder_cpu_kernel *row = dispatch->state;
    return row->run(dispatch->call, dispatch->block, dispatch->blocks);
}

/* ---- A table that the planner asks ---- */

static bool table_accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const solder_cpu_kernel *row = find_row(self->context, call);
    if (!row || !row->run)
        return false;
    if (count_blocks(row, call) > 0)
        return true;
    *why = "its `split` returns 0";
    return false;
}

static solder_status table_prepare(const solder_provider *self, const solder_call *call,
                                   solder_prepared *prepared, solder_error *error)
{
    const solder_cpu_kernel *row = find_row(self->context, call);
    const size_t blocks = count_blocks(row, call);
    return blocks > 0 ? prepare_row(row, call, blocks, prepared)
                      : solder_fail(error, SOLDER_INVALID, "its `split` returns 0");
}

void solder_provide_cpu_table(solder_provider *provider, const solder_cpu_kernel *rows)
{
    provider->context = (void *)rows;
    provider->accepts = table_accepts;
    provider->prepare = table_prepare;
    provider->enqueue = run_row;
    provider->release = NULL;
}

/* ---- The table of a solder_host ---- */

typedef struct {
    solder_provider provider;
    solder_cpu_kernel fallback;
    solder_cpu_kernel rows[];
} HostTable;

static const solder_cpu_kernel *find_host_row(const HostTable *table, const solder_call *call)
{
    const solder_cpu_kernel *row = find_row(table->rows, call);
    if (!row && call->command->kernel == SOLDER_KERNEL_NODE)
        row = &table->fallback;
    return row && row->run ? row : NULL;
}

static bool host_accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    (void)why;
    return find_host_row(self->context, call) != NULL;
}

static solder_status host_prepare(const solder_provider *self, const solder_call *call,
                                  solder_prepared *prepared, solder_error *error)
{
    (void)error;
    const solder_cpu_kernel *row = find_host_row(self->context, call);
    const size_t blocks = count_blocks(row, call);
    return prepare_row(row, call, blocks > 0 ? blocks : 1, prepared);
}

const solder_provider *solder_provide_host_table(const solder_host *host, Pool *pool)
{
    const size_t bytes = host->kernel_count * sizeof *host->kernels;
    HostTable *table = solder_pool_zeroed(pool, 1, sizeof *table + bytes + sizeof *host->kernels);
    if (!table)
        return NULL;
    if (bytes > 0)
        memcpy(table->rows, host->kernels, bytes);
    if (host->fallback)
        table->fallback = *host->fallback;
    table->provider = (solder_provider){.size = sizeof table->provider,
                                        .context = table,
                                        .accepts = host_accepts,
                                        .prepare = host_prepare,
                                        .enqueue = run_row};
    return &table->provider;
}
