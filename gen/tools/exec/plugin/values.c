#include "gen/tools/exec/plugin/values.h"

#include <ggml-cpu.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STRETCH = 256 }; /* whole blocks of every type */

/* Elements that lie side by side. Zero it and set `layout`. */
typedef struct {
    const struct ggml_tensor *layout;
    int64_t first, count;
    size_t offset, bytes;
} Stretch;

size_t values_row_offset(const struct ggml_tensor *layout, int64_t row)
{
    const int64_t plane = row / layout->ne[1];
    return (size_t)(row % layout->ne[1]) * layout->nb[1] +
           (size_t)(plane % layout->ne[2]) * layout->nb[2] +
           (size_t)(plane / layout->ne[2]) * layout->nb[3];
}

static bool next_stretch(Stretch *stretch)
{
    const struct ggml_tensor *layout = stretch->layout;
    const int64_t total = ggml_nelements(layout), block = ggml_blck_size(layout->type);
    stretch->first += stretch->count;
    if (stretch->first >= total)
        return false;

    const int64_t column = stretch->first % layout->ne[0];
    const int64_t adjacent = ggml_is_contiguous(layout)        ? total - stretch->first
                             : ggml_is_contiguous_rows(layout) ? layout->ne[0] - column
                                                               : block;
    stretch->count = adjacent < STRETCH ? adjacent : STRETCH;
    stretch->bytes = ggml_row_size(layout->type, stretch->count);
    stretch->offset = values_row_offset(layout, stretch->first / layout->ne[0]) +
                      (size_t)(column / block) * layout->nb[0];
    return true;
}

Element values_element(const struct ggml_tensor *layout)
{
    static const char *const NAMES[] = {"f32", "f16", "bf16", "f64", "i8", "i16", "i32", "i64"};
    const char *name = ggml_type_name(layout->type);
    Element element = 0;
    while (element < ELEMENT_ENCODED && strcmp(NAMES[element], name) != 0)
        element++;
    return element;
}

bool values_are_integers(const struct ggml_tensor *layout)
{
    const Element element = values_element(layout);
    return element >= ELEMENT_I8 && element <= ELEMENT_I64;
}

static double read_number(Element element, const void *data, int64_t index)
{
    switch (element) {
    case ELEMENT_F32:
        return ((const float *)data)[index];
    case ELEMENT_F64:
        return ((const double *)data)[index];
    case ELEMENT_I16:
        return ((const int16_t *)data)[index];
    case ELEMENT_I32:
        return ((const int32_t *)data)[index];
    case ELEMENT_I64:
        return (double)((const int64_t *)data)[index];
    default: /* i8, and the block types that are mostly i8 and that ggml cannot decode */
        return ((const int8_t *)data)[index];
    }
}

static void read_stretch(const Stretch *stretch, const char *data, double *numbers)
{
    const Element element = values_element(stretch->layout);
    const ggml_to_float_t decode = ggml_get_type_traits(stretch->layout->type)->to_float;
    float decoded[STRETCH];
    if (decode)
        decode(data + stretch->offset, decoded, stretch->count);
    for (int64_t i = 0; i < stretch->count; i++)
        numbers[i] = decode ? decoded[i] : read_number(element, data + stretch->offset, i);
}

static bool next_unequal(Stretch *stretch, const char *got, const char *expected)
{
    while (next_stretch(stretch))
        if (memcmp(got + stretch->offset, expected + stretch->offset, stretch->bytes) != 0)
            return true;
    return false;
}

/* A few elements may all be small by chance, where the terms that made them were not. */
static double typical_size(const struct ggml_tensor *layout, const char *got, const char *expected)
{
    double squares = 0, count = 0, numbers[STRETCH];
    for (Stretch stretch = {.layout = layout}; next_unequal(&stretch, got, expected);) {
        read_stretch(&stretch, expected, numbers);
        for (int64_t i = 0; i < stretch.count; i++)
            if (isfinite(numbers[i])) {
                squares += numbers[i] * numbers[i];
                count++;
            }
    }
    return count > 0 ? sqrt(squares / count) + 0.1 / count : 1;
}

Difference values_compare(const struct ggml_tensor *layout, const char *got, const char *expected)
{
    const double size = typical_size(layout, got, expected);
    const bool exact = values_are_integers(layout);
    Difference difference = {0};
    double squares = 0, count = 0, ours[STRETCH], theirs[STRETCH];
    for (Stretch stretch = {.layout = layout}; next_unequal(&stretch, got, expected);) {
        read_stretch(&stretch, got, ours);
        read_stretch(&stretch, expected, theirs);
        count += (double)stretch.count;
        for (int64_t i = 0; i < stretch.count; i++) {
            if (ours[i] == theirs[i] || isnan(theirs[i]))
                continue;
            const double gap = fabs(ours[i] - theirs[i]);
            const double error =
                exact || !isfinite(gap) ? INFINITY : gap / (fabs(theirs[i]) + size);
            squares += isinf(error) ? error : gap * gap;
            if (error > difference.largest)
                difference = (Difference){error, 0, stretch.first + i, ours[i], theirs[i], 0};
        }
    }
    difference.average = count > 0 ? sqrt(squares / count) / size : 0;
    difference.count = count;
    return difference;
}

Magnitude values_magnitude(const struct ggml_tensor *layout, const char *data)
{
    double squares = 0, peaks = 0, numbers[STRETCH];
    for (Stretch stretch = {.layout = layout}; next_stretch(&stretch);) {
        double peak = 0;
        read_stretch(&stretch, data, numbers);
        for (int64_t i = 0; i < stretch.count; i++)
            if (isfinite(numbers[i])) {
                squares += numbers[i] * numbers[i];
                peak = fmax(peak, fabs(numbers[i]));
            }
        peaks += peak * peak * (double)stretch.count;
    }
    const double count = fmax(1, (double)ggml_nelements(layout));
    return (Magnitude){sqrt(squares / count), sqrt(peaks / count)};
}

bool values_any_finite(const struct ggml_tensor *layout, const char *data)
{
    double numbers[STRETCH];
    for (Stretch stretch = {.layout = layout}; next_stretch(&stretch);) {
        read_stretch(&stretch, data, numbers);
        for (int64_t i = 0; i < stretch.count; i++)
            if (isfinite(numbers[i]))
                return true;
    }
    return false;
}

void values_pack(struct ggml_tensor *tensor, char *data)
{
    for (Stretch stretch = {.layout = tensor}; next_stretch(&stretch);)
        memcpy(data + ggml_row_size(tensor->type, stretch.first),
               (const char *)tensor->data + stretch.offset, stretch.bytes);
    tensor->data = data;
    tensor->nb[0] = ggml_type_size(tensor->type);
    tensor->nb[1] = ggml_row_size(tensor->type, tensor->ne[0]);
    for (int axis = 2; axis < GGML_MAX_DIMS; axis++)
        tensor->nb[axis] = tensor->nb[axis - 1] * (size_t)tensor->ne[axis - 1];
}

void values_copy(const struct ggml_tensor *layout, char *to, const char *from)
{
    for (Stretch stretch = {.layout = layout}; next_stretch(&stretch);)
        memcpy(to + stretch.offset, from + stretch.offset, stretch.bytes);
}

void values_mark(const struct ggml_tensor *layout, char *data)
{
    for (Stretch stretch = {.layout = layout}; next_stretch(&stretch);)
        memset(data + stretch.offset, 1, stretch.bytes);
}

bool values_are_floats(const struct ggml_tensor *layout)
{
    return values_element(layout) <= ELEMENT_BF16;
}

bool values_are_equal(const struct ggml_tensor *layout, const char *one, const char *other)
{
    return !next_unequal(&(Stretch){.layout = layout}, one, other);
}

void values_read(const struct ggml_tensor *layout, const char *data, double *numbers)
{
    for (Stretch stretch = {.layout = layout}; next_stretch(&stretch);)
        read_stretch(&stretch, data, numbers + stretch.first);
}

void values_write(const struct ggml_tensor *layout, char *data, const double *numbers)
{
    const ggml_from_float_t narrow = ggml_get_type_traits_cpu(layout->type)->from_float;
    float floats[STRETCH];
    for (Stretch stretch = {.layout = layout}; next_stretch(&stretch);) {
        for (int64_t i = 0; i < stretch.count; i++)
            floats[i] = (float)numbers[stretch.first + i];
        if (layout->type == GGML_TYPE_F32)
            memcpy(data + stretch.offset, floats, stretch.bytes);
        else
            narrow(floats, data + stretch.offset, stretch.count);
    }
}

bool values_repeat_in_a_row(const struct ggml_tensor *indices, int64_t bound)
{
    int64_t *last_row = calloc((size_t)bound + 1, sizeof *last_row); /* counted from 1 */
    bool repeats = !last_row;
    double numbers[STRETCH];
    for (Stretch stretch = {.layout = indices}; !repeats && next_stretch(&stretch);) {
        read_stretch(&stretch, indices->data, numbers);
        for (int64_t i = 0; i < stretch.count; i++) {
            const int64_t row = (stretch.first + i) / indices->ne[0] + 1;
            if (numbers[i] < 0 || numbers[i] >= (double)bound)
                continue;
            repeats |= last_row[(int64_t)numbers[i]] == row;
            last_row[(int64_t)numbers[i]] = row;
        }
    }
    free(last_row);
    return repeats;
}
