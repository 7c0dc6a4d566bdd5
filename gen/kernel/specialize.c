#include "gen/kernel/specialize.h"

#include "gen/table/blocks.h"
#include "gen/text/digest.h"

#include <stdlib.h>
#include <string.h>

static const char NO_MEMORY[] = "there is no device memory for its temporaries";

typedef struct {
    Arena *arena;
    const StagedKernel *kernel;
    const solder_call *call;
    const GpuOptions *options;
    GpuLaunchList *launches;
    char *temporaries[1 + MAX_PRODUCTS];
    solder_product products[MAX_PRODUCTS];
    const char *obstacle;
} Specializer;

bool portable_path_is_asked_for(void)
{
    const char *value = getenv("SOLDER_PORTABLE");
    return value && *value && strcmp(value, "0") != 0;
}

const StagedKernel *find_kernel(const KernelList *kernels, const solder_command *command)
{
    for (size_t i = 0; i < kernels->count && solder_command_kernel(command) != SOLDER_KERNEL_NODE;
         i++)
        if (strcmp(kernels->at[i]->name, solder_command_kernel_name(command)) == 0)
            return kernels->at[i];
    return NULL;
}

static void note(Specializer *s, const char *obstacle)
{
    s->obstacle = s->obstacle ? s->obstacle : obstacle;
}

static void *allocate(Specializer *s, size_t bytes)
{
    void *memory = bytes > 0 ? s->options->allocate(s->options->context, bytes) : NULL;
    note(s, bytes > 0 && !memory ? NO_MEMORY : NULL);
    return memory;
}

/* ---- Binding ---- */

static bool is_constant(const solder_command *command, size_t parameter)
{
    size_t count;
    const size_t first = solder_command_find(command, parameter, &count);
    for (size_t i = 0; i < count; i++)
        if (!solder_command_reads_constant(command, first + i))
            return false;
    return true;
}

static const TensorType *type_of(const Specializer *s, const solder_product *product)
{
    const OpTable *table = s->kernel->table;
    return (size_t)product->type < table->types.count ? &table->types.at[product->type] : NULL;
}

static void bind_products(Specializer *s)
{
    for (int i = 0; i < s->kernel->info.product_count; i++) {
        solder_product *product = &s->products[i];
        note(s, solder_gpu_bind_product(&s->kernel->info, s->call->command, i, product));
        solder_locate_product(&s->kernel->info, s->call, i, s->temporaries, product);
        if (product->rows > 0 && !(type_of(s, product) && type_is_decodable(type_of(s, product))))
            note(s, "the op table does not say how to read the type of its weights");
    }
}

/* A stage that is fused with a product has the product's rows or columns as its own columns. */
static int64_t columns_wanted(const Specializer *s, const KernelInterface *stage)
{
    for (size_t i = 0; i < stage->ports.count && s->options->specialized; i++) {
        const Array *array = stage->ports.at[i]->array;
        const solder_array shape =
            array && array->is_temporary
                ? solder_temporary_shape(&s->kernel->info, s->call->command, array->slot)
                : (solder_array){0};
        if (shape.ne[0] > 0)
            return shape.ne[0];
    }
    return 0;
}

static StageCall bind_stage(Specializer *s, const KernelInterface *stage)
{
    const solder_gpu_request request = {
        s->options->specialized, columns_wanted(s, stage), s->temporaries,
        !s->options->specialized && stage_has_variant(stage, SOLDER_GPU_PLAIN_4)};
    StageCall call = {
        stage, .arguments = arena_alloc(s->arena, 1, solder_gpu_argument_bytes(&stage->info)),
        .is_early = arena_alloc(s->arena, stage->ir->ports.count, sizeof(bool))};
    solder_port *ports = arena_alloc(s->arena, (size_t)stage->info.instances, sizeof *ports);
    note(s,
         solder_gpu_lay_out(&stage->info, s->call, &request, ports, call.arguments, &call.layout));
    for (size_t i = 0; i < stage->ports.count; i++) {
        const Array *array = stage->ports.at[i]->array;
        call.is_early[stage->ports.at[i]->index] = array && array->binding &&
                                                   !array->binding->out && !array->is_temporary &&
                                                   is_constant(s->call->command, array->number);
    }
    return call;
}

/* Those from number `first` on that have any elements. */
static StageCallList bind_stages(Specializer *s, size_t first)
{
    StageCallList calls = {0};
    for (size_t i = first; i < s->kernel->stages.count; i++) {
        const StageCall call = bind_stage(s, s->kernel->stages.at[i]);
        if (call.layout.extent.count > 0)
            APPEND(s->arena, &calls, call);
    }
    return calls;
}

bool gpu_accepts(const KernelList *kernels, const solder_call *call, const char **why)
{
    Arena arena = {.exhausted = abort};
    Specializer s = {&arena, find_kernel(kernels, call->command), call,
                     .options = &(GpuOptions){0}};
    if (!s.kernel)
        return false;
    bind_products(&s);
    bind_stages(&s, 0);
    arena_release(&arena);
    *why = s.obstacle ? s.obstacle : *why;
    return !s.obstacle;
}

/* ---- Keys ---- */

static void digest_numbers(Digest *digest, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char bytes[sizeof *numbers];
        memcpy(bytes, &numbers[i], sizeof bytes);
        digest_add(digest, bytes, sizeof bytes);
    }
}

#define DIGEST(digest, ...)                          \
    digest_numbers(digest, (int64_t[]){__VA_ARGS__}, \
                   sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void digest_stage(Digest *digest, const StageCall *call)
{
    const solder_kernel_info *info = &call->stage->info;
    const solder_gpu_schedule schedule = call->layout.schedule;
    const solder_scalar *scalars = (const solder_scalar *)(call->layout.call + 1);
    digest_add_text(digest, call->stage->name);
    DIGEST(digest, schedule.lanes, schedule.held, schedule.linear, schedule.short_offsets,
           schedule.plain);
    for (int i = 0; i < info->scalar_count; i++)
        DIGEST(digest, scalar_varies(&info->scalars[i]) ? 0 : scalars[i].integer);
    digest_add(digest, call->layout.grid,
               sizeof(solder_gpu_grid) + (size_t)info->instances * sizeof(solder_gpu_layout));
    digest_add(digest, call->is_early, call->stage->ir->ports.count);
}

/* The rest of a tiling follows from these, on one device. */
static void digest_tiling(Digest *digest, const Tiling *t)
{
    for (const MatrixTiling *m = t->matrices; m < t->matrices + t->count; m++) {
        DIGEST(digest, m->slot, m->is_stored, t->is_early, t->copies, t->groups);
        digest_add(digest, m->product.stride, sizeof m->product - offsetof(solder_product, stride));
    }
}

/* ---- Launches ---- */

static size_t varying_bytes(const StageCall *call)
{
    return (size_t)((char *)call->layout.grid - call->arguments + 7) / 8 * 8;
}

/* Returns where `more` bytes follow the stages' arguments. */
static char *pack_arguments(Specializer *s, GpuLaunch *launch, size_t more, Digest *digest)
{
    const StageCall *first = launch->stages.at, *end = first + launch->stages.count;
    for (const StageCall *call = first; call < end; call++)
        more += varying_bytes(call);
    char *place = launch->arguments = arena_alloc(s->arena, 1, more);
    for (const StageCall *call = first; call < end; place += varying_bytes(call++)) {
        if (call->layout.schedule.held == 0)
            call->layout.call->scratch = allocate(s, call->layout.scratch_bytes);
        memcpy(place, call->arguments, varying_bytes(call));
        APPEND(s->arena, &launch->calls,
               (solder_gpu_call *)(void *)(place + ((char *)call->layout.call - call->arguments)));
        digest_stage(digest, call);
    }
    return place;
}

static uint64_t count_of(const uint32_t *sizes)
{
    return (uint64_t)sizes[0] * sizes[1] * sizes[2];
}

static void launch_stages(Specializer *s, StageCallList stages)
{
    const solder_gpu_launch *layout = &stages.at[0].layout;
    GpuLaunch launch = {.stages = stages, .is_specialized = s->options->specialized};
    Digest digest = EMPTY_DIGEST;
    memcpy(launch.groups, layout->groups, sizeof launch.groups);
    memcpy(launch.threads, layout->threads, sizeof launch.threads);
    if (stages.count > 1) {
        launch = (GpuLaunch){{0, 1, 1},
                             {(uint32_t)count_of(layout->threads), 1, 1},
                             .stages = stages,
                             .is_specialized = true};
        for (size_t i = 0; i < stages.count; i++)
            launch.groups[0] += (uint32_t)count_of(stages.at[i].layout.groups);
    }
    if (launch.is_specialized) {
        pack_arguments(s, &launch, 0, &digest);
    } else {
        layout->call->scratch = allocate(s, layout->scratch_bytes);
        launch.arguments = stages.at[0].arguments;
        APPEND(s->arena, &launch.calls, layout->call);
        digest_stage(&digest, &stages.at[0]);
    }
    launch.key = digest.hash;
    APPEND(s->arena, s->launches, launch);
}

/* They share a launch if their workgroups can all be of one size. */
static bool can_share_launch(const StageCallList *stages)
{
    enum { MOST_GROUPS = 1 << 24 };
    uint64_t threads = 0, groups = 0;
    for (size_t i = 0; i < stages->count; i++) {
        const solder_gpu_launch *layout = &stages->at[i].layout;
        if (layout->extent.row > 0 && threads > 0 && count_of(layout->threads) != threads)
            return false;
        threads = layout->extent.row > 0 ? count_of(layout->threads) : threads;
    }
    for (size_t i = 0; i < stages->count; i++) {
        solder_choose_threads(&stages->at[i].layout,
                              threads > 0 ? (int64_t)threads : SOLDER_GPU_SMALL_GROUP);
        groups += count_of(stages->at[i].layout.groups);
    }
    return groups <= MOST_GROUPS;
}

static void launch_all(Specializer *s, StageCallList stages)
{
    if (s->options->specialized && stages.count > 1 && can_share_launch(&stages)) {
        launch_stages(s, stages);
        return;
    }
    for (size_t i = 0; i < stages.count; i++)
        launch_stages(s, (StageCallList){&stages.at[i], 1});
}

static void launch_general_product(Specializer *s, const solder_product *product)
{
    solder_gpu_product *arguments = NEW(s->arena, solder_gpu_product);
    GpuLaunch launch = {.arguments = (char *)arguments,
                        .key = (uint64_t)product->type,
                        .weights = type_of(s, product)};
    arguments->product = *product;
    solder_gpu_spread_product(product, launch.groups, launch.threads);
    APPEND(s->arena, &launch.calls, &arguments->call);
    APPEND(s->arena, s->launches, launch);
}

static void launch_matvec(Specializer *s, const Tiling *t)
{
    GpuLaunch launch = {{(uint32_t)t->groups, (uint32_t)t->batches, 1},
                        {(uint32_t)t->threads, 1, 1},
                        (size_t)t->shared_bytes,
                        .tiling = t};
    Digest digest = EMPTY_DIGEST;
    APPEND(s->arena, &launch.stages, t->input);
    for (size_t i = 0; i < t->results.count; i++)
        APPEND(s->arena, &launch.stages, t->results.at[i]);
    char **addresses = (char **)(void *)pack_arguments(
        s, &launch, (size_t)(2 * t->count + 1) * sizeof(char *), &digest);
    for (int i = 0; i < t->count; i++) {
        addresses[i] = t->matrices[i].product.weights;
        addresses[t->count + i] = t->matrices[i].product.result;
    }
    addresses[t->count + t->count] = t->matrices[0].product.ids;
    digest_tiling(&digest, t);
    launch.key = digest.hash;
    APPEND(s->arena, s->launches, launch);
}

/* Returns NULL if the matrix-vector schedule does not suit. `later` gets the stages that it leaves.
 */
static const Tiling *try_matvec(Specializer *s, StageCallList *later)
{
    Tiling *t = NEW(s->arena, Tiling);
    t->is_early = true;
    for (int i = 0; i < s->kernel->info.product_count; i++) {
        const solder_product_info *info = &s->kernel->info.products[i];
        if (s->products[i].rows == 0)
            continue;
        t->matrices[t->count++] =
            (MatrixTiling){s->products[i], type_of(s, &s->products[i]), .slot = 1 + i};
        t->is_early &= is_constant(s->call->command, (size_t)info->weights) &&
                       (info->ids < 0 || is_constant(s->call->command, (size_t)info->ids));
    }
    t->input = bind_stage(s, s->kernel->stages.at[0]);
    *later = bind_stages(s, 1);
    const bool suits = s->options->specialized && t->count > 0 && !s->obstacle &&
                       tile_matvec(s->arena, &s->options->device, t, later);
    return suits ? t : NULL;
}

/* Each token decodes its experts for itself, which takes longer than reading them if their numbers
 * must be looked up. */
static bool looks_up_for_each_token(Specializer *s, const solder_product *product)
{
    const BlockLayout *layout = product->rows > 0 ? type_of(s, product)->layout : NULL;
    return layout && layout->has_values && product->matrices > 0 && product->size[1] > 1;
}

/* Past a batch of tokens the weights are read again. That takes less than the launches that it
 * saves only while they are few. */
static bool reads_too_much(const solder_product *product, int64_t weights)
{
    enum { MOST_REREAD_WEIGHTS = 12 << 20 };
    if (product->rows == 0 || weights <= MOST_REREAD_WEIGHTS)
        return false;
    return product->matrices > 0
               ? product->size[1] > LARGEST_BATCH
               : has_one_matrix(product) && solder_product_result_rows(product) > LARGEST_BATCH;
}

/* Returns NULL if nothing. */
static const char *what_is_slow(Specializer *s)
{
    enum { MOST_SLOW_WEIGHTS = 1 << 20 };
    StageCallList later;
    int64_t weights = 0;
    bool looks_up = false;
    bind_products(s);
    for (int i = 0; i < s->kernel->info.product_count; i++) {
        weights += (int64_t)s->products[i].rows * s->products[i].columns;
        looks_up |= looks_up_for_each_token(s, &s->products[i]);
    }
    if (weights <= MOST_SLOW_WEIGHTS)
        return NULL;
    if (looks_up)
        return "for several tokens, the host's product is faster on experts of this type";
    for (int i = 0; i < s->kernel->info.product_count; i++)
        if (reads_too_much(&s->products[i], weights))
            return "for over 4 tokens, the host's product is faster on so many weights";
    return try_matvec(s, &later)
               ? NULL
               : "the tuned product does not suit its shapes, and any other is slow";
}

/* The answer must not depend on the current device, so it is that of a modest one. */
bool gpu_accepts_if_fast(const KernelList *kernels, const solder_call *call, const char **why)
{
    static const GpuOptions modest = {true, .device = {48, 99 << 10, false}};
    Arena arena = {.exhausted = abort};
    Specializer s = {&arena, find_kernel(kernels, call->command), call, .options = &modest};
    if (!s.kernel || !gpu_accepts(kernels, call, why))
        return false;
    const char *slowness = what_is_slow(&s);
    arena_release(&arena);
    *why = slowness ? slowness : *why;
    return !slowness;
}

static void launch_one_by_one(Specializer *s)
{
    StageCall *input = NEW(s->arena, StageCall);
    *input = bind_stage(s, s->kernel->stages.at[0]);
    if (input->layout.extent.count > 0)
        launch_stages(s, (StageCallList){input, 1});
    for (int i = 0; i < s->kernel->info.product_count; i++)
        if (s->products[i].rows > 0)
            launch_general_product(s, &s->products[i]);
}

static void launch_products(Specializer *s)
{
    StageCallList later;
    const Tiling *tiling = try_matvec(s, &later);
    if (!tiling || later.count > 0) {
        for (int slot = tiling ? 1 : 0; slot < solder_temporary_count(&s->kernel->info); slot++)
            s->temporaries[slot] =
                allocate(s, solder_temporary_bytes(&s->kernel->info, s->call->command, slot));
        bind_products(s);
        tiling = try_matvec(s, &later);
    }
    if (tiling)
        launch_matvec(s, tiling);
    else
        launch_one_by_one(s);
    launch_all(s, later);
}

const char *gpu_launches(Arena *arena, const StagedKernel *kernel, const solder_call *call,
                         const GpuOptions *options, GpuLaunchList *launches)
{
    Specializer s = {arena, kernel, call, options, .launches = launches};
    *launches = (GpuLaunchList){0};
    bind_products(&s);
    const StageCallList stages = bind_stages(&s, 0);
    if (s.obstacle)
        return s.obstacle;
    if (kernel->info.product_count > 0)
        launch_products(&s);
    else
        launch_all(&s, stages);
    return s.obstacle;
}

LoopFunction *gpu_launch_function(Arena *arena, const GpuLaunch *launch)
{
    if (launch->tiling)
        return schedule_matvec(arena, launch->tiling);
    if (launch->weights)
        return schedule_general_product(arena, launch->weights);
    if (launch->is_specialized)
        return schedule_specialized_stages(arena, &launch->stages);
    const StageCall *call = &launch->stages.at[0];
    return schedule_general_stage(arena, call->stage,
                                  solder_general_variant(call->layout.schedule));
}
