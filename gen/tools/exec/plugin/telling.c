#include "gen/tools/exec/plugin/telling.h"

#include "gen/tools/exec/plugin/random.h"

#include <math.h>

bool telling_suits(ExecDataKind kind, NeedKind need)
{
    if (need == NEED_POSITIVE || need == NEED_NEGATIVE)
        return kind == DATA_SCALED || kind == DATA_OUTLIERS;
    if (need == NEED_MASK)
        return kind == DATA_MASKED || kind == DATA_MASKED_ROWS;
    return need == NEED_ANYTHING && kind != DATA_ORDINARY && kind != DATA_MASKED_ROWS &&
           kind != DATA_LAST_INDICES;
}

/* Rows take turns: only `chosen` is left, or the second half, or a random half, or the first. */
static bool is_masked(int64_t row, int64_t column, int64_t columns, int64_t chosen,
                      uint64_t *random)
{
    switch (row % 4) {
    case 0:
        return column != chosen;
    case 1:
        return column < columns / 2;
    case 2:
        return column != chosen && random_below(random, 2);
    default:
        return column > columns / 2;
    }
}

/* Loops treat their first and last few elements apart. */
static int64_t choose_column(const ExecData *data, int64_t row, int64_t columns, uint64_t *random)
{
    const int64_t places[] = {columns > 1, 0, columns - 1, random_below(random, columns)};
    return places[data->kind == DATA_SPRINKLED ? row / 2 % 4 : 3];
}

void make_telling(const ExecData *data, float *values, int64_t count, int64_t columns,
                  uint64_t *random)
{
    const float amount = (float)data->amount;
    for (int64_t i = 0, chosen = 0; i < count; i++) {
        const int64_t row = i / columns, column = i % columns;
        chosen = column == 0 ? choose_column(data, row, columns, random) : chosen;
        switch (data->kind) {
        case DATA_SCALED:
            values[i] *= amount;
            break;
        case DATA_OUTLIERS:
            values[i] *= column == chosen || random_below(random, 64) == 0 ? amount : 1;
            break;
        case DATA_SHIFTED:
            values[i] += amount;
            break;
        case DATA_TIES:
            values[i] = roundf(values[i] * 2) / 2;
            break;
        case DATA_ZERO_ROWS:
            values[i] = row % 2 == 0 && (count > columns || column < columns / 2) ? 0 : values[i];
            break;
        case DATA_MASKED:
            values[i] = is_masked(row, column, columns, chosen, random) ? -INFINITY : values[i];
            break;
        case DATA_MASKED_ROWS:
            values[i] = row % 2 == 0 ? -INFINITY : values[i];
            break;
        default:
            values[i] = row % 2 == 0 && column == chosen ? amount : values[i];
        }
    }
}
