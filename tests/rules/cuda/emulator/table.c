/* For `--kernels`: a reader of q8_1, and then the rows of the emulator that $EMULATOR names. */
#include <dlfcn.h>
#include <ggml-cpu.h>
#include <solder/kernel.h>
#include <stdio.h>
#include <stdlib.h>

static int read_encoded(const solder_call *call, size_t block, size_t blocks)
{
    (void)block, (void)blocks;
    const solder_window *w = &call->windows[0], *x = &call->windows[1], *y = &call->windows[2];
    for (int64_t i = 0; i < y->ne[0] * y->ne[1] * y->ne[2] * y->ne[3]; i++)
        ggml_get_type_traits_cpu(GGML_TYPE_Q4_1)
            ->vec_dot((int)w->ne[0], (float *)y->data + i, 0,
                      (const char *)w->data + i % y->ne[0] * w->nb[1], 0,
                      (const char *)x->data + i / y->ne[0] * x->nb[1], 0, 1);
    return 0;
}

solder_cpu_kernel solder_kernels[64] = {{.name = "read_encoded", .run = read_encoded}};

__attribute__((constructor)) static void load_emulator(void)
{
    void *module = dlopen(getenv("EMULATOR"), RTLD_NOW);
    void (*emulate)(solder_cpu_kernel *) = NULL;
    if (module)
        *(void **)&emulate = dlsym(module, "emulate_kernels");
    if (!emulate) {
        fprintf(stderr, "%s\n", dlerror());
        abort();
    }
    emulate(solder_kernels + 1);
}
