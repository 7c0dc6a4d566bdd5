#include "tests/gen/kernel/interpreted.h"

#include "tests/support/rules.h"
#include "tests/support/test.h"

static const KernelList *lab_kernels(void)
{
    static const Generated *lab;
    if (!lab)
        lab = generate_text(new_diagnostics(), file_text("tests/gen/kernel/lab.solder"), (GenerateOptions){0});
    return &lab->kernel_irs;
}

static bool mutate(const LoopBlock *block, Mutation mutation)
{
    for (size_t i = 0; i < block->count; i++) {
        LoopStatement *s = block->at[i];
        if (mutation(s) || mutate(&s->body, mutation) || mutate(&s->otherwise, mutation))
            return true;
    }
    return false;
}

const char *interpret_lab_kernel(const solder_call *call, bool specialized, Mutation mutation)
{
    GpuCall prepared;
    const KernelInterface *kernel = find_kernel(lab_kernels(), call->command);
    Arena arena = {.exhausted = test_arena()->exhausted};
    const char *fault = gpu_call_prepare(&arena, kernel, call, specialized, &prepared);
    ck_assert_msg(!fault, "%s", fault);
    ck_assert_msg(!mutation || mutate(&prepared.function->body, mutation), "nothing was mutated");
    fault = interpret_call(&arena, &prepared, call);
    fault = fault && fault != BAD_INDEX ? TEXT("%s", fault) : fault;
    arena_release(&arena);
    return fault;
}
