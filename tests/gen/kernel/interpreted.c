#include "tests/gen/kernel/interpreted.h"

#include "tests/support/rules.h"
#include "tests/support/test.h"

static const KernelList *lab_kernels(void)
{
    static const Generated *lab;
    if (!lab)
        lab = generate_text(new_diagnostics(), file_text("tests/gen/kernel/lab.solder"),
                            (GenerateOptions){0});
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

static Mutation pending;

static void tamper(LoopFunction *function)
{
    pending = pending && mutate(&function->body, pending) ? NULL : pending;
}

const char *interpret_lab_kernel(const solder_call *call, bool specialized, Mutation mutation)
{
    Arena arena = {.exhausted = test_arena()->exhausted};
    const GpuOptions options = {specialized, .device = {2, 227 << 10, true}};
    pending = mutation;
    const char *fault =
        interpret_call(&arena, find_kernel(lab_kernels(), call->command), call, options, tamper);
    ck_assert_msg(!pending, "nothing was mutated");
    fault = fault && fault != BAD_INDEX ? TEXT("%s", fault) : fault;
    arena_release(&arena);
    return fault;
}
