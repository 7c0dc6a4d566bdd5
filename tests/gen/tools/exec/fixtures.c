#include "tests/gen/tools/exec/fixtures.h"

const char *kernel_file(const char *body)
{
    return scratch_file(
        "kernels.c",
        TEXT("#include \"fusion.h\"\n"
             "#include <ggml.h>\n"
             "static int run(const solder_call *call, size_t block, size_t blocks)\n"
             "{\n"
             "    const fusion_scaled_sum_windows args = fusion_scaled_sum_data(call);\n"
             "    const int64_t *ne = args.y->ne;\n"
             "    for (int64_t row = 0; row < ne[1] * ne[2] * ne[3]; row++) {\n"
             "        const int64_t *nb = args.a->nb, plane = row / ne[1];\n"
             "        const float *a = (float *)((char *)args.a->data + row %% ne[1] * nb[1] +\n"
             "                                   plane %% ne[2] * nb[2] + plane / ne[2] * nb[3]);\n"
             "        const float *b = (float *)args.b->data + row * ne[0];\n"
             "        float *y = (float *)args.y->data + row * ne[0];\n"
             "        for (int64_t i = 0; i < ne[0]; i++) { %s }\n"
             "    }\n"
             "    return 0;\n"
             "}\n"
             "const solder_cpu_kernel solder_kernels[] = {{\"scaled_sum\", NULL, run}, {0}};\n",
             body));
}

const char *matrix(const char *op, const char *rest)
{
    return TEXT("{\"name\": \"t\", \"op\": \"%s\", \"type\": \"f32\", \"ne\": [64,4,1,1], "
                "\"nb\": [4,256,1024,1024], %s}",
                op, rest);
}

const char *graph_file(const char *tensors)
{
    return scratch_file("graph.json",
                        TEXT("{\"format\": \"solder-graph\", \"version\": 1, "
                             "\"dialect\": \"ggml\", \"name\": \"g\", \"tensors\": [%s]}",
                             tensors));
}

/* The factors are 1 and 0.5. */
const char *two_sums(void)
{
    const char *input = matrix("NONE", "\"input\": true");
    return graph_file(TEXT(
        "%s, %s, %s, %s, %s, %s", input, input, matrix("ADD", "\"src\": [0, 1]"),
        matrix("SCALE", "\"src\": [2], \"params\": [1065353216]"), matrix("ADD", "\"src\": [3, 1]"),
        matrix("SCALE", "\"src\": [4], \"params\": [1056964608], \"output\": true")));
}
