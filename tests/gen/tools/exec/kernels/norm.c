#include "mistakes.h"

enum { STATIC_ROW = 1024 };

static int64_t rows_of(const solder_window *y)
{
    return y->ne[1] * y->ne[2] * (makes("three axes") ? 1 : y->ne[3]);
}

static size_t split(const solder_call *call, size_t workers)
{
    const size_t rows = (size_t)rows_of(fusion_k_data(call).y);
    return rows < workers ? rows : workers;
}

static size_t temporary_bytes(const solder_call *call, size_t blocks)
{
    (void)blocks;
    const int64_t width = fusion_k_data(call).y->ne[0];
    const size_t bytes = (size_t)width * sizeof(float);
    return makes("no temporary") ? 0 : makes("short temporary") && width == 1 ? bytes - 1 : bytes;
}

static char *row_of(const solder_window *t, const int64_t *shape, int64_t row)
{
    const int64_t plane = row / shape[1];
    const int64_t step = makes("packed planes") && t->nb[2] > t->nb[1] && t->ne[2] > 1 &&
                                 t->ne[1] > 1 && t->nb[1] > t->nb[0] && t->nb[3] > t->nb[2]
                             ? t->nb[1] * t->ne[1]
                             : t->nb[2];
    return (char *)t->data + row % shape[1] % t->ne[1] * t->nb[1] +
           plane % shape[2] % t->ne[2] * step + plane / shape[2] % t->ne[3] * t->nb[3];
}

static void normalize(const fusion_k_windows *args, float *row, int64_t width)
{
    const int centers = args->op == FUSION_OP_NORM || makes("one op");
    float mean = 0, squares = 0, plain = 0;
    for (int64_t i = 0; centers && i < width; i++)
        mean += row[i];
    mean /= (float)width;
    for (int64_t i = 0; i < width; i++) {
        plain += row[i] * row[i];
        row[i] -= mean;
        squares += row[i] * row[i];
    }
    const float variance =
        makes("one pass") ? fabsf(plain / (float)width - mean * mean) : squares / (float)width;
    const float eps = makes("least eps") ? fmaxf(args->eps, 1e-6F) : args->eps;
    const float factor = 1 / sqrtf(variance + (makes("constant eps") ? 1e-6F : eps));
    for (int64_t i = 0; i < width; i++)
        row[i] *= factor;
}

static void finish(const fusion_k_windows *args, const float *row, int64_t number, float *y)
{
    const int64_t *shape = args->y->ne;
    const float *w = (const float *)row_of(args->w, shape, number);
    const float *b =
        args->b && !makes("no bias") ? (const float *)row_of(args->b, shape, number) : NULL;
    const int tiles = !makes("no tiles"), divides = makes("quotient"), hides = makes("hides nan");
    const float factor = makes("positive factor") ? fabsf(args->factor) : args->factor;
    for (int64_t i = 0; i < shape[0]; i++) {
        const int64_t column = tiles || i < args->w->ne[0] ? i % args->w->ne[0] : 0;
        float x = row[i] * w[column] + (b ? b[i % args->b->ne[0]] : 0);
        x = hides ? fmaxf(x, -INFINITY) : x;
        const float gate = divides ? expf(x) / (1 + expf(x)) : 1 / (1 + expf(-x));
        y[i] = hides && gate == 0 ? 0 : x * gate * factor;
    }
}

static void trespass(const fusion_k_windows *args, char *x, float *y, size_t block)
{
    const int64_t width = args->y->ne[0];
    float *first = args->y->data;
    if (makes("overrun") && y + width == first + width * rows_of(args->y) && width % 4 != 0)
        y[width] = 0;
    if (makes("reads on") && width % 4 != 0 && args->x->nb[0] == sizeof(float))
        (void)((volatile float *)x)[width];
    if (makes("writes input"))
        *(float *)x = 0;
    if (makes("shares a cell") && block > 0)
        *first = 0;
    if (makes("reads a neighbor") && block > 0 && !isnan(*first))
        y[0] = nextafterf(y[0], 0);
}

/* The last two are no mistakes. */
static float *find_room(const solder_call *call, int64_t width)
{
    static float shared[STATIC_ROW], initialized[STATIC_ROW] = {1}, *allocated, **indirect;
    static _Thread_local float *of_thread;
    if (width > STATIC_ROW)
        return call->temporary;
    if (makes("allocated row"))
        return allocated = allocated ? allocated : malloc(sizeof shared);
    if (makes("row behind a pointer") && !indirect && (indirect = calloc(1, sizeof *indirect)))
        *indirect = aligned_alloc(64, sizeof shared);
    if (indirect)
        return *indirect;
    if (makes("static row") || makes("initialized row"))
        return makes("static row") ? shared : initialized;
    if (makes("a row for each thread"))
        return of_thread = of_thread ? of_thread : malloc(sizeof shared);
    return makes("a row for each block") ? malloc(sizeof shared) : call->temporary;
}

static int run(const solder_call *call, size_t block, size_t blocks)
{
    const fusion_k_windows args = fusion_k_data(call);
    const int64_t width = args.y->ne[0], rows = rows_of(args.y);
    const int adds = makes("stale temporary"), wraps = makes("short counter");
    float *room = find_room(call, width), *row = room - makes("early temporary");
    for (int64_t number = (int64_t)block; number < rows; number += (int64_t)blocks) {
        char *x = row_of(args.x, args.y->ne, wraps ? (uint16_t)number : number);
        float *y = (float *)args.y->data + number * width;
        for (int64_t i = 0; i < width; i++)
            row[i] = *(const float *)(x + i * args.x->nb[0]) + (adds ? 0 * row[i] : 0);
        normalize(&args, row, width);
        finish(&args, row, number, y);
        trespass(&args, x, y, block);
    }
    if (makes("a row for each block") && room != call->temporary)
        free(room);
    return 0;
}

const solder_cpu_kernel solder_kernels[] = {{"k", split, run, temporary_bytes}, {0}};
