#include "gen/target/vulkan/table.h"

#include "gen/kernel/schedule/schedule.h"
#include "gen/kernel/single.h"

typedef struct {
    Diagnostics *diagnostics;
    Arena *arena;
    const char *prefix; /* of the shaders' names */
    size_t errors;      /* that there were before */
    ShaderTable *table;
    LIST(solder_vulkan_kernel) rows;
    LIST(solder_vulkan_product) products;
} Builder;

static const solder_vulkan_shader *add_shader(Builder *b, const char *name, Span rule,
                                              const LoopFunction *const *functions, size_t count)
{
    const Shader *shader = make_shader(b->arena, arena_format(b->arena, "%s.%s", b->prefix, name),
                                       rule, functions, count);
    APPEND(b->arena, &b->table->shaders, shader);
    return &shader->info;
}

/* One that takes no vectors has no variant for them. */
static const solder_vulkan_shader *add_stage(Builder *b, const char *name,
                                             const KernelInterface *stage)
{
    const Kernel *kernel = stage->ir->kernel;
    const LoopFunction *functions[SOLDER_GPU_VARIANTS] = {NULL};
    for (int i = stage->info.gathers; i < SOLDER_GPU_VARIANTS; i++) {
        functions[i] = schedule_general_stage(b->arena, stage, (solder_gpu_variant)i);
        if (!verify_schedule(b->diagnostics, kernel, functions[i]))
            return NULL;
    }
    return add_shader(b, name, kernel->rule->syntax->span, functions, SOLDER_GPU_VARIANTS);
}

static void add_row(Builder *b, const StagedKernel *kernel, solder_vulkan_kernel row)
{
    const size_t count = kernel->stages.count;
    const solder_vulkan_shader **stages = arena_alloc(b->arena, count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        stages[i] = add_stage(
            b, count > 1 ? arena_format(b->arena, "%s.%zu", kernel->name, i + 1) : kernel->name,
            kernel->stages.at[i]);
    row.info = &kernel->info;
    row.stages = stages;
    APPEND(b->arena, &b->rows, row);
    APPEND(b->arena, &b->table->kernels, kernel);
}

static void add_product(Builder *b, const StagedKernel *user, const TensorType *type)
{
    const LoopFunction *function = schedule_general_product(b->arena, type);
    if (!verify_schedule(b->diagnostics, user->kernel, function))
        return;
    const char *name = arena_format(b->arena, "product-%s", type->name.text);
    APPEND(b->arena, &b->products,
           (solder_vulkan_product){(solder_type)(type - user->table->types.at),
                                   add_shader(b, name, NOWHERE, &function, 1)});
}

static Builder start(Diagnostics *diagnostics, const char *prefix)
{
    return (Builder){diagnostics, diagnostics->arena, prefix, diagnostics->errors,
                     .table = NEW(diagnostics->arena, ShaderTable)};
}

static const ShaderTable *finish(Builder *b, bool has_ops)
{
    APPEND(b->arena, &b->rows, (solder_vulkan_kernel){0});
    APPEND(b->arena, &b->products, (solder_vulkan_product){0});
    b->table->table = (solder_vulkan_table){b->rows.at, b->products.at, has_ops};
    return b->diagnostics->errors == b->errors ? b->table : NULL;
}

const ShaderTable *shaders_of_kernels(Diagnostics *diagnostics, const KernelList *kernels,
                                      const char *prefix)
{
    Builder b = start(diagnostics, prefix);
    for (size_t i = 0; i < kernels->count; i++)
        add_row(&b, kernels->at[i], (solder_vulkan_kernel){.name = kernels->at[i]->name});
    for (size_t i = 0; kernels->count > 0 && i < kernels->at[0]->table->types.count; i++) {
        const TensorType *type = &kernels->at[0]->table->types.at[i];
        if (first_with_weights(kernels, type))
            add_product(&b, first_with_weights(kernels, type), type);
    }
    return finish(&b, false);
}

const ShaderTable *shaders_of_ops(Diagnostics *diagnostics, const OpTable *table,
                                  const char *prefix)
{
    Builder b = start(diagnostics, arena_format(diagnostics->arena, "%s-op", prefix));
    SingleOpList singles = compose_single_ops(b.arena, table, prefix);
    const SingleOpList with_blocks = compose_block_ops(b.arena, table, prefix);
    APPEND_ALL(b.arena, &singles, &with_blocks);
    for (const SingleOp *single = singles.at; single < singles.at + singles.count; single++)
        add_row(&b, single->kernel,
                (solder_vulkan_kernel){single->name, .slots = single->slots, single->indices,
                                       single->blocks, single->block_types});
    for (size_t i = 0; singles.count > 0 && i < table->types.count; i++)
        if (type_is_decodable(&table->types.at[i]))
            add_product(&b, singles.at[0].kernel, &table->types.at[i]);
    return finish(&b, true);
}
