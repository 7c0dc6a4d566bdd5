#include "rules/kernels/matmul.h"

#include "rules/kernels/types.h"

#include <errno.h>
#include <string.h>

/* A tile of weights stays in the cache while it meets a tile of columns. */
enum { TILE_ROWS = 64, TILE_COLUMNS = 16, ROW_GRANULE = 32, MOST_INPUTS = MOST_PRODUCTS };

/* Fetching ahead by hand pays for short rows. For a long one, the requests crowd each other. */
enum { SHORT_ROW_BYTES = 2560 };

/* A tile's columns of x, in the type that some weights take. */
typedef struct {
    enum ggml_type type;
    const void *columns[TILE_COLUMNS];
} Input;

typedef struct {
    const Matmul *matmul;
    int64_t shape[SOLDER_MAX_RANK]; /* of the results, but for their rows */
    Span columns;
    const void *sources[TILE_COLUMNS];
    int64_t experts[TILE_COLUMNS];
    Input inputs[MOST_INPUTS];
    size_t input_count;
    char *spare; /* the rest of the temporary */
} Tile;

/* NULL if ggml has no dot product for such weights. */
static const struct ggml_type_traits_cpu *traits_of(const solder_window *weights)
{
    const struct ggml_type_traits_cpu *traits =
        ggml_get_type_traits_cpu(type_in_ggml(weights->type));
    return traits->vec_dot ? traits : NULL;
}

static size_t matrix_count(const Product *product)
{
    return product->weights[1] ? 2 : 1;
}

static int64_t count_columns(const Matmul *matmul)
{
    return matmul->ids ? window_count(matmul->ids) : window_rows(matmul->x);
}

static size_t column_bytes(enum ggml_type type, const solder_window *x)
{
    return (ggml_row_size(type, x->ne[0]) + 63) & ~(size_t)63;
}

/* Blocks that share columns each convert them, so with enough columns it is those that are split.
 */
static bool splits_columns(const Matmul *matmul, size_t blocks)
{
    return matmul->whole_columns || count_columns(matmul) >= TILE_COLUMNS * (int64_t)blocks;
}

static bool has_dot_products(const Matmul *matmul)
{
    for (size_t i = 0; i < matmul->count; i++)
        for (size_t matrix = 0; matrix < matrix_count(&matmul->products[i]); matrix++)
            if (!traits_of(matmul->products[i].weights[matrix]))
                return false;
    return true;
}

size_t matmul_blocks(const Matmul *matmul, size_t workers)
{
    enum { MULTIPLIED_AT_ONCE = 4 };
    if (!has_dot_products(matmul))
        return 0;
    const int64_t columns = count_columns(matmul);
    int64_t rows = 0;
    for (size_t i = 0; i < matmul->count; i++)
        rows += matmul->products[i].rows * (int64_t)matrix_count(&matmul->products[i]);
    const int64_t units =
        splits_columns(matmul, workers) ? columns : matmul->products[0].rows / ROW_GRANULE;
    return blocks_for(units, rows * columns * matmul->x->ne[0] / MULTIPLIED_AT_ONCE, workers);
}

size_t matmul_room(const Matmul *matmul)
{
    size_t bytes = 0;
    for (size_t i = 0; i < matmul->count; i++)
        for (size_t matrix = 0; matrix < matrix_count(&matmul->products[i]); matrix++) {
            const struct ggml_type_traits_cpu *traits =
                traits_of(matmul->products[i].weights[matrix]);
            bytes += traits ? column_bytes(traits->vec_dot_type, matmul->x) : 0;
        }
    return bytes * (size_t)lesser(TILE_COLUMNS, count_columns(matmul));
}

/* Finds each column's input and expert. Returns false if there is no such expert. */
static bool locate_columns(Tile *tile)
{
    const solder_window *x = tile->matmul->x, *ids = tile->matmul->ids;
    for (int64_t column = tile->columns.first, i = 0; column < tile->columns.end; column++, i++) {
        if (!ids) {
            tile->sources[i] = window_row(x, column);
            continue;
        }
        const int64_t choice = column % ids->ne[0], token = column / ids->ne[0];
        tile->sources[i] = window_at(x, choice % x->ne[1], token, 0);
        tile->experts[i] = index_at(ids, choice, token, 0);
        if (tile->experts[i] < SKIPPED_EXPERT ||
            tile->experts[i] >= tile->matmul->products[0].weights[0]->ne[2])
            return false;
    }
    return true;
}

/* Converts a column once, however many matrices and experts it meets. */
static const Input *input_as(Tile *tile, enum ggml_type type)
{
    for (size_t i = 0; i < tile->input_count; i++)
        if (tile->inputs[i].type == type)
            return &tile->inputs[i];

    const solder_window *x = tile->matmul->x;
    Input *input = &tile->inputs[tile->input_count++];
    input->type = type;
    for (int64_t i = 0; i < tile->columns.end - tile->columns.first; i++) {
        if (type == type_in_ggml(x->type)) {
            input->columns[i] = tile->sources[i];
        } else if (i > 0 && tile->sources[i] == tile->sources[i - 1]) {
            input->columns[i] = input->columns[i - 1];
        } else {
            ggml_get_type_traits_cpu(type)->from_float(tile->sources[i], tile->spare, x->ne[0]);
            input->columns[i] = tile->spare;
            tile->spare += column_bytes(type, x);
        }
    }
    return input;
}

/* With no `ids`, each matrix of a batch serves an equal share of the planes of x. */
static const char *find_weights(const Tile *tile, const solder_window *weights, int64_t row,
                                int64_t column)
{
    if (tile->matmul->ids || weights->ne[2] * weights->ne[3] == 1)
        return window_at(weights, row, tile->experts[column - tile->columns.first], 0);
    const int64_t *ne = tile->matmul->x->ne, plane = column / ne[1];
    return window_at(weights, row, plane % ne[2] / (ne[2] / weights->ne[2]),
                     plane / ne[2] / (ne[3] / weights->ne[3]));
}

static void find_dots(Tile *tile, const solder_window *weights, int64_t row, int64_t column,
                      Piece dots)
{
    const int64_t i = column - tile->columns.first;
    if (tile->experts[i] == SKIPPED_EXPERT) {
        memset(dots.values, 0, (size_t)dots.count * sizeof *dots.values);
        return;
    }
    const struct ggml_type_traits_cpu *traits = traits_of(weights);
    const void *input = input_as(tile, traits->vec_dot_type)->columns[i];
    const char *first = find_weights(tile, weights, row, column);
    const int64_t stride = weights->nb[1];
    const int length = (int)weights->ne[0];
    const bool fetches = stride <= SHORT_ROW_BYTES && (i == 0 || tile->matmul->ids);
    for (int64_t r = 0; r < dots.count; r++) {
        fetch_ahead(first + r * stride, fetches ? (size_t)stride : 0);
        traits->vec_dot(length, &dots.values[r], 0, first + r * stride, 0, input, 0, 1);
    }
}

static void multiply_rows(Tile *tile, const Product *product, int64_t row, int64_t count,
                          int64_t column)
{
    float values[MOST_MATRICES][TILE_ROWS];
    Dots dots = {.product = (size_t)(product - tile->matmul->products),
                 .row = row,
                 .expert = tile->experts[column - tile->columns.first]};
    for (size_t matrix = 0; matrix < matrix_count(product); matrix++) {
        dots.by_matrix[matrix] =
            (Piece){values[matrix], tile->shape, column * product->rows + row, count};
        find_dots(tile, product->weights[matrix], product->first_row[matrix] + row, column,
                  dots.by_matrix[matrix]);
    }
    product->finish(product, &dots);
}

static void multiply_tile(Tile *tile, const Product *product, Span rows)
{
    const Span columns = tile->columns;
    tile->shape[0] = product->rows;
    if (tile->matmul->ids) /* experts share no weights, and each is best read in one sweep */
        for (int64_t column = columns.first; column < columns.end; column++)
            for (int64_t row = rows.first; row < rows.end; row += TILE_ROWS)
                multiply_rows(tile, product, row, lesser(TILE_ROWS, rows.end - row), column);
    else
        for (int64_t row = rows.first; row < rows.end; row += TILE_ROWS)
            for (int64_t column = columns.first; column < columns.end; column++)
                multiply_rows(tile, product, row, lesser(TILE_ROWS, rows.end - row), column);
}

int matmul_compute(const Matmul *matmul, void *temporary, size_t block, size_t blocks)
{
    if (!has_dot_products(matmul))
        return ENOTSUP;
    const solder_window *x = matmul->x;
    const bool by_columns = splits_columns(matmul, blocks);
    const int64_t all = count_columns(matmul);
    const Span columns = by_columns ? share_of(all, 1, block, blocks) : (Span){0, all};

    for (int64_t first = columns.first; first < columns.end; first += TILE_COLUMNS) {
        Tile tile = {matmul,
                     {0, matmul->ids ? matmul->ids->ne[0] : x->ne[1], x->ne[2], x->ne[3]},
                     {first, lesser(first + TILE_COLUMNS, columns.end)},
                     .spare = temporary};
        if (!locate_columns(&tile))
            return ERANGE;
        for (size_t i = 0; i < matmul->count; i++) {
            const Product *product = &matmul->products[i];
            multiply_tile(&tile, product,
                          by_columns ? (Span){0, product->rows}
                                     : share_of(product->rows, ROW_GRANULE, block, blocks));
        }
    }
    return 0;
}
