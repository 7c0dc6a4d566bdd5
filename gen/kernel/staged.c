#include "gen/kernel/staged.h"

#include "gen/kernel/reuses.h"

#include <string.h>

solder_format float_format_of(const TensorType *type)
{
    for (int format = SOLDER_F32; format <= SOLDER_BF16; format++)
        if (strcmp(type->name.text, format_type_name((solder_format)format)) == 0)
            return (solder_format)format;
    return SOLDER_ABSENT;
}

bool type_is_decodable(const TensorType *type)
{
    return type->layout || float_format_of(type) != SOLDER_ABSENT;
}

bool kernel_takes_weights(const StagedKernel *kernel, const TensorType *type)
{
    for (size_t i = 0; i < kernel->composed->products.count; i++) {
        const Binding *weights = kernel->composed->products.at[i].weights;
        if (weights->types.count == 0)
            return true;
        for (size_t k = 0; k < weights->types.count; k++)
            if (weights->types.at[k] == type)
                return true;
    }
    return false;
}

const StagedKernel *first_with_weights(const KernelList *kernels, const TensorType *type)
{
    for (size_t i = 0; i < kernels->count && type_is_decodable(type); i++)
        if (kernel_takes_weights(kernels->at[i], type))
            return kernels->at[i];
    return NULL;
}

static void describe_products(Arena *arena, StagedKernel *kernel)
{
    const ComposedKernel *composed = kernel->composed;
    const Binding *bindings = kernel->kernel->command->bindings.at;
    solder_product_info *products = arena_alloc(arena, composed->products.count, sizeof *products);
    for (size_t i = 0; i < composed->products.count; i++) {
        const KernelProduct *product = &composed->products.at[i];
        products[i] = (solder_product_info){(int)(product->weights - bindings),
                                            product->ids ? (int)(product->ids - bindings) : -1,
                                            product->skips};
    }
    for (size_t slot = 0; slot < composed->shapes.count; slot++)
        kernel->info.shapes[slot] = (int)composed->shapes.at[slot];
    kernel->info.products = products;
    kernel->info.product_count = (int)composed->products.count;
}

const StagedKernel *finish_kernel(Arena *arena, const ComposedKernel *composed, const char *prefix)
{
    const size_t count = composed->stages.count;
    const KernelIr *first = composed->stages.at[0];
    const solder_kernel_info **infos = arena_alloc(arena, count, sizeof(solder_kernel_info *));
    StagedKernel *kernel = NEW(arena, StagedKernel);
    *kernel = (StagedKernel){first->kernel->name, first->kernel, first->table, composed,
                             .info = {infos, .stage_count = (int)count}};
    Names names = {.arena = arena};
    names_claim(&names, "slab");
    names_claim(&names, "matrices");
    names_claim(&names, "matrix_ids");
    for (size_t i = 0; i < count; i++) {
        const PlacedKernel *placed = place_kernel(arena, composed->stages.at[i]);
        infer_reuses(arena, composed, placed);
        KernelInterface *stage = kernel_interface(&names, placed, prefix);
        if (count > 1)
            stage->name = arena_format(arena, "%zu_%s", i + 1, kernel->name);
        APPEND(arena, &kernel->stages, stage);
        infos[i] = &stage->info;
    }
    describe_products(arena, kernel);
    return kernel;
}
