#include "tests/gen/kernel/reference.h"

#include "tests/support/test.h"

#include <math.h>

static bool same(const char *a, const char *b)
{
    while (*a && *a == *b) /* strcmp() is slow under ASan, and this runs for each element */
        a++, b++;
    return *a == *b;
}

int64_t type_bytes(const char *type)
{
    return strstr(type, "16") ? 2 : strstr(type, "64") ? 8 : 4;
}

int64_t element_count(const Tensor *tensor)
{
    const int64_t *ne = tensor->shape.ne;
    return ne[0] * ne[1] * ne[2] * ne[3];
}

double decode_half(uint16_t bits, int fraction_bits)
{
    const int top = (1 << (15 - fraction_bits)) - 1, one = 1 << fraction_bits;
    const int exponent = (bits & 0x7fff) >> fraction_bits, fraction = bits & (one - 1);
    const int scale = (exponent ? exponent : 1) - top / 2 - fraction_bits;
    const double size = exponent < top ? ldexp(exponent ? one + fraction : fraction, scale)
                        : fraction     ? NAN
                                       : INFINITY;
    return bits & 0x8000 ? -size : size;
}

uint16_t encode_half(double value, int fraction_bits)
{
    const int top = (1 << (15 - fraction_bits)) - 1, infinity = top << fraction_bits;
    if (isnan(value))
        return 0x7fff;
    double bits = infinity;
    if (isfinite(value)) {
        const int least = 1 - top / 2;
        const int exponent = value != 0 && ilogb(value) > least ? ilogb(value) : least;
        bits = ldexp(exponent - least, fraction_bits) +
               nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    }
    return (uint16_t)((signbit(value) ? 0x8000 : 0) | (int)fmin(bits, infinity));
}

/* ---- Elements ---- */

static Shape coordinates(const Tensor *tensor, int64_t index)
{
    Shape at;
    for (int axis = 0; axis < 4; index /= tensor->shape.ne[axis++])
        at.ne[axis] = index % tensor->shape.ne[axis];
    return at;
}

static void *address(const Memory *memory, const Tensor *tensor, Shape at)
{
    int64_t offset = tensor->offset;
    for (int axis = 0; axis < 4; axis++)
        offset += at.ne[axis] % tensor->shape.ne[axis] * tensor->nb[axis];
    return memory->at[tensor->base->id] + offset;
}

static double read_at(const Memory *memory, const Tensor *tensor, Shape at)
{
    const void *place = address(memory, tensor, at);
    if (same(tensor->type, "f32"))
        return *(const float *)place;
    if (type_bytes(tensor->type) == 2)
        return decode_half(*(const uint16_t *)place, same(tensor->type, "f16") ? 10 : 7);
    return same(tensor->type, "i32") ? *(const int32_t *)place : (double)*(const int64_t *)place;
}

static void write_at(const Memory *memory, const Tensor *tensor, Shape at, double value)
{
    void *place = address(memory, tensor, at);
    if (same(tensor->type, "f32"))
        *(float *)place = (float)value;
    else if (type_bytes(tensor->type) == 2)
        *(uint16_t *)place = encode_half(value, same(tensor->type, "f16") ? 10 : 7);
    else if (same(tensor->type, "i32"))
        *(int32_t *)place = (int32_t)value;
    else
        *(int64_t *)place = (int64_t)value;
}

double read_element(const Memory *memory, const Tensor *tensor, int64_t index)
{
    return read_at(memory, tensor, coordinates(tensor, index));
}

void write_element(const Memory *memory, const Tensor *tensor, int64_t index, double value)
{
    write_at(memory, tensor, coordinates(tensor, index), value);
}

/* ---- Element-wise ops ---- */

typedef struct {
    const char *op;
    double value;
} Outcome;

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double element_wise(const char *op, double x, double y, const float *p)
{
    if (same(op, "add") || same(op, "mul")) /* most of the work, and the rest is slow */
        return same(op, "add") ? x + y : x * y;
    const double gelu =
        x <= -10 ? 0 : x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    const double gelu_erf = x / 2 * (1 + erf(x * M_SQRT1_2)), quick = x * sigmoid(1.702 * x);
    const double hard = fmin(1, fmax(0, (x + 3) / 6)), capped = x > p[3] ? p[3] : x;
    const double bounded = isnan(y) ? y : fmax(fmin(y, p[3]), -p[3]);
    const Outcome outcomes[] = {
        {"sub", x - y},
        {"div", x / y},
        {"add1", x + y},
        {"add_id", x + y},
        {"sqr", x * x},
        {"sqrt", sqrt(x)},
        {"log", log(x)},
        {"sin", sin(x)},
        {"cos", cos(x)},
        {"scale", x * p[0] + p[1]},
        {"clamp", fmax(fmin(x, p[1]), p[0])},
        {"leaky_relu", fmax(x, 0) + p[0] * fmin(x, 0)},
        {"abs", fabs(x)},
        {"sgn", (x > 0) - (x < 0)},
        {"neg", -x},
        {"step", x > 0},
        {"floor", floor(x)},
        {"ceil", ceil(x)},
        {"round", round(x)},
        {"trunc", trunc(x)},
        {"exp", exp(x)},
        {"expm1", expm1(x)},
        {"tanh", tanh(x)},
        {"elu", x > 0 ? x : expm1(x)},
        {"relu", fmax(x, 0)},
        {"sigmoid", sigmoid(x)},
        {"silu", x * sigmoid(x)},
        {"softplus", x > 20 ? x : log1p(exp(x))},
        {"hardsigmoid", hard},
        {"hardswish", x * hard},
        {"gelu_quick", quick},
        {"gelu_erf", gelu_erf},
        {"gelu", gelu},
        {"xielu", p[3] * x + (x > 0 ? p[2] * x * x : p[1] * (expm1(fmin(x, p[4])) - x))},
        {"fill", p[0]},
        {"repeat", x},
        {"reglu", x > 0 ? x * y : 0},
        {"geglu", x <= -10 ? 0 : gelu * y},
        {"geglu_erf", gelu_erf * y},
        {"geglu_quick", quick * y},
        {"swiglu", x * sigmoid(x) * y},
        {"swiglu_oai", capped * sigmoid(p[2] * capped) * (bounded + 1)},
        {"swiglu_clamp", capped * sigmoid(capped) * bounded},
        {"sigmoid_back", x * sigmoid(y) * (1 - sigmoid(y))},
        {"silu_back", x * sigmoid(y) * (1 + y * (1 - sigmoid(y)))}};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        if (same(outcomes[i].op, op))
            return outcomes[i].value;
    ck_abort_msg("the reference lacks %s", op);
}

static double element_of(const Memory *m, const Tensor *node, int64_t index)
{
    const Shape at = coordinates(node, index);
    const int64_t *i = at.ne;
    Tensor *const *src = node->src;
    if (strstr("cpy cont dup", node->op))
        return read_element(m, src[0], index);
    if (same(node->op, "get_rows"))
        return read_at(
            m, src[0],
            SHAPE(i[0], (int64_t)read_at(m, src[1], SHAPE(i[1], i[2], i[3], 0)), i[2], i[3]));
    Shape first = at, second = at;
    if (same(node->op, "add_id"))
        second = SHAPE(i[0], (int64_t)read_at(m, src[2], SHAPE(i[1], i[2], 0, 0)), 0, 0);
    else if (strstr(node->op, "glu") && !src[1])
        (node->swapped ? &first : &second)->ne[0] += node->shape.ne[0];
    return element_wise(node->op, read_at(m, src[0], first),
                        read_at(m, src[1] ? src[1] : src[0], second), node->params);
}

/* ---- Ops along rows ---- */

static double logit(const Memory *m, const Tensor *node, int64_t index)
{
    const Shape at = coordinates(node, index);
    const double head = (double)at.ne[2], heads = exp2(floor(log2((double)node->shape.ne[2])));
    const double slope = head < heads
                             ? pow(exp2(-node->params[1] / heads), head + 1)
                             : pow(exp2(-node->params[1] / 2 / heads), 2 * (head - heads) + 1);
    return read_at(m, node->src[0], at) * node->params[0] +
           (node->src[1] ? slope * read_at(m, node->src[1], at) : 0);
}

static void soft_max_row(const Memory *m, const Tensor *node, int64_t first, int64_t end)
{
    const double sink =
        node->src[2] ? read_element(m, node->src[2], coordinates(node, first).ne[2]) : -INFINITY;
    double peak = sink;
    for (int64_t i = first; i < end; i++)
        peak = fmax(peak, logit(m, node, i));
    double sum = exp(sink - peak);
    for (int64_t i = first; i < end; i++)
        sum += exp(logit(m, node, i) - peak);
    for (int64_t i = first; i < end; i++)
        write_element(m, node, i, exp(logit(m, node, i) - peak) / sum);
}

static void reduce_row(const Memory *m, const Tensor *node, int64_t first, int64_t end)
{
    const double length = (double)(end - first), eps = node->params[0];
    double sum = 0, squares = 0;
    for (int64_t i = first; i < end; i++)
        sum += read_element(m, node->src[0], i);
    if (!strstr(node->op, "norm")) {
        write_element(m, node, first / (end - first), same(node->op, "mean") ? sum / length : sum);
        return;
    }
    const double center = same(node->op, "norm") ? sum / length : 0;
    for (int64_t i = first; i < end; i++)
        squares += pow(read_element(m, node->src[0], i) - center, 2);
    const double size =
        same(node->op, "l2_norm") ? fmax(sqrt(squares), eps) : sqrt(squares / length + eps);
    for (int64_t i = first; i < end; i++)
        write_element(m, node, i, (read_element(m, node->src[0], i) - center) / size);
}

static void store_row(const Memory *m, const Tensor *node, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        Shape at = coordinates(node->src[0], i);
        at.ne[1] = (int64_t)read_at(m, node->src[1], SHAPE(at.ne[1], at.ne[2], at.ne[3], 0));
        write_at(m, node, at, read_element(m, node->src[0], i));
    }
}

void compute_reference(const Memory *memory, const Tensor *node)
{
    void (*const along_row)(const Memory *, const Tensor *, int64_t, int64_t) =
        same(node->op, "soft_max")                                      ? soft_max_row
        : same(node->op, "set_rows")                                    ? store_row
        : strstr(node->op, "norm") || strstr("sum_rows mean", node->op) ? reduce_row
                                                                        : NULL;
    const int64_t width = node->src[0]->shape.ne[0];
    for (int64_t i = 0; along_row && i < element_count(node->src[0]); i += width)
        along_row(memory, node, i, i + width);
    for (int64_t i = 0; !along_row && i < element_count(node); i++)
        write_element(memory, node, i, element_of(memory, node, i));
}
