/* Plans the graph of the released example with options that allow no group, and then one. It may
 * use only what release 0.1 has. */
#include <ggml.h>
#include <solder/ggml.h>
#include <stdio.h>

extern const solder_rules my_rules;

int main(void)
{
    struct ggml_context *context = ggml_init((struct ggml_init_params){1 << 20, NULL, false});
    struct ggml_tensor *x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 4);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(
        graph, ggml_mul(context, ggml_rms_norm(context, x, 0), ggml_dup_tensor(context, x)));

    for (size_t limit = 0; limit < 2; limit++) {
        const solder_ggml_options options = {
            .size = sizeof options, .limited = true, .limit = limit};
        solder_ggml *fusion;
        if (solder_ggml_create(&my_rules, &options, &fusion, NULL) != SOLDER_OK)
            return 1;
        printf("%zu commands\n", solder_plan_count(solder_ggml_plan(fusion, graph)));
        solder_ggml_destroy(fusion);
    }
    ggml_free(context);
    return 0;
}
