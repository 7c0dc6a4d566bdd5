#include "runtime/device/cuda/layout.h"

#include "tests/support/random.h"
#include "tests/support/test.h"

static _Alignas(16) char memory[1 << 16];

static const void *const kernels[SOLDER_WALK_COUNT] = {[SOLDER_WALK_PLAIN_1] = memory};
static const void *const none[SOLDER_WALK_COUNT];

static solder_array dense(solder_format format, int64_t columns, int64_t rows)
{
    return (solder_array){memory, NULL, {columns, rows, 1, 1}, format};
}

/* The kernel copies `from` to an f32 array of the frame's shape. */
static Layout lay_out(const solder_port *from, const solder_array *frame, int64_t row,
                      solder_cuda_port *to)
{
    const solder_array target = dense(SOLDER_F32, solder_array_count(frame), 1);
    solder_port out;
    solder_cuda_port out_argument;
    solder_open_dense(&out, &target, NULL);
    const solder_cuda_use uses[] = {{from, to, NULL, 1, SOLDER_EACH_ELEMENT},
                                    {&out, &out_argument, NULL, 1, SOLDER_EACH_ELEMENT}};
    return solder_cuda_lay_out(
        &(solder_cuda_work){row > 0 ? none : kernels, {target.ne[0], row}, uses, 2, 0});
}

static solder_cuda_walk walk_for(solder_array array, solder_array frame, bool reduces)
{
    solder_port from;
    solder_cuda_port to;
    solder_open(&from, &array, NULL, &frame, "0123");
    return lay_out(&from, &frame, reduces ? frame.ne[0] : 0, &to).walk;
}

static solder_cuda_walk walk_along(solder_array array)
{
    return walk_for(array, array, true);
}

TEST(each_departure_from_a_plain_matrix_takes_the_next_walk_that_can_do_it)
{
    solder_array shifted = dense(SOLDER_F32, 1024, 3);
    shifted.data += sizeof(float);
    ck_assert_int_eq(walk_for(dense(SOLDER_F32, 1024, 1), dense(SOLDER_F32, 1024, 3), false),
                     SOLDER_WALK_PLAIN_1);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 1024, 3)), SOLDER_WALK_PLAIN_4);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 1024, 4096)), SOLDER_WALK_PLAIN_8);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 4096, 3)), SOLDER_WALK_PLAIN_16);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 4096 + 256, 3)), SOLDER_WALK_PLAIN_8);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 1020, 3)), SOLDER_WALK_VECTORS);
    ck_assert_int_eq(walk_along(dense(SOLDER_F16, 1024, 3)), SOLDER_WALK_VECTORS);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 1024, 70000)), SOLDER_WALK_VECTORS);
    ck_assert_int_eq(walk_for(dense(SOLDER_F32, 1, 3), dense(SOLDER_F32, 1024, 3), false),
                     SOLDER_WALK_VECTORS);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 1023, 3)), SOLDER_WALK_SCALARS);
    ck_assert_int_eq(walk_along(dense(SOLDER_I32, 1024, 3)), SOLDER_WALK_SCALARS);
    ck_assert_int_eq(walk_along(dense(SOLDER_F32, 16384, 3)), SOLDER_WALK_SCALARS);
    ck_assert_int_eq(walk_along(shifted), SOLDER_WALK_SCALARS);
}
END_TEST

TEST(a_stride_too_long_for_an_argument_winds)
{
    const int64_t near[] = {4, 1 << 30, 0, 0}, far[] = {4, (int64_t)1 << 31, 0, 0};
    for (int i = 0; i < 2; i++) {
        const solder_array array = {memory, i == 0 ? near : far, {8, 2, 1, 1}, SOLDER_F32};
        solder_port from;
        solder_cuda_port to;
        solder_open(&from, &array, NULL, &array, "0123");
        lay_out(&from, &array, 0, &to);
        ck_assert_int_eq(to.winds, i);
    }
}
END_TEST

TEST_EACH(the_blocks_cover_each_chunk_of_each_row_once, 40)
{
    const solder_array frame = dense(SOLDER_F32, 1 + _i * _i * 131, 1 + _i % 7);
    const solder_array row = dense(SOLDER_F32, frame.ne[0], 1);
    solder_port from;
    solder_cuda_port to;
    solder_open(&from, &row, NULL, &frame, "0123");
    const Layout layout = lay_out(&from, &frame, _i % 3 == 0 ? frame.ne[0] : 0, &to);
    const solder_cuda_grid *grid = &layout.grid;
    ck_assert_uint_eq(layout.threads[0] * layout.threads[1] % SOLDER_CUDA_WARP, 0);
    ck_assert_uint_ge((uint64_t)grid->chunks * grid->span, grid->size[0]);
    ck_assert_uint_lt((uint64_t)(grid->chunks - 1) * grid->span, grid->size[0]);
    ck_assert_uint_ge((uint64_t)layout.blocks[0] / grid->chunks * layout.blocks[1] *
                          layout.threads[1],
                      grid->size[1]);
    for (uint64_t block = 0; block < INT32_MAX; block += 1 + block / 2)
        ck_assert_uint_eq(((block * grid->chunk_magic >> 32) + block) >> grid->chunk_shift,
                          block / grid->chunks);
}
END_TEST

static bool agrees_with_seeking(const solder_port *from, const solder_cuda_port *to,
                                const uint32_t *size)
{
    for (int64_t position = 0; position < (int64_t)size[0] * size[1] * size[2] * size[3];
         position++) {
        int64_t offset = to->data - from->data, rest = position;
        for (int axis = 0; axis < 4; rest /= size[axis++])
            offset += rest % size[axis] * to->stride[axis];
        if (offset != solder_seek(from, position).offset)
            return false;
    }
    return true;
}

/* An array with gaps, repeated along some axes, and seen through a map that permutes or slices. */
TEST(a_port_that_does_not_wind_finds_what_the_cpu_finds)
{
    static const char *const orders[] = {"0123", "1023", "0213", "3-01"};
    Random random = {1};
    int winding = 0, rounds = 3000;
    for (int round = 0; round < rounds; round++) {
        int64_t nb[4];
        solder_array frame = {.format = SOLDER_POSITION},
                     array = {memory, nb, .format = SOLDER_F32};
        for (int axis = 0; axis < 4; axis++) {
            array.ne[axis] = 1 + below(&random, 4);
            frame.ne[axis] = array.ne[axis] * (1 + below(&random, 4) / 3);
            nb[axis] = axis == 0 ? 4 : nb[axis - 1] * array.ne[axis - 1] + 4L * below(&random, 2);
        }
        solder_port map, from;
        solder_cuda_port to;
        if (round % 4 == 1)
            solder_open_slice(&map, &frame, NULL, 1, frame.ne[1] - 1);
        else
            solder_open(&map, &frame, NULL, &frame, orders[below(&random, 4)]);
        solder_open(&from, &array, round % 2 ? &map : NULL, &frame, "0123");
        const Layout layout = lay_out(&from, &frame, round % 3 ? 0 : frame.ne[0], &to);
        winding += to.winds;
        ck_assert_msg(to.winds ? to.winding == &from
                               : agrees_with_seeking(&from, &to, layout.grid.size),
                      "round %d", round);
    }
    ck_assert(winding > 0 && winding < rounds / 2);
}
END_TEST
