/* The provider for the tables that `solder gen` writes. It answers `accepts` by a dry run. */
#include "runtime/base/error.h"
#include "runtime/device/vulkan/program.h"

#include <solder/generated/gpu_launch.h>
#include <stdlib.h>

typedef struct {
    const solder_vulkan_library *library;
    solder_vulkan_launch *launch;
    char *temporaries[1 + SOLDER_MOST_PRODUCTS];
} Launcher;

/* ---- Stages and products ---- */

static solder_status take_temporary(const Launcher *l, size_t bytes, char **memory)
{
    *memory = bytes > 0 ? solder_vulkan_temporary(l->launch, bytes) : NULL;
    if (bytes == 0 || *memory)
        return SOLDER_OK;
    return l->launch->obstacle ? SOLDER_TOO_LARGE : SOLDER_NO_MEMORY;
}

static solder_status start_stage(const Launcher *l, const solder_call *call,
                                 const solder_vulkan_kernel *kernel, int number)
{
    const solder_kernel_info *info = kernel->info->stages[number];
    solder_port *ports =
        malloc((size_t)info->instances * sizeof *ports + solder_gpu_argument_bytes(info));
    if (!ports)
        return solder_fail_memory(l->launch->error);
    solder_vulkan_work work = {kernel->stages[number], l->library->loader,
                               .arguments = ports + info->instances};
    const solder_gpu_request request = {.temporaries = l->temporaries};
    solder_gpu_launch layout;
    char *scratch = NULL;
    solder_status status =
        solder_vulkan_decline(l->launch, solder_gpu_lay_out(info, call, &request, ports,
                                                            ports + info->instances, &layout));
    if (status == SOLDER_OK)
        status = take_temporary(l, layout.scratch_bytes, &scratch);
    if (status == SOLDER_OK && layout.groups[0] > 0) {
        layout.call->scratch = (float *)(void *)scratch;
        layout.call->fault = solder_vulkan_fault(l->launch);
        memcpy(work.groups, layout.groups, sizeof work.groups);
        memcpy(work.threads, layout.threads, sizeof work.threads);
        work.variant = solder_general_variant(layout.schedule);
        status = solder_vulkan_start(l->launch, &work);
    }
    free(ports);
    return status;
}

static solder_status start_product(const Launcher *l, const solder_product *product)
{
    const solder_vulkan_product *row = l->library->table->products;
    while (row->shader && row->type != product->type)
        row++;
    if (product->rows == 0)
        return SOLDER_OK;
    if (!row->shader)
        return solder_vulkan_decline(l->launch, "it has no shader for the type of its weights");
    const solder_gpu_product arguments = {{.fault = solder_vulkan_fault(l->launch)}, *product};
    solder_vulkan_work work = {row->shader, l->library->loader, .arguments = &arguments};
    solder_gpu_spread_product(product, work.groups, work.threads);
    return solder_vulkan_start(l->launch, &work);
}

static solder_status start_products(const Launcher *l, const solder_staged_info *info)
{
    const solder_call *call = l->launch->call;
    solder_status status = SOLDER_OK;
    for (int i = 0; i < info->product_count && status == SOLDER_OK; i++) {
        solder_product product;
        status = solder_vulkan_decline(l->launch,
                                       solder_gpu_bind_product(info, call->command, i, &product));
        solder_locate_product(info, call, i, l->temporaries, &product);
        if (status == SOLDER_OK)
            status = start_product(l, &product);
    }
    return status;
}

static solder_status start_kernel(Launcher *l, const solder_vulkan_kernel *kernel)
{
    const solder_staged_info *info = kernel->info;
    const solder_call *call = l->launch->call;
    solder_status status = SOLDER_OK;
    for (int slot = 0; slot < solder_temporary_count(info) && status == SOLDER_OK; slot++)
        status = take_temporary(l, solder_temporary_bytes(info, call->command, slot),
                                &l->temporaries[slot]);
    for (int i = 0; i < info->stage_count && status == SOLDER_OK; i++) {
        status = start_stage(l, call, kernel, i);
        if (status == SOLDER_OK && i == 0)
            status = start_products(l, info);
    }
    return status;
}

/* ---- Finding a row ---- */

static bool has_packed_rows(const solder_call *call, const solder_window *window)
{
    return window->nb[0] == call->command->plan->graph->dialect->types[window->type].block_bytes;
}

static bool has_blocks(const solder_vulkan_kernel *row, const solder_call *call, size_t binding)
{
    const solder_window *window = &call->windows[binding];
    if (window->type >= 64 || !(row->block_types >> window->type & 1))
        return false;
    const int64_t bytes = call->command->plan->graph->dialect->types[window->type].block_bytes;
    return has_packed_rows(call, window) && window->nb[1] % bytes == 0 &&
           window->nb[2] % bytes == 0 && window->nb[3] % bytes == 0;
}

static bool op_fits(const solder_vulkan_kernel *row, const solder_call *call)
{
    const solder_command *command = call->command;
    for (size_t i = 0; i < command->bindings.count; i++)
        if (row->blocks >> solder_command_binding(command, i)->parameter->index & 1 &&
            !has_blocks(row, call, i))
            return false;
    if (command->kernel == SOLDER_KERNEL_ENCODE)
        return solder_format_of(row->info->stages[0]->formats, call->windows[0].type) <=
               SOLDER_BF16;
    return solder_gpu_node_fits(command, row->slots, row->indices, row->blocks);
}

static const solder_vulkan_kernel *find_row(const solder_vulkan_table *table,
                                            const solder_call *call)
{
    if (table->has_ops != (call->command->kernel < SOLDER_KERNEL_FIRST))
        return NULL;
    for (const solder_vulkan_kernel *row = table->kernels; row->name; row++)
        if (strcmp(row->name, call->command->kernel_name) == 0 &&
            (!table->has_ops || op_fits(row, call)))
            return row;
    return NULL;
}

/* ---- An unfused mul_mat: the general product, after a copy that makes its input dense ---- */

enum { WEIGHTS, INPUT, RESULT, PRODUCT_BINDINGS };

static const solder_vulkan_kernel *find_copy(const solder_vulkan_table *table)
{
    const solder_vulkan_kernel *row = table->kernels;
    while (row->name && strcmp(row->name, "cont") != 0)
        row++;
    return row->name ? row : NULL;
}

static bool is_dense(const solder_window *window, solder_type f32)
{
    int64_t stride = sizeof(float);
    for (int axis = 0; axis < 4; stride *= window->ne[axis++])
        if (window->ne[axis] > 1 && window->nb[axis] != stride)
            return false;
    return window->type == f32;
}

static bool is_plain_product(const solder_vulkan_table *table, const solder_call *call)
{
    const solder_command *command = call->command;
    const solder_window *w = call->windows;
    return table->has_ops && find_copy(table) && strcmp(command->kernel_name, "mul_mat") == 0 &&
           command->bindings.count == PRODUCT_BINDINGS &&
           solder_gpu_node_fits(command, UINT32_MAX, 0, 1 << WEIGHTS) &&
           has_packed_rows(call, &w[WEIGHTS]) && w[WEIGHTS].ne[0] == w[INPUT].ne[0] &&
           w[WEIGHTS].ne[1] == w[RESULT].ne[0] &&
           solder_pairs_matrices(w[WEIGHTS].ne, w[INPUT].ne, w[RESULT].ne) &&
           is_dense(&w[RESULT], find_copy(table)->info->stages[0]->formats[SOLDER_F32]);
}

/* The copy reads its first operand and writes its result, so it gets other windows for those. */
static solder_status make_dense(const Launcher *l, char **input)
{
    const solder_vulkan_kernel *copy = find_copy(l->library->table);
    const solder_type f32 = copy->info->stages[0]->formats[SOLDER_F32];
    solder_call call = *l->launch->call;
    const solder_window x = call.windows[INPUT];
    *input = x.data;
    if (is_dense(&x, f32))
        return SOLDER_OK;
    int64_t strides[5] = {sizeof(float)};
    for (int axis = 0; axis < 4; axis++)
        strides[axis + 1] = strides[axis] * x.ne[axis];
    const solder_status status = take_temporary(l, (size_t)strides[4], input);
    call.windows = (solder_window[]){x, x, {*input, x.ne, strides, 4, f32}};
    return status == SOLDER_OK ? start_stage(l, &call, copy, 0) : status;
}

static solder_status start_plain_product(const Launcher *l)
{
    const solder_window *w = &l->launch->call->windows[WEIGHTS],
                        *y = &l->launch->call->windows[RESULT];
    if (y->ne[1] * y->ne[2] * y->ne[3] > SOLDER_GPU_MOST_ACROSS || y->ne[0] > INT32_MAX ||
        w->ne[0] > INT32_MAX)
        return solder_vulkan_decline(l->launch, "its product has more than 65535 rows of results");
    solder_product product = {
        .weights = w->data,
        .result = y->data,
        .stride = {w->nb[1], w->nb[2], w->nb[3]},
        .type = w->type,
        .columns = (int32_t)w->ne[0],
        .rows = y->ne[1] * y->ne[2] * y->ne[3] > 0 ? (int32_t)w->ne[1] : 0,
        .size = {(int32_t)y->ne[1], (int32_t)y->ne[2], (int32_t)y->ne[3]},
        .input_rows = (int32_t)y->ne[1],
        .repeats = {(int32_t)(y->ne[2] / w->ne[2]), (int32_t)(y->ne[3] / w->ne[3])}};
    const solder_status status = make_dense(l, &product.input);
    return status == SOLDER_OK ? start_product(l, &product) : status;
}

/* ---- The provider ---- */

static solder_status start(const solder_vulkan_library *library, solder_vulkan_launch *launch)
{
    Launcher launcher = {library, .launch = launch};
    const solder_vulkan_kernel *row = find_row(library->table, launch->call);
    if (row)
        return start_kernel(&launcher, row);
    return is_plain_product(library->table, launch->call) ? start_plain_product(&launcher)
                                                          : SOLDER_INVALID;
}

static bool accepts(const solder_provider *self, const solder_call *call, const char **why)
{
    const solder_vulkan_library *library = self->context;
    solder_vulkan_launch launch = {sizeof launch, call, .limits = library->limits};
    const bool fits = start(library, &launch) == SOLDER_OK;
    *why = launch.obstacle ? launch.obstacle : *why;
    return fits;
}

static int enqueue(const solder_provider *self, const solder_dispatch *dispatch)
{
    return (int)start(self->context, (solder_vulkan_launch *)dispatch->launch);
}

void solder_provide_vulkan_library(solder_provider *provider, const solder_vulkan_library *library)
{
    provider->context = (void *)library;
    provider->accepts = accepts;
    provider->prepare = NULL;
    provider->enqueue = enqueue;
    provider->release = NULL;
}
