/* Where usual implementations of an op treat NaN or an infinity in different ways, this one takes
 * the way that ggml's CPU op does not. The two then disagree, so no kernel is held to either. */
#include "gen/tools/exec/plugin/precise.h"

#include "gen/tools/exec/plugin/random.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Up to `size` either way. */
static double noise(const PreciseCall *call, double size)
{
    return call->random && isfinite(size) ? size * random_between(call->random, -1, 1) : 0;
}

static int64_t count_of(const PreciseCall *call)
{
    return ggml_nelements(call->node);
}

/* ---- Functions of one element ---- */

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double hard_sigmoid(double x)
{
    return x < -3 ? 0 : x > 3 ? 1 : (x + 3) / 6;
}

#define FUNCTIONS(X)                                                                    \
    X(ABS, 0, fabs(x))                                                                  \
    X(SGN, 0, isnan(x) ? x : (x > 0) - (x < 0))                                         \
    X(NEG, 0, -x)                                                                       \
    X(STEP, 0, x > 0)                                                                   \
    X(FLOOR, 0, floor(x))                                                               \
    X(CEIL, 0, ceil(x))                                                                 \
    X(ROUND, 0, round(x))                                                               \
    X(TRUNC, 0, trunc(x))                                                               \
    X(SQR, 0, pow(x, 2))                                                                \
    X(SQRT, 0, sqrt(x))                                                                 \
    X(EXP, 0, exp(x))                                                                   \
    X(RELU, 0, x > 0 ? x : 0)                                                           \
    X(LEAKY_RELU, 0, x > 0 ? x : x * node_param(node, 0))                               \
    X(SCALE, 0, fma(x, node_param(node, 0), node_param(node, 1)))                       \
    X(CLAMP, 0, isnan(x) ? x : fmax(fmin(x, node_param(node, 1)), node_param(node, 0))) \
    X(LOG, 1, log(x))                                                                   \
    X(SIN, 1, sin(x))                                                                   \
    X(COS, 1, cos(x))                                                                   \
    X(EXPM1, 1, expm1(x))                                                               \
    X(TANH, 1, tanh(x))                                                                 \
    X(ELU, 1, x > 0 ? x : expm1(x))                                                     \
    X(SIGMOID, 1, sigmoid(x))                                                           \
    X(SILU, 0, x / (1 + exp(-x)))                                                       \
    X(SOFTPLUS, 1, x > 30 ? x : log1p(exp(x)))                                          \
    X(HARDSIGMOID, 1, hard_sigmoid(x))                                                  \
    X(HARDSWISH, 1, hard_sigmoid(x) * x)                                                \
    X(GELU, 1, x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))))         \
    X(GELU_ERF, 1, x / 2 * erfc(-x * M_SQRT1_2))                                        \
    X(GELU_QUICK, 0, sigmoid(1.702 * x) * x)

#define DEFINE_FUNCTION(NAME, cancels, value)                               \
    static double function_##NAME(const struct ggml_tensor *node, double x) \
    {                                                                       \
        (void)node;                                                         \
        return value;                                                       \
    }
FUNCTIONS(DEFINE_FUNCTION)

typedef struct {
    const char *name;
    double (*of)(const struct ggml_tensor *node, double x);
    bool cancels; /* usual formulas go through a number near 1, so they err absolutely */
} Function;

#define FUNCTION_ROW(NAME, cancels, value) {#NAME, function_##NAME, cancels},
static const Function FUNCTION_ROWS[] = {FUNCTIONS(FUNCTION_ROW){0}};
static const Function GATES[] = {{"REGLU", function_RELU, false},
                                 {"GEGLU", function_GELU, true},
                                 {"GEGLU_ERF", function_GELU_ERF, true},
                                 {"GEGLU_QUICK", function_GELU_QUICK, false},
                                 {"SWIGLU SWIGLU_OAI SWIGLU_CLAMP", function_SILU, false},
                                 {0}};

static const Function *find_function(const Function *rows, const struct ggml_tensor *node)
{
    while (rows->name && !node_is(node, rows->name))
        rows++;
    return rows->name ? rows : NULL;
}

static double apply(const PreciseCall *call, const Function *function, double x)
{
    return function->of(call->node, x) + (function->cancels ? noise(call, 4 * FLT_EPSILON) : 0);
}

static void map_function(const PreciseCall *call)
{
    const Function *function = find_function(FUNCTION_ROWS, call->node);
    for (int64_t i = 0, count = count_of(call); i < count; i++)
        call->result[i] = apply(call, function, call->operands[0][i]);
}

static void gate_rows(const PreciseCall *call)
{
    const struct ggml_tensor *node = call->node;
    const Function *function = find_function(GATES, node);
    const bool is_sloped = node_is(node, "SWIGLU_OAI"), swapped = node->op_params[1];
    const bool is_capped = is_sloped || node_is(node, "SWIGLU_CLAMP");
    const int64_t width = node->ne[0], stride = node->src[0]->ne[0];
    const double limit = node_param(node, 3);
    for (int64_t i = 0, count = count_of(call); i < count; i++) {
        const double *halves = call->operands[0] + i / width * stride + i % width;
        double gate = node->src[1] ? call->operands[0][i] : halves[swapped ? width : 0];
        double up = node->src[1] ? call->operands[1][i] : halves[swapped ? 0 : width];
        gate = is_capped ? fmin(gate, limit) : gate;
        up = is_capped ? fmax(fmin(up, limit), -limit) : up;
        call->result[i] = is_sloped ? gate * sigmoid(node_param(node, 2) * gate) * (up + 1)
                                    : apply(call, function, gate) * up;
    }
}

/* ---- Operands that repeat ---- */

static const double *repeated_row(const PreciseCall *call, int operand, int64_t row)
{
    const int64_t *ne = call->node->ne, *own = call->node->src[operand]->ne;
    const int64_t plane = row / ne[1] / ne[2] % own[3] * own[2] + row / ne[1] % ne[2] % own[2];
    return call->operands[operand] + (plane * own[1] + row % ne[1] % own[1]) * own[0];
}

static void combine(const PreciseCall *call)
{
    const struct ggml_tensor *node = call->node;
    const bool divides = node_is(node, "DIV"), multiplies = node_is(node, "MUL");
    const double sign = node_is(node, "SUB") ? -1 : 1;
    for (int64_t row = 0, rows = ggml_nrows(node), i = 0; row < rows; row++) {
        const double *second = repeated_row(call, 1, row);
        for (int64_t column = 0; column < node->ne[0]; column++, i++) {
            const double a = call->operands[0][i], b = second[column % node->src[1]->ne[0]];
            call->result[i] = divides ? a / b : multiplies ? a * b : a + sign * b;
            /* An infinity takes its sign from a factor that may have been rounded past zero. */
            if (call->random && multiplies && !isinf(a) != !isinf(b) &&
                node->src[isinf(a) ? 1 : 0]->op != GGML_OP_NONE)
                call->result[i] = NAN;
        }
    }
}

/* ---- Sums ---- */

/* Of the products, or of `a` alone if `b` is NULL. In f32 each partial sum would be rounded. What
 * an infinity makes of a sum's users depends on how they are arranged, so it is left open. */
static double sum_of(const PreciseCall *call, const double *a, const double *b, int64_t count)
{
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += b ? a[i] * b[i] : a[i];
        squares += sum * sum;
    }
    return call->random && isinf(sum) ? NAN : sum + noise(call, FLT_EPSILON * sqrt(squares));
}

static void sum_rows(const PreciseCall *call)
{
    const int64_t width = call->node->src[0]->ne[0];
    const double divisor = node_is(call->node, "MEAN") ? (double)width : 1;
    for (int64_t row = 0, rows = count_of(call); row < rows; row++)
        call->result[row] = sum_of(call, call->operands[0] + row * width, NULL, width) / divisor;
}

typedef struct {
    bool is_centered, by_length;
    double eps;
} Norm;

static void normalize(const PreciseCall *call, Norm norm, int64_t first, int64_t count)
{
    const double *x = call->operands[0] + first;
    double *y = call->result + first;
    const double mean = norm.is_centered ? sum_of(call, x, NULL, count) / (double)count : 0;
    for (int64_t i = 0; i < count; i++)
        y[i] = x[i] - mean;
    const double squares = sum_of(call, y, y, count);
    const double size = !norm.by_length            ? sqrt(squares / (double)count + norm.eps)
                        : sqrt(squares) < norm.eps ? norm.eps
                                                   : sqrt(squares);
    for (int64_t i = 0; i < count; i++)
        y[i] /= size;
}

static void norm_rows(const PreciseCall *call)
{
    const struct ggml_tensor *node = call->node;
    const Norm norm = {node_is(node, "NORM"), node_is(node, "L2_NORM"), node_param(node, 0)};
    for (int64_t first = 0, count = count_of(call); first < count; first += node->ne[0])
        normalize(call, norm, first, node->ne[0]);
}

static void norm_groups(const PreciseCall *call)
{
    const int64_t *ne = call->node->ne, groups = call->node->op_params[0];
    const int64_t planes = (ne[2] + groups - 1) / groups, area = ne[0] * ne[1];
    for (int64_t batch = 0; batch < ne[3]; batch++)
        for (int64_t first = 0; first < ne[2]; first += planes)
            normalize(call, (Norm){true, false, node_param(call->node, 1)},
                      (batch * ne[2] + first) * area,
                      (ne[2] - first < planes ? ne[2] - first : planes) * area);
}

static double slope_of_head(const struct ggml_tensor *node, int64_t head)
{
    const double whole = exp2(floor(log2((double)node->ne[2]))), number = (double)head;
    return exp2(-node_param(node, 1) / whole *
                (number < whole ? number + 1 : number - whole + 0.5));
}

static void soft_max_rows(const PreciseCall *call)
{
    const struct ggml_tensor *node = call->node;
    const int64_t width = node->ne[0];
    for (int64_t row = 0, rows = ggml_nrows(node); row < rows; row++) {
        const int64_t head = row / node->ne[1] % node->ne[2];
        const double *mask = node->src[1] ? repeated_row(call, 1, row) : NULL;
        const double sink = node->src[2] ? call->operands[2][head] : -INFINITY;
        const double slope = slope_of_head(node, head);
        double *y = call->result + row * width, peak = sink;
        for (int64_t i = 0; i < width; i++) {
            y[i] = call->operands[0][row * width + i] * node_param(node, 0);
            y[i] = !mask ? y[i] : isinf(mask[i]) ? mask[i] : y[i] + slope * mask[i];
            peak = fmax(peak, y[i]);
        }
        for (int64_t i = 0; i < width; i++)
            y[i] = exp(y[i] - peak);
        const double sum = sum_of(call, y, NULL, width) + exp(sink - peak);
        for (int64_t i = 0; i < width; i++)
            y[i] /= sum;
    }
}

static double peak_of(const double *values, int64_t count)
{
    double peak = 0;
    for (int64_t i = 0; i < count; i++)
        peak = fabs(values[i]) > peak ? fabs(values[i]) : peak;
    return peak;
}

/* A GPU's product takes the offset of a block's integers off once, times the sum of the input as it
 * was before rounding. What rounding added to that sum then counts for every weight's offset. */
static void add_offset_errors(const PreciseCall *call, const double *matrix, const double *input,
                              double *y)
{
    enum { BLOCK = 32, STEPS = 127 };
    const int64_t *w = call->node->src[0]->ne;
    for (int64_t first = 0; first < w[0]; first += BLOCK) {
        const double peak = peak_of(input + first, BLOCK);
        double added = 0;
        for (int64_t i = first; i < first + BLOCK && peak > 0; i++)
            added += rint(input[i] / peak * STEPS) * peak / STEPS - input[i];
        for (int64_t i = 0; i < w[1]; i++)
            y[i] += noise(call, added * peak_of(matrix + i * w[0] + first, BLOCK));
    }
}

static bool has_offset(const struct ggml_tensor *weights)
{
    const char *type = ggml_type_name(weights->type);
    return !strcmp(type, "q4_0") || !strcmp(type, "q4_1") || !strcmp(type, "q5_0") ||
           !strcmp(type, "q5_1");
}

static void multiply(const PreciseCall *call)
{
    const struct ggml_tensor *node = call->node;
    const int64_t *ne = node->ne, *w = node->src[0]->ne, *x = node->src[1]->ne;
    for (int64_t row = 0, rows = ggml_nrows(node); row < rows; row++) {
        const int64_t plane = row / ne[1], input = (plane * x[1] + row % ne[1] % x[1]) * x[0];
        const int64_t number =
            node->src[2] ? (int64_t)call->operands[2][row]
                         : plane / ne[2] / (ne[3] / w[3]) * w[2] + plane % ne[2] / (ne[2] / w[2]);
        const double *matrix = number < 0 ? NULL : call->operands[0] + number * w[1] * w[0];
        double *y = call->result + row * ne[0];
        for (int64_t i = 0; i < ne[0]; i++)
            y[i] = matrix ? sum_of(call, matrix + i * w[0], call->operands[1] + input, w[0]) : 0;
        if (matrix && call->random && has_offset(node->src[0]))
            add_offset_errors(call, matrix, call->exact_input + input, y);
    }
}

PreciseOp *find_precise_op(const struct ggml_tensor *node)
{
    static const struct {
        const char *names;
        PreciseOp *op;
    } OPS[] = {{"ADD ADD1 SUB MUL DIV", combine},    {"SUM_ROWS MEAN", sum_rows},
               {"NORM RMS_NORM L2_NORM", norm_rows}, {"GROUP_NORM", norm_groups},
               {"SOFT_MAX", soft_max_rows},          {"MUL_MAT MUL_MAT_ID", multiply}};
    if (node_is(node, "MUL_MAT") && node->op_params[1] != 0)
        return NULL; /* with a hint, ggml need not read the matrix */
    for (size_t i = 0; i < sizeof OPS / sizeof *OPS; i++)
        if (node_is(node, OPS[i].names))
            return OPS[i].op;
    return find_function(FUNCTION_ROWS, node) ? map_function
           : find_function(GATES, node)       ? gate_rows
                                              : NULL;
}
