/* The kernels that start with a product, dense or routed. Each says how to finish its dots. */
#include "rules/kernels/list.h"
#include "rules/kernels/matmul.h"

typedef void Finish(const Product *product, const Dots *dots);

static Product product_of(const solder_window *weights, Finish *finish, const void *context)
{
    return (Product){{weights}, .rows = weights->ne[1], .finish = finish, .context = context};
}

static Matmul one_product(const solder_window *x, const solder_window *ids, Product product)
{
    return (Matmul){x, ids, {product}, .count = 1};
}

/* `biases` has a row for each expert, or is NULL. */
static void add_expert_bias(Piece piece, const solder_window *biases, const Dots *dots)
{
    if (biases && dots->expert != SKIPPED_EXPERT)
        loops()->add(piece.values, piece.values,
                     (const float *)window_at(biases, dots->expert, 0, 0) + dots->row, piece.count);
}

/* ---- One matrix ---- */

static void finish_plain(const Product *product, const Dots *dots)
{
    piece_store(dots->by_matrix[0], product->context);
}

static Matmul describe_product_encoded(const fusion_product_encoded_windows *args)
{
    return one_product(args->x_q8_1, NULL, product_of(args->w, finish_plain, args->y));
}

static Matmul describe_product_copy(const fusion_product_copy_windows *args)
{
    return one_product(args->x, NULL, product_of(args->w, finish_plain, args->y));
}

static Matmul describe_routed_encoded(const fusion_routed_encoded_windows *args)
{
    return one_product(args->x_q8_1, args->ids, product_of(args->w, finish_plain, args->y));
}

static void finish_product_tail(const Product *product, const Dots *dots)
{
    const fusion_product_tail_windows *args = product->context;
    Piece piece = dots->by_matrix[0];
    piece_multiply(piece, args->s);
    if (args->scaled)
        loops()->affine(piece.values, piece.values, args->factor, 0, piece.count);
    piece.shape = args->y->ne; /* the product may be reshaped here */
    piece_add(piece, args->first);
    piece_activate(piece, args->act);
    if (args->squared)
        loops()->multiply(piece.values, piece.values, piece.values, piece.count);
    piece_add(piece, args->second);
    piece_store(piece, args->y);
}

static Matmul describe_product_tail(const fusion_product_tail_windows *args)
{
    return one_product(args->x, NULL, product_of(args->w, finish_product_tail, args));
}

static void finish_routed_tail(const Product *product, const Dots *dots)
{
    const fusion_routed_tail_windows *args = product->context;
    const Piece piece = dots->by_matrix[0];
    piece_multiply(piece, args->expert_s);
    add_expert_bias(piece, args->expert_bias, dots);
    piece_multiply(piece, args->s);
    piece_add(piece, args->first);
    piece_add(piece, args->second);
    piece_store(piece, args->sum);
    if (args->y && dots->row + piece.count == product->rows) {
        const int64_t first = piece.first - dots->row;
        const Piece column = {(float *)args->y->data + first, piece.shape, first, product->rows};
        piece_normalize(column, (const float *)args->sum->data + first, args->eps, args->norm_w);
    }
}

static Matmul describe_routed_tail(const fusion_routed_tail_windows *args)
{
    Matmul matmul = one_product(args->x, args->ids, product_of(args->w, finish_routed_tail, args));
    matmul.whole_columns = args->y != NULL;
    return matmul;
}

DEFINE_KERNEL(product_encoded, Matmul, matmul)
DEFINE_KERNEL(product_copy, Matmul, matmul)
DEFINE_KERNEL(routed_encoded, Matmul, matmul)
DEFINE_KERNEL(product_tail, Matmul, matmul)
DEFINE_KERNEL(routed_tail, Matmul, matmul)

/* ---- Gate and up ---- */

typedef struct {
    solder_op op;
    float alpha, limit; /* of those ops that have them */
} Glu;

static void clamp_gate_and_up(Piece gate, Piece up, float limit)
{
    for (int64_t i = 0; i < gate.count; i++) {
        const float below = up.values[i] < limit ? up.values[i] : limit;
        gate.values[i] = gate.values[i] < limit ? gate.values[i] : limit;
        up.values[i] = below > -limit ? below : -limit;
    }
}

/* Leaves the result in the gate's piece, and returns that. */
static Piece apply_glu(Glu glu, const Dots *dots)
{
    const Piece gate = dots->by_matrix[0], up = dots->by_matrix[1];
    if (glu.op == FUSION_OP_SWIGLU_OAI || glu.op == FUSION_OP_SWIGLU_CLAMP)
        clamp_gate_and_up(gate, up, glu.limit);
    if (glu.op == FUSION_OP_SWIGLU_OAI) {
        loops()->affine(up.values, up.values, 1, 1, up.count);
        loops()->multiply(up.values, up.values, gate.values, up.count);
        loops()->affine(gate.values, gate.values, glu.alpha, 0, gate.count);
    }
    piece_activate(gate, glu.op == FUSION_OP_SWIGLU_OAI ? FUSION_OP_SIGMOID : glu.op);
    loops()->multiply(gate.values, gate.values, up.values, gate.count);
    return gate;
}

static Product two_matrices(const solder_window *gate, const solder_window *up, Finish *finish,
                            const void *context)
{
    return (Product){{gate, up}, .rows = gate->ne[1], .finish = finish, .context = context};
}

/* The gate's and up's weights are the two halves of one matrix. */
static Product packed_halves(const solder_window *weights, bool swapped, Finish *finish,
                             const void *context)
{
    Product product = two_matrices(weights, weights, finish, context);
    product.rows /= 2;
    product.first_row[swapped ? 0 : 1] = product.rows;
    return product;
}

static void finish_gate_up(const Product *product, const Dots *dots)
{
    const fusion_gate_up_windows *args = product->context;
    piece_multiply(dots->by_matrix[0], args->sg);
    piece_multiply(dots->by_matrix[1], args->su);
    piece_add(dots->by_matrix[0], args->bg);
    piece_add(dots->by_matrix[1], args->bu);
    piece_store(apply_glu((Glu){args->glu, args->alpha, args->limit}, dots), args->y);
}

static Matmul describe_gate_up(const fusion_gate_up_windows *args)
{
    return one_product(args->x, NULL, two_matrices(args->wg, args->wu, finish_gate_up, args));
}

static void finish_gate_up_sibling(const Product *product, const Dots *dots)
{
    const fusion_gate_up_sibling_windows *args = product->context;
    piece_store(apply_glu((Glu){args->glu, .limit = args->limit}, dots), args->y);
}

static Matmul describe_gate_up_sibling(const fusion_gate_up_sibling_windows *args)
{
    Matmul matmul =
        one_product(args->x, NULL, two_matrices(args->wg, args->wu, finish_gate_up_sibling, args));
    if (args->w)
        matmul.products[matmul.count++] = product_of(args->w, finish_plain, args->other);
    return matmul;
}

static void finish_packed_gate_up(const Product *product, const Dots *dots)
{
    const fusion_packed_gate_up_windows *args = product->context;
    const int64_t *ne = args->y->ne, packed[] = {args->w->ne[1], ne[1], ne[2], ne[3]};
    for (size_t matrix = 0; matrix < MOST_MATRICES; matrix++) {
        Piece piece = dots->by_matrix[matrix];
        piece.shape = packed;
        piece.first = piece.first / ne[0] * packed[0] + product->first_row[matrix] + dots->row;
        piece_add(piece, args->b);
    }
    piece_store(apply_glu((Glu){.op = args->glu}, dots), args->y);
}

static Matmul describe_packed_gate_up(const fusion_packed_gate_up_windows *args)
{
    return one_product(args->x, NULL,
                       packed_halves(args->w, args->swapped, finish_packed_gate_up, args));
}

static void finish_routed_packed(const Product *product, const Dots *dots)
{
    const fusion_routed_packed_gate_up_windows *args = product->context;
    piece_store(apply_glu((Glu){.op = args->glu}, dots), args->y);
}

static Matmul describe_routed_packed_gate_up(const fusion_routed_packed_gate_up_windows *args)
{
    return one_product(args->x, args->ids,
                       packed_halves(args->w, false, finish_routed_packed, args));
}

/* Each array has the gate's and then up's. */
static Piece finish_routed_glu(const Dots *dots, const solder_window *const *scales,
                               const solder_window *const *biases, Glu glu)
{
    for (size_t matrix = 0; matrix < MOST_MATRICES; matrix++) {
        piece_multiply(dots->by_matrix[matrix], scales[matrix]);
        add_expert_bias(dots->by_matrix[matrix], biases[matrix], dots);
    }
    return apply_glu(glu, dots);
}

#define FINISH_ROUTED_GLU(args, dots)                                          \
    finish_routed_glu(dots, (const solder_window *[]){(args)->sg, (args)->su}, \
                      (const solder_window *[]){(args)->bg, (args)->bu},       \
                      (Glu){(args)->glu, (args)->alpha, (args)->limit})

static void finish_routed_gate_up(const Product *product, const Dots *dots)
{
    const fusion_routed_gate_up_windows *args = product->context;
    piece_store(FINISH_ROUTED_GLU(args, dots), args->y);
}

static Matmul describe_routed_gate_up(const fusion_routed_gate_up_windows *args)
{
    return one_product(args->x, args->ids,
                       two_matrices(args->wg, args->wu, finish_routed_gate_up, args));
}

static void finish_routed_decode(const Product *product, const Dots *dots)
{
    const fusion_routed_gate_up_decode_windows *args = product->context;
    const Piece result = FINISH_ROUTED_GLU(args, dots);
    piece_store(result, args->y);
    piece_store(result, args->y_q8_1);
}

static Matmul describe_routed_gate_up_decode(const fusion_routed_gate_up_decode_windows *args)
{
    return one_product(args->x, args->ids,
                       two_matrices(args->wg, args->wu, finish_routed_decode, args));
}

DEFINE_KERNEL(gate_up, Matmul, matmul)
DEFINE_KERNEL(gate_up_sibling, Matmul, matmul)
DEFINE_KERNEL(packed_gate_up, Matmul, matmul)
DEFINE_KERNEL(routed_packed_gate_up, Matmul, matmul)
DEFINE_KERNEL(routed_gate_up, Matmul, matmul)
DEFINE_KERNEL(routed_gate_up_decode, Matmul, matmul)

/* ---- Several results ---- */

static void finish_sibling(const Product *product, const Dots *dots)
{
    const fusion_sibling_products_windows *args = product->context;
    const solder_window *biases[] = {args->b1, args->b2, args->b3};
    const solder_window *results[] = {args->y1, args->y2, args->y3};
    piece_add(dots->by_matrix[0], biases[dots->product]);
    piece_store(dots->by_matrix[0], results[dots->product]);
}

static Matmul describe_sibling_products(const fusion_sibling_products_windows *args)
{
    const solder_window *weights[] = {args->w1, args->w2, args->w3};
    Matmul matmul = {.x = args->x, .count = args->w3 ? 3 : 2};
    for (size_t i = 0; i < matmul.count; i++)
        matmul.products[i] = product_of(weights[i], finish_sibling, args);
    return matmul;
}

DEFINE_KERNEL(sibling_products, Matmul, matmul)
