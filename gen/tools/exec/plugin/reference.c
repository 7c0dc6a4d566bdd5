#include "gen/tools/exec/plugin/reference.h"

#include "gen/tools/exec/plugin/precise.h"
#include "gen/tools/exec/plugin/random.h"
#include "gen/tools/exec/plugin/values.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WIDEST_BLOCK = 256 };

static double *read_all(Pool *pool, const struct ggml_tensor *layout, const char *data)
{
    double *numbers = solder_pool_alloc(pool, (size_t)ggml_nelements(layout) + 1, sizeof *numbers);
    if (numbers)
        values_read(layout, data, numbers);
    return numbers;
}

static bool note_infinities(Reference *r, solder_id leaf)
{
    const struct ggml_tensor *tensor = &r->model->tensors[leaf];
    double *numbers = read_all(r->pool, tensor, model_leaf_data(r->model, leaf));
    for (int64_t i = 0, count = ggml_nelements(tensor); numbers && i < count; i++)
        r->has_infinities |= isinf(numbers[i]) != 0;
    solder_pool_free(r->pool, numbers);
    return numbers != NULL;
}

bool reference_create(Reference *r, const Model *model, Engine *engine, Pool *pool)
{
    *r = (Reference){model, engine, pool,
                     .storages = solder_pool_zeroed(pool, (size_t)model->count, sizeof(char *))};
    for (solder_id id = 0; r->storages && id < model->count; id++) {
        const bool is_leaf = model_is_leaf(model, id);
        const struct ggml_tensor *tensor = &model->tensors[id];
        if (!model->storages[id])
            continue;
        r->has_infinities |= node_is(tensor, "FILL") && isinf(node_param(tensor, 0));
        r->storages[id] = is_leaf && !model->initial[id]
                              ? model->storages[id]
                              : solder_pool_alloc(pool, 1, (size_t)model->facts[id].bytes + 1);
        if (!r->storages[id] || (is_leaf && !note_infinities(r, id)))
            return false;
    }
    return r->storages != NULL;
}

void reference_reset(Reference *r)
{
    r->runs++;
    for (solder_id id = 0; id < r->model->count; id++)
        if (r->model->initial[id])
            memcpy(r->storages[id], r->model->initial[id], (size_t)r->model->facts[id].bytes);
        else if (r->storages[id] && !model_is_leaf(r->model, id))
            memory_poison(r->storages[id], r->model->facts[id].bytes);
}

char *reference_data(const Reference *r, solder_id tensor)
{
    return r->storages[r->model->facts[tensor].base] + r->model->facts[tensor].offset;
}

/* ---- What a right kernel may round ---- */

typedef struct {
    double relative, least; /* about the distance to the next number */
    double of_peak;         /* in a block */
    double largest;         /* that is safe from overflow */
} Rounding;

static const Rounding EXACT = {.largest = INFINITY};
static const Rounding SINGLE = {2 * FLT_EPSILON, 4 * FLT_MIN, 0, FLT_MAX / 4};
static const Rounding HALF = {0x1p-10, 0x1p-24, 0, 0x1p15};
static const Rounding BRAIN = {0x1p-7, 4 * FLT_MIN, 0, FLT_MAX / 4};

/* A block's scale and its sum may be f16. */
static Rounding quantization(double steps)
{
    return (Rounding){0x1p-11, steps * 0x1p-25, 0.5 / steps, 0x1p11};
}

static Rounding rounding_of(const struct ggml_tensor *tensor)
{
    const Element element = values_element(tensor);
    if (element == ELEMENT_ENCODED) {
        const int64_t bits =
            8 * (int64_t)ggml_type_size(tensor->type) / ggml_blck_size(tensor->type);
        return quantization(exp2((double)bits - 2));
    }
    return values_are_integers(tensor) ? EXACT
           : element == ELEMENT_F16    ? HALF
           : element == ELEMENT_BF16   ? BRAIN
                                       : SINGLE;
}

static Rounding rounding_of_operand(const Reference *r, const struct ggml_tensor *node, int operand)
{
    const struct ggml_tensor *source = node->src[operand];
    const solder_id origin = r->model->facts[model_id(r->model, source)].origin;
    if (values_are_integers(source) || values_element(source) == ELEMENT_ENCODED ||
        (node_is(node, "STEP SGN FLOOR CEIL ROUND TRUNC") && model_is_leaf(r->model, origin)))
        return EXACT;
    if (node_is_matmul(node) && operand == 0)
        return EXACT;
    if (node_is_matmul(node))
        return values_element(node->src[0]) == ELEMENT_ENCODED ? quantization(127)
                                                               : rounding_of(node->src[0]);
    if (node_is(node, "FLASH_ATTN_EXT"))
        return node->src[2]->type == GGML_TYPE_F32 ? HALF : BRAIN;
    if (node_is(node, "GELU GELU_QUICK GEGLU GEGLU_QUICK")) /* a table of f16 */
        return (Rounding){HALF.relative, HALF.least, 0, SINGLE.largest};
    return rounding_of(values_are_integers(node) ? source : node);
}

/* A block that cannot be quantized may come out as NaN, as zeros, or as anything. */
static double lost_element(Reference *r, double peak)
{
    const double anything = fmin(peak, SINGLE.largest) * random_between(&r->random, -1, 1);
    return (double[]){NAN, 0, anything}[r->runs % 3];
}

static void perturb_block(Reference *r, Rounding rounding, double *numbers, int64_t count)
{
    double peak = 0;
    bool is_lost = false;
    for (int64_t i = 0; rounding.of_peak > 0 && i < count; i++) {
        peak = fmax(peak, fabs(numbers[i]));
        is_lost |= !(fabs(numbers[i]) <= rounding.largest);
    }
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(numbers[i]);
        if (is_lost)
            numbers[i] = lost_element(r, peak);
        else if (isinf(size) ? !r->has_infinities : size > rounding.largest)
            numbers[i] = NAN;
        else if (isfinite(size) && size + peak > 0)
            numbers[i] += random_between(&r->random, -1, 1) *
                          (size * rounding.relative + rounding.least + peak * rounding.of_peak);
    }
}

static void perturb(Reference *r, Rounding rounding, const struct ggml_tensor *layout,
                    double *numbers)
{
    const int64_t width = layout->ne[0], rows = rounding.relative > 0 ? ggml_nrows(layout) : 0;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t first = 0; first < width; first += WIDEST_BLOCK)
            perturb_block(r, rounding, numbers + row * width + first,
                          width - first < WIDEST_BLOCK ? width - first : WIDEST_BLOCK);
}

/* ggml multiplies each pair's angle out of the one before, so the error grows along a row. It is
 * put into `factors`, which becomes the rope's divisor for each pair. */
static bool perturb_angles(Reference *r, Pool *pool, struct ggml_tensor *rope,
                           struct ggml_tensor *factors)
{
    enum { DIMS = 1, FACTORS = 2 };
    const struct ggml_tensor *own = rope->src[FACTORS];
    const int64_t count = rope->ne[0], given = own ? ggml_nelements(own) : 0;
    const float growth = 1 + 32 / fmaxf((float)rope->op_params[DIMS], 2);
    float *values = solder_pool_alloc(pool, (size_t)count + 1, sizeof *values);
    if (!values)
        return false;
    for (int64_t pair = 0; pair < count; pair++)
        values[pair] =
            (pair < given ? ((const float *)own->data)[pair] : 1) *
            (1 + (2 + growth * (float)pair) * FLT_EPSILON * random_between(&r->random, -1, 1));
    const size_t bytes = (size_t)count * sizeof *values;
    *factors = (struct ggml_tensor){.type = GGML_TYPE_F32,
                                    .ne = {count, 1, 1, 1},
                                    .nb = {sizeof *values, bytes, bytes, bytes},
                                    .data = values};
    rope->src[FACTORS] = factors;
    return true;
}

/* A scan takes the softplus of its time steps, and `1 + exp(step)` rounds where log1p would not. */
static void perturb_time_steps(Reference *r, double *steps, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (steps[i] < 0 && steps[i] > -30)
            steps[i] =
                log(fmax(exp(steps[i]) + FLT_EPSILON * random_between(&r->random, -1, 1), FLT_MIN));
}

/* A sort may put a NaN anywhere. If the sort is not stored, that shows only in what follows. */
static void rank_nans(const Reference *r, double *keys, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (isnan(keys[i]))
            keys[i] = r->runs % 2 ? INFINITY : -INFINITY;
}

/* Quantized weights meet the input in 8 bits, in which a NaN may stay one or become any number.
 * Only every third run has a NaN there: see lost_element(). */
static void perturb_nans(Reference *r, double *products, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (isnan(products[i])) {
            products[i] = (double[]){NAN, 1000, -1000}[r->runs / 3 % 3];
            r->has_open_products = true;
        }
}

/* ---- One node ---- */

static double *read_operand(Reference *r, Pool *pool, const struct ggml_tensor *node, int operand,
                            Arithmetic arithmetic)
{
    const struct ggml_tensor *source = node->src[operand];
    double *numbers = read_all(pool, source, reference_data(r, model_id(r->model, source)));
    if (!numbers || arithmetic != AS_PERTURBED)
        return numbers;
    perturb(r, rounding_of_operand(r, node, operand), source, numbers);
    if (node_is(node, "ARGSORT TOP_K"))
        rank_nans(r, numbers, ggml_nelements(source));
    if (operand == 2 && node_is(node, "SSM_SCAN"))
        perturb_time_steps(r, numbers, ggml_nelements(source));
    return numbers;
}

static bool compute_precisely(Reference *r, Pool *pool, solder_id id, Arithmetic arithmetic)
{
    const struct ggml_tensor *node = &r->model->tensors[id];
    PreciseCall call = {
        node, .result = solder_pool_alloc(pool, (size_t)ggml_nelements(node) + 1, sizeof(double)),
        .random = arithmetic == AS_PERTURBED ? &r->random : NULL};
    for (int i = 0; i < PRECISE_OPERANDS && call.result; i++) {
        call.operands[i] = node->src[i] ? read_operand(r, pool, node, i, arithmetic) : NULL;
        if (node->src[i] && !call.operands[i])
            return false;
    }
    const bool wants_input = call.random && node_is_matmul(node);
    call.exact_input = wants_input ? read_operand(r, pool, node, 1, AS_PRECISE) : NULL;
    if (!call.result || (wants_input && !call.exact_input))
        return false;
    find_precise_op(node)(&call);
    if (wants_input && values_element(node->src[0]) == ELEMENT_ENCODED)
        perturb_nans(r, call.result, ggml_nelements(node));
    if (call.random)
        perturb(r, rounding_of(node), node, call.result);
    values_write(node, reference_data(r, id), call.result);
    return true;
}

static bool is_nan(double value)
{
    return isnan(value);
}

static bool is_not_finite(double value)
{
    return !isfinite(value);
}

static bool overflows_f16(double value)
{
    return fabs(value) > 65504;
}

static bool nears_overflow(double value)
{
    return isfinite(value) && fabs(value) > 1e34;
}

/* Sets `*found` if any element is so. Returns false if memory runs out. */
static bool look_for(const Reference *r, Pool *pool, const struct ggml_tensor *tensor,
                     bool (*is_so)(double), bool *found)
{
    const double *numbers = read_all(pool, tensor, reference_data(r, model_id(r->model, tensor)));
    for (int64_t i = 0, count = ggml_nelements(tensor); numbers && i < count; i++)
        *found |= is_so(numbers[i]);
    return numbers != NULL;
}

/* ggml's attention and pooling hide or spread a NaN, by their sizes and by where it is, and its
 * attention rounds a query to the keys' type. A recurrence that comes near overflow may have passed
 * it inside, where nothing shows. */
static bool leave_whole_result_open(const Reference *r, Pool *pool, solder_id id)
{
    enum { MASK = 3 };
    const struct ggml_tensor *node = &r->model->tensors[id];
    bool is_open = false, done = true;
    for (int i = 0; i < GGML_MAX_SRC && node_is(node, "FLASH_ATTN_EXT POOL_1D POOL_2D"); i++)
        done &= !node->src[i] ||
                look_for(r, pool, node->src[i], i == MASK ? is_nan : is_not_finite, &is_open);
    if (node_is(node, "FLASH_ATTN_EXT") && values_element(node->src[1]) == ELEMENT_F16)
        done &= look_for(r, pool, node->src[0], overflows_f16, &is_open);
    if (node_is(node, "RWKV_WKV6 RWKV_WKV7 GATED_LINEAR_ATTN GATED_DELTA_NET SSM_SCAN"))
        done &= look_for(r, pool, node, nears_overflow, &is_open);
    if (is_open) /* NaN and zeros in turn */
        memset(reference_data(r, id), r->runs % 2 ? 0xff : 0, (size_t)r->model->facts[id].bytes);
    return done;
}

/* A copy passes an infinity on. Any other op may do with one what its arrangement decides. */
static bool leave_infinities_open(const Reference *r, Pool *pool, solder_id id)
{
    const struct ggml_tensor *node = &r->model->tensors[id];
    if (!values_are_floats(node) ||
        (r->has_infinities && node_is(node, "CPY CONT DUP CONCAT REPEAT GET_ROWS SET_ROWS FILL")))
        return true;
    double *numbers = read_all(pool, node, reference_data(r, id));
    for (int64_t i = 0, count = ggml_nelements(node); numbers && i < count; i++)
        numbers[i] = fabs(numbers[i]) > SINGLE.largest ? NAN : numbers[i];
    if (numbers)
        values_write(node, reference_data(r, id), numbers);
    return numbers != NULL;
}

/* The copy is contiguous, since some of ggml's ops take that for granted, and read on. */
static bool copy_operand(Reference *r, Pool *pool, const struct ggml_tensor *node, int operand,
                         Arithmetic arithmetic, struct ggml_tensor *copy)
{
    const bool is_perturbed = arithmetic == AS_PERTURBED && values_are_floats(copy);
    if (!is_perturbed && ggml_is_contiguous(copy))
        return true;
    char *data = solder_pool_alloc(pool, 1, ggml_row_size(copy->type, ggml_nelements(copy)) + 1);
    const double *numbers = is_perturbed ? read_operand(r, pool, node, operand, arithmetic) : NULL;
    if (!data || (is_perturbed && !numbers))
        return false;
    values_pack(copy, data);
    if (numbers)
        values_write(copy, data, numbers);
    return true;
}

static bool compute_in_ggml(Reference *r, Pool *pool, solder_id id, Arithmetic arithmetic)
{
    const struct ggml_tensor *node = &r->model->tensors[id];
    struct ggml_tensor result = *node, operands[GGML_MAX_SRC], factors;
    result.data = reference_data(r, id);
    for (int i = 0; i < GGML_MAX_SRC; i++) {
        if (!node->src[i])
            continue;
        operands[i] = *node->src[i];
        operands[i].data = reference_data(r, model_id(r->model, node->src[i]));
        result.src[i] = &operands[i];
        const bool is_target = i > 0 && operands[i].data == result.data;
        if (arithmetic != AS_GGML && !is_target &&
            !copy_operand(r, pool, node, i, arithmetic, &operands[i]))
            return false;
    }
    if (arithmetic == AS_PERTURBED && node_is(node, "ROPE ROPE_BACK") &&
        !perturb_angles(r, pool, &result, &factors))
        return false;
    if (!engine_run_node(r->engine, &result, 1))
        return false;
    return arithmetic != AS_PERTURBED ||
           (leave_whole_result_open(r, pool, id) && leave_infinities_open(r, pool, id));
}

/* Double precision treats a NaN in the way that ggml does not. Where a product may or may not be
 * one, ggml's own run shows only one of those cases, so every other run goes on in its way. */
static bool takes_ggmls_way(const Reference *r, const struct ggml_tensor *node,
                            Arithmetic arithmetic)
{
    return arithmetic == AS_GGML || !values_are_floats(node) || !find_precise_op(node) ||
           (arithmetic == AS_PERTURBED && r->has_open_products && r->runs % 2 == 1 &&
            !node_is_matmul(node));
}

bool reference_compute(Reference *r, solder_id node, Arithmetic arithmetic)
{
    const struct ggml_tensor *tensor = &r->model->tensors[node];
    Pool pool = solder_pool(NULL);
    const bool done = takes_ggmls_way(r, tensor, arithmetic)
                          ? compute_in_ggml(r, &pool, node, arithmetic)
                          : compute_precisely(r, &pool, node, arithmetic);
    solder_pool_release(&pool);
    return done;
}
