#include "runtime/device/cuda/table.h"

#include "runtime/graph/plan.h"

#include <string.h>

static bool takes(const solder_cuda_kernel *row, const solder_call *call, const char **why)
{
    if (!row || !row->launch)
        return false;
    if (!row->accepts || row->accepts(call->command))
        return true;
    *why = "its `accepts` returns false";
    return false;
}

static int launch_row(const solder_provider *self, const solder_dispatch *dispatch)
{
    (void)self;
    const solder_cuda_kernel *row = dispatch->state;
    return (int)row->launch(dispatch->launch);
}

/* ---- Tables ---- */

static const solder_cuda_kernel *find_row(const solder_cuda_kernel *const *tables,
                                          const solder_call *call, const char **why)
{
    for (; tables && *tables; tables++)
        for (const solder_cuda_kernel *row = *tables; row->name; row++)
            if (strcmp(row->name, call->command->kernel_name) == 0 && takes(row, call, why))
                return row;
    return NULL;
}

static bool tables_accept(const solder_provider *self, const solder_call *call, const char **why)
{
    return find_row(self->context, call, why) != NULL;
}

static solder_status tables_prepare(const solder_provider *self, const solder_call *call,
                                    solder_prepared *prepared, solder_error *error)
{
    (void)error;
    const char *why;
    prepared->state = (void *)find_row(self->context, call, &why);
    return prepared->state ? SOLDER_OK : SOLDER_INVALID;
}

void solder_provide_cuda_tables(solder_provider *provider, const solder_cuda_kernel *const *tables)
{
    provider->context = (void *)tables;
    provider->accepts = tables_accept;
    provider->prepare = tables_prepare;
    provider->enqueue = launch_row;
    provider->release = NULL;
}

/* ---- One row ---- */

static bool row_accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    return takes(self->context, call, why);
}

static solder_status row_prepare(const solder_provider *self, const solder_call *call,
                                 solder_prepared *prepared, solder_error *error)
{
    (void)call, (void)error;
    prepared->state = self->context;
    return SOLDER_OK;
}

void solder_provide_cuda_row(solder_provider *provider, const solder_cuda_kernel *row)
{
    provider->context = (void *)row;
    provider->accepts = row_accepts;
    provider->prepare = row_prepare;
    provider->enqueue = launch_row;
    provider->release = NULL;
}
