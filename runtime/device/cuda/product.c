/* ggml's mul_mat(w, x) is out[n][m] = w[m] . x[n], where each matrix of `w` serves a run of those
 * of `x`. cuBLAS wants one type for both, so `x` is rounded to that of `w`, or `w` is widened. */
#include "runtime/device/cuda/product.h"

#include "runtime/base/error.h"
#include "runtime/device/cuda/program.h"

enum {
    WORKSPACE_BYTES = 32 << 20, /* what cuBLAS recommends for Hopper */
    TEMPORARY_ALIGNMENT = 256,
    KNOWN_SLOTS = 3,          /* the precision of the sum, and a hint */
    X_PRECISION_SLOT = 1 << 3 /* from ggml 1.0 on */
};

typedef struct {
    solder_array w, x, out;
} Product;

static bool accepts(const solder_command *command)
{
    const solder_graph *graph = command->plan->graph;
    const uint32_t slots =
        KNOWN_SLOTS | (graph->release >= SOLDER_RELEASE(1, 0, 0) ? X_PRECISION_SLOT : 0);
    if (command->bindings.count != 3 || !solder_cuda_node_fits(command, slots, 0))
        return false;
    const solder_tensor *out = &graph->tensors.at[solder_command_node_id(command)];
    const int64_t *w = graph->tensors.at[out->src[0]].ne, *x = graph->tensors.at[out->src[1]].ne;
    return out->type == solder_dialect_find_type(graph->dialect, "f32") &&
           (out->flags & SOLDER_CONTIGUOUS) && w[0] == x[0] && out->ne[0] == w[1] &&
           memcmp(out->ne + 1, x + 1, 3 * sizeof *x) == 0 && x[2] % w[2] == 0 && x[3] % w[3] == 0;
}

static solder_status cublas_status(cublasStatus_t code, const char *doing, solder_error *error)
{
    if (code == CUBLAS_STATUS_SUCCESS)
        return SOLDER_OK;
    return solder_fail(error, SOLDER_FAILED, "cuBLAS cannot %s: %s (%s)", doing,
                       cublasGetStatusString(code), cublasGetStatusName(code));
}

/* In elements. That of an axis of size 1 is never followed, but cuBLAS checks it. */
static int64_t stride_of(const solder_array *array, int axis)
{
    if (array->ne[axis] == 1)
        return axis == 1 ? array->ne[0] : 0;
    return solder_array_stride(array, axis) / solder_format_bytes(array->format);
}

/* How much room a dense copy in `format` takes, or 0 if cuBLAS can read the array where it lies. */
static size_t copy_bytes(const solder_array *array, solder_format format)
{
    if (array->format == format && stride_of(array, 0) == (array->ne[0] > 1) &&
        stride_of(array, 1) >= array->ne[0])
        return 0;
    const size_t bytes = (size_t)(solder_array_count(array) * solder_format_bytes(format));
    return (bytes + TEMPORARY_ALIGNMENT - 1) / TEMPORARY_ALIGNMENT * TEMPORARY_ALIGNMENT;
}

/* Replaces the array by a copy in `*room`, if it needs one. */
static solder_status make_readable(const solder_cuda_launch *launch, solder_array *array,
                                   solder_format format, char **room)
{
    const solder_array original = *array;
    const size_t bytes = copy_bytes(array, format);
    if (bytes == 0)
        return SOLDER_OK;
    array->data = *room;
    array->nb = NULL;
    array->format = format;
    *room += bytes;
    return solder_cuda_convert(launch, &original, array);
}

/* Setting the stream resets the workspace, so the order matters. */
static solder_status ready_cublas(const solder_cuda_launch *launch, void *workspace)
{
    cublasHandle_t *cublas = &launch->program->cublas;
    cublasStatus_t code = *cublas ? CUBLAS_STATUS_SUCCESS : cublasCreate(cublas);
    if (code == CUBLAS_STATUS_SUCCESS)
        code = cublasSetStream(*cublas, launch->stream);
    if (code == CUBLAS_STATUS_SUCCESS)
        code = cublasSetWorkspace(*cublas, workspace, WORKSPACE_BYTES);
    return cublas_status(code, "start", launch->error);
}

static char *matrix_at(const solder_array *array, int64_t i2, int64_t i3)
{
    return array->data + i2 * solder_array_stride(array, 2) + i3 * solder_array_stride(array, 3);
}

/* One call multiplies each matrix of `w` along axis 2 by the member `place` of its run. */
static solder_status multiply(const solder_cuda_launch *launch, const Product *p, int64_t place,
                              int64_t i3)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF};
    const cudaDataType type = types[p->w.format];
    const int64_t run = p->x.ne[2] / p->w.ne[2], w3 = i3 / (p->x.ne[3] / p->w.ne[3]);
    const float one = 1, zero = 0;
    const cublasStatus_t code = cublasGemmStridedBatchedEx_64(
        launch->program->cublas, CUBLAS_OP_T, CUBLAS_OP_N, p->w.ne[1], p->x.ne[1], p->w.ne[0], &one,
        matrix_at(&p->w, 0, w3), type, stride_of(&p->w, 1), stride_of(&p->w, 2),
        matrix_at(&p->x, place, i3), type, stride_of(&p->x, 1), run * stride_of(&p->x, 2), &zero,
        matrix_at(&p->out, place, i3), CUDA_R_32F, stride_of(&p->out, 1),
        run * stride_of(&p->out, 2), p->w.ne[2], CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    return cublas_status(code, "multiply", launch->error);
}

static solder_status launch_product(const solder_cuda_launch *launch)
{
    solder_type formats[SOLDER_I64 + 1];
    solder_cuda_formats(launch->call->command, formats);
    Product p = {solder_bound_array(launch->call, formats, 0, 0),
                 solder_bound_array(launch->call, formats, 1, 0),
                 solder_bound_array(launch->call, formats, SOLDER_MAX_OPERANDS, 0)};
    const solder_format format = solder_cuda_product_format(launch->call->command, p.w.format);
    char *workspace = solder_cuda_temporary(launch, WORKSPACE_BYTES + copy_bytes(&p.w, format) +
                                                        copy_bytes(&p.x, format));
    if (!workspace)
        return launch->error->status;

    char *room = workspace + WORKSPACE_BYTES;
    solder_status status = make_readable(launch, &p.w, format, &room);
    if (status == SOLDER_OK)
        status = make_readable(launch, &p.x, format, &room);
    if (status == SOLDER_OK)
        status = ready_cublas(launch, workspace);
    for (int64_t i3 = 0; i3 < p.x.ne[3]; i3++)
        for (int64_t place = 0; place < p.x.ne[2] / p.w.ne[2] && status == SOLDER_OK; place++)
            status = multiply(launch, &p, place, i3);
    return status;
}

const solder_cuda_kernel solder_cuda_products[] = {{"mul_mat", launch_product, accepts}, {0}};
