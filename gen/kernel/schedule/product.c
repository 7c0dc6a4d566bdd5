/* The general product, which is right for any call and tuned for none. */
#include "gen/kernel/schedule/product.h"

#include "gen/kernel/schedule/blocks.h"

ProductShape constant_product_shape(LoopFunction *f, const solder_product *product, LoopExpr ids)
{
    ProductShape shape = {ids, .input_rows = loop_integer(f, LOOP_I32, product->input_rows),
                          .matrices = loop_integer(f, LOOP_I32, product->matrices),
                          .skips = loop_truth(f, product->skips)};
    for (int i = 0; i < 3; i++)
        shape.size[i] = loop_integer(f, LOOP_I32, product->size[i]);
    for (int i = 0; i < 2; i++) {
        shape.repeats[i] = loop_integer(f, LOOP_I32, product->repeats[i]);
        shape.id_stride[i] = loop_integer(f, LOOP_I32, product->id_stride[i]);
    }
    return shape;
}

ResultRow find_result_row(const ProductShape *shape, LoopExpr number)
{
    const LoopExpr plane = loop_let("plane", over(number, shape->size[0]));
    ResultRow row = {.at = {loop_let("i1", modulo(number, shape->size[0])),
                            loop_let("i2", modulo(plane, shape->size[1])),
                            loop_let("i3", over(plane, shape->size[1]))}};
    row.input = loop_let(
        "input_row", plus(modulo(row.at[0], shape->input_rows), times(plane, shape->input_rows)));
    row.is_first = below(row.at[0], shape->input_rows);
    return row;
}

MatrixChoice choose_matrix(const ProductShape *shape, const ResultRow *row,
                           const LoopArgument *call)
{
    const LoopExpr zero = like(shape->matrices, 0), routed = unequal(shape->matrices, zero);
    const MatrixChoice paired = {
        {over(row->at[1], shape->repeats[0]), over(row->at[2], shape->repeats[1])},
        loop_truth(zero->function, true)};
    if (loop_is(routed, false))
        return paired;
    LoopExpr place = loop_convert(zero, SCALAR_OF(LOOP_I64));
    for (int i = 0; i < 2; i++)
        place = plus(place, times(loop_convert(row->at[i], place->type), shape->id_stride[i]));
    const LoopExpr id = loop_let(
        "id", loop_select(routed, loop_load(SOLDER_I32, false, shape->ids, place, NULL), zero));
    const LoopExpr found =
        loop_let("found", loop_apply(OPERATOR_OR, negation(routed),
                                     both(negation(below(id, zero)), below(id, shape->matrices))));
    report_bad_index(call,
                     both(negation(found), negation(both(shape->skips, equal(id, like(id, -1))))));
    return (MatrixChoice){
        {loop_select(routed, loop_select(found, id, zero), paired.at[0]), paired.at[1]}, found};
}

static const LoopRecord PRODUCT = LOOP_RECORD(solder_product);
static const LoopField WEIGHTS = LOOP_FIELD(solder_product, weights, LOOP_BUFFER),
                       IDS = LOOP_FIELD(solder_product, ids, LOOP_BUFFER),
                       INPUT = LOOP_FIELD(solder_product, input, LOOP_BUFFER),
                       RESULT = LOOP_FIELD(solder_product, result, LOOP_BUFFER),
                       STRIDE = LOOP_FIELD(solder_product, stride, LOOP_I64),
                       COLUMNS = LOOP_FIELD(solder_product, columns, LOOP_I32),
                       ROWS = LOOP_FIELD(solder_product, rows, LOOP_I32),
                       SIZE = LOOP_FIELD(solder_product, size, LOOP_I32),
                       INPUT_ROWS = LOOP_FIELD(solder_product, input_rows, LOOP_I32),
                       REPEATS = LOOP_FIELD(solder_product, repeats, LOOP_I32),
                       MATRICES = LOOP_FIELD(solder_product, matrices, LOOP_I32),
                       ID_STRIDE = LOOP_FIELD(solder_product, id_stride, LOOP_I32),
                       SKIPS = LOOP_FIELD(solder_product, skips, LOOP_I32);

typedef struct {
    LoopFunction *f;
    const LoopArgument *call, *product;
} General;

/* `index` is -1 for a member that is no array. */
static LoopExpr member(const General *g, const LoopField *field, int index)
{
    return loop_argument(g->f, g->product, NULL, field,
                         index < 0 ? NULL : loop_integer(g->f, LOOP_I32, index));
}

static ProductShape shape_of(const General *g)
{
    const LoopExpr skips = member(g, &SKIPS, -1);
    return (ProductShape){member(g, &IDS, -1),
                          {member(g, &SIZE, 0), member(g, &SIZE, 1), member(g, &SIZE, 2)},
                          member(g, &INPUT_ROWS, -1),
                          {member(g, &REPEATS, 0), member(g, &REPEATS, 1)},
                          member(g, &MATRICES, -1),
                          {member(g, &ID_STRIDE, 0), member(g, &ID_STRIDE, 1)},
                          unequal(skips, like(skips, 0))};
}

static LoopExpr dot_product(const General *g, const TensorType *type, LoopExpr weights,
                            LoopExpr input, LoopExpr end)
{
    LoopFunction *f = g->f;
    const LoopExpr width = like(end, SOLDER_GPU_SUBGROUP);
    const LoopExpr sum = loop_variable(f, "sum", SCALAR_OF(LOOP_F32), 0, loop_real(f, 0));
    const LoopExpr column = loop_for("column", loop_builtin(f, BUILTIN_THREAD_X), end, width, 0);
    const LoopExpr weight = loop_let("weight", decode_element(type, weights, column));
    const LoopExpr x =
        loop_load(SOLDER_F32, false, member(g, &INPUT, -1), plus(input, column), NULL);
    loop_assign(sum, plus(sum, times(weight, x)));
    loop_end(f);
    return loop_subgroup("total", OPERATOR_ADD, sum, width);
}

LoopFunction *schedule_general_product(Arena *arena, const TensorType *type)
{
    LoopFunction *f = loop_function(arena, 1, SOLDER_GPU_SMALL_GROUP);
    General g = {f, .call = declare_call(f, "call")};
    g.product = loop_declare(f, (LoopArgument){"product", .record = &PRODUCT});
    const ProductShape shape = shape_of(&g);
    const LoopExpr number = loop_builtin(f, BUILTIN_GROUP_Y), rows = member(&g, &ROWS, -1),
                   columns = member(&g, &COLUMNS, -1);
    const LoopExpr teams = like(rows, SOLDER_GPU_SMALL_GROUP / SOLDER_GPU_SUBGROUP),
                   zero = like(rows, 0);
    const LoopExpr n = loop_let("n", plus(times(loop_builtin(f, BUILTIN_GROUP_X), teams),
                                          loop_builtin(f, BUILTIN_THREAD_Y)));
    const ResultRow row = find_result_row(&shape, number);
    loop_release(f);
    loop_wait(f);

    loop_paragraph(f, "");
    const MatrixChoice matrix = choose_matrix(&shape, &row, g.call);
    const LoopExpr offset =
        plus(times(member(&g, &STRIDE, 0), n), plus(times(member(&g, &STRIDE, 1), matrix.at[0]),
                                                    times(member(&g, &STRIDE, 2), matrix.at[1])));
    const LoopExpr live = loop_let("live", below(n, rows));
    const LoopExpr end = loop_let("end", loop_select(both(live, matrix.found), columns, zero));
    const LoopExpr weights = loop_let("weights", plus(member(&g, &WEIGHTS, -1), offset));
    const LoopExpr total = dot_product(&g, type, weights, times(row.input, columns), end);
    loop_if(both(live, equal(loop_builtin(f, BUILTIN_THREAD_X), zero)));
    loop_store(
        loop_load(SOLDER_F32, false, member(&g, &RESULT, -1), plus(times(number, rows), n), NULL),
        total, NULL);
    loop_end(f);
    loop_finish(f);
    return f;
}
