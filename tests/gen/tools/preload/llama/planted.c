#include "tests/gen/tools/preload/llama/planted.h"

#include "tests/support/scratch.h"

#define ROPE_RULE \
    "y = rope(x, pos, mode = neox) emit planted(in x: rows, in pos: i32, out y, rope = y.attrs)"

/* Element i of a row, which is in plane k. */
#define ROPE_VALUE(direction)                                                             \
    "(float)(x[i] * cos(" direction "ANGLE) + (i < n / 2 ? -x[i + n / 2] : x[i - n / 2])" \
    " * sin(" direction "ANGLE))"

static const struct {
    const char *rule, *value;
} MISTAKES[] = {
    [ROPE_BACKWARDS] = {ROPE_RULE, ROPE_VALUE("-")},
    [ROPE_WITHOUT_YARN] = {ROPE_RULE, ROPE_VALUE("")},
    [EXPERTS_NOT_NORMALIZED] =
        {"y = div(x, sum) emit planted(in x: rows, in sum: broadcast, out y)", "x[i]"},
    [SOFTPLUS_AS_RELU] = {"y = softplus(x) emit planted(in x: rows, out y)", "fmaxf(x[i], 0)"},
    [SILU_AS_RELU] = {"y = silu(x) emit planted(in x: rows, out y)", "fmaxf(x[i], 0)"},
};

const char *planted_rules(Mistake mistake)
{
    return scratch_file("planted.solder",
                        TEXT("use ggml\nrule planted { %s }\n", MISTAKES[mistake].rule));
}

const char *planted_kernels(Mistake mistake)
{
    return scratch_file(
        "planted.c",
        TEXT("#include \"fusion.h\"\n"
             "#include <math.h>\n"
             "#define ANGLE ((int32_t *)args.pos->data)[k] * "
             "pow(args.rope_freq_base, -2.0 * (double)(i %% (n / 2)) / (double)n)\n"
             "static int run(const solder_call *call, size_t block, size_t blocks) {\n"
             "    const fusion_planted_windows args = fusion_planted_data(call);\n"
             "    const int64_t *ne = args.x->ne, *nb = args.x->nb, n = ne[0];\n"
             "    float *y = args.y->data;\n"
             "    for (int64_t l = 0; l < ne[3]; l++)\n"
             "        for (int64_t k = 0; k < ne[2]; k++)\n"
             "            for (int64_t j = 0; j < ne[1]; j++) {\n"
             "                const int64_t at = j * nb[1] + k * nb[2] + l * nb[3];\n"
             "                const float *x = (const void *)((char *)args.x->data + at);\n"
             "                for (int64_t i = 0; i < n; i++)\n"
             "                    *y++ = %s;\n"
             "            }\n"
             "    return 0;\n"
             "}\n"
             "const solder_cpu_kernel solder_kernels[] = {{\"planted\", 0, run}, {0}};\n",
             MISTAKES[mistake].value));
}
