/* Written by `solder gen`. Edit the rules, not this file. */
#include "example.h"

#include <solder/shapes.h>

#if SOLDER_ABI != 1
#error "this file was generated for another version of Solder; generate it again"
#endif

/*
 * /// The norm is never stored.
 * rule rms_mul {
 *     n = rms_norm(x)
 *     y = mul(n, w)
 *     where w.ne[0] == x.ne[0]
 *     emit rms_mul(in x, in w: broadcast, out y: reuses(x), eps = n.eps)
 * }
 */
typedef struct {
    solder_id n, y; /* covered */
    solder_id x, w;
} form_rms_mul;

static void match_rms_mul(solder_match *match, solder_id anchor)
{
    const solder_tensor *const t = match->scene.tensors;
    const solder_id y = anchor;
    if (match->inner_op[t[y].src[0]] != EXAMPLE_OP_RMS_NORM
            && match->inner_op[t[y].src[1]] != EXAMPLE_OP_RMS_NORM) {
        SOLDER_MISS(match, 0, y);
        return;
    }

    /* The operands of y as written, then commuted. */
    int swap_y = -1;
next_swap_y:
    if (!solder_has_order(t, y, ++swap_y))
        return;
    const solder_id n = t[y].src[swap_y];
    if (match->inner_op[n] != EXAMPLE_OP_RMS_NORM) {
        SOLDER_MISS(match, 1, n);
        goto next_swap_y;
    }
    const solder_id w = t[y].src[1 - swap_y];
    const solder_id x = t[n].src[0];
    /* w.ne[0] == x.ne[0] */
    if (match->sized && t[w].ne[0] != t[x].ne[0]) {
        SOLDER_MISS(match, 2, w);
        goto next_swap_y;
    }
    const form_rms_mul form = {n, y, x, w};
    solder_offer(match, &form);
    goto next_swap_y;
}

static bool plan_rms_mul(solder_group *group, const void *found)
{
    const solder_tensor *const t = group->scene.tensors;
    const form_rms_mul *const form = (const form_rms_mul *)found;
    const solder_id n = form->n;
    const solder_id y = form->y;
    const solder_id x = form->x;
    const solder_id w = form->w;

    static const solder_parameter in_x = {"x", 0, SOLDER_READ, NULL, NULL};
    static const solder_parameter in_w = {"w", 1, SOLDER_READ, NULL, NULL};
    static const char *const y_reuses[] = {"x", NULL};
    static const solder_parameter out_y = {"y", 2, SOLDER_WRITE, y_reuses, NULL};
    solder_emit(group, EXAMPLE_KERNEL_RMS_MUL, "rms_mul");
    solder_bind(group, &in_x, x);
    solder_bind(group, &in_w, w);
    solder_bind(group, &out_y, y);
    solder_passed *const passed = solder_pass(group, 1);
    if (!passed)
        return false;
    solder_set_float(&passed[0], "eps", (double)solder_param_float(&t[n], 0 /* eps */));

    if (!solder_passes_guards(group))
        return false;

    SOLDER_CHECK_BINDING(group, 3, x, t[x].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_CHECK_BINDING(group, 5, w, t[w].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_CHECK_BINDING(group, 7, y, t[y].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_REFUSE_IF(group, 9, n, t[n].type != EXAMPLE_TYPE_F32);
    SOLDER_REFUSE_IF(group, 10, n, (t[n].param_mask & ~0x1U) != 0);
    SOLDER_REFUSE_IF(group, 11, n, !solder_same_shape(&t[n], &t[y]));
    SOLDER_REFUSE_IF(group, 12, y, (t[y].param_mask & ~0x0U) != 0);
    return true;
}

static const solder_op anchors_rms_mul[] = {EXAMPLE_OP_MUL, SOLDER_OP_LEAF};
static const char *const slots_rms_mul[] = {"n", "y", "x", "w"};
static const solder_rule rule_rms_mul = {
    "rms_mul", 0 /* priority */, anchors_rms_mul, slots_rms_mul,
    4 /* slots */, 2 /* covered */, match_rms_mul, plan_rms_mul,
};

/*
 * rule product_bias {
 *     s = add?(mul_mat(w, x), b)
 *     optional { n = rms_norm(s) }
 *     emit product_bias(in w: any, in x, in b, out s, out n, eps = n.eps)
 * }
 */
typedef struct {
    solder_id mul_mat, s_add, n; /* covered */
    solder_id w, x, b, s;
} form_product_bias;

static void match_product_bias(solder_match *match, solder_id anchor)
{
    const solder_id mul_mat = anchor;

    /* Each user of mul_mat as s_add, then none. */
    solder_users users_of_mul_mat = solder_users_or_none(match, mul_mat, true);
next_users_of_mul_mat:
    if (!solder_next_user(match, &users_of_mul_mat))
        return;
    const solder_id s_add = users_of_mul_mat.at;
    if (s_add != SOLDER_NONE && match->op[s_add] != EXAMPLE_OP_ADD) {
        SOLDER_MISS(match, 0, s_add);
        goto next_users_of_mul_mat;
    }
    const solder_tensor *const t = match->scene.tensors;
    const int swap_s_add = s_add != SOLDER_NONE && t[s_add].src[0] != mul_mat;
    if (s_add != SOLDER_NONE && t[s_add].src[swap_s_add] != mul_mat) {
        SOLDER_MISS(match, 1, s_add);
        goto next_users_of_mul_mat;
    }

    /* With block_1, then without. */
    int skip_block_1 = -1;
next_skip_block_1:
    if (++skip_block_1 == 2)
        goto next_users_of_mul_mat;
    const bool skip_s_add = users_of_mul_mat.at == SOLDER_NONE;
    const solder_id s = skip_s_add ? mul_mat : s_add;

    /* Each user of s as n. */
    solder_users users_of_s = solder_users_of(match, s, !skip_block_1);
next_users_of_s:
    if (!solder_next_user(match, &users_of_s))
        goto next_skip_block_1;
    const solder_id n = users_of_s.at;
    if (n != SOLDER_NONE && match->op[n] != EXAMPLE_OP_RMS_NORM) {
        SOLDER_MISS(match, 2, n);
        goto next_users_of_s;
    }
    const solder_id x = t[mul_mat].src[1];
    const solder_id w = t[mul_mat].src[0];
    const solder_id b = s_add != SOLDER_NONE ? t[s_add].src[1 - swap_s_add] : SOLDER_NONE;
    const form_product_bias form = {mul_mat, s_add, n, w, x, b, s};
    solder_offer(match, &form);
    goto next_users_of_s;
}

static bool plan_product_bias(solder_group *group, const void *found)
{
    const solder_tensor *const t = group->scene.tensors;
    const form_product_bias *const form = (const form_product_bias *)found;
    const solder_id mul_mat = form->mul_mat;
    const solder_id s_add = form->s_add;
    const solder_id n = form->n;
    const solder_id w = form->w;
    const solder_id x = form->x;
    const solder_id b = form->b;
    const solder_id s = form->s;

    static const solder_parameter in_w = {"w", 0, SOLDER_READ, NULL, NULL};
    static const solder_parameter in_x = {"x", 1, SOLDER_READ, NULL, NULL};
    static const solder_parameter in_b = {"b", 2, SOLDER_READ, NULL, NULL};
    static const solder_parameter out_s = {"s", 3, SOLDER_WRITE, NULL, NULL};
    static const solder_parameter out_n = {"n", 4, SOLDER_WRITE, NULL, NULL};
    solder_emit(group, EXAMPLE_KERNEL_PRODUCT_BIAS, "product_bias");
    solder_bind(group, &in_w, w);
    solder_bind(group, &in_x, x);
    solder_bind(group, &in_b, b);
    solder_bind(group, &out_s, s);
    solder_bind(group, &out_n, n);
    solder_passed *const passed = solder_pass(group, 1);
    if (!passed)
        return false;
    solder_set_float(&passed[0], "eps",
            (double)(n != SOLDER_NONE ? solder_param_float(&t[n], 0 /* eps */) : 0.0f));

    if (!solder_passes_guards(group))
        return false;

    SOLDER_REFUSE_IF(group, 3, w, !solder_is_contiguous(&t[w]));
    SOLDER_CHECK_BINDING(group, 4, x, t[x].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_CHECK_OPTIONAL(group, 6, b, t[b].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_CHECK_BINDING(group, 8, s, t[s].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_CHECK_OPTIONAL(group, 10, n, t[n].type != EXAMPLE_TYPE_F32, SOLDER_CONTIGUOUS);
    SOLDER_REFUSE_IF(group, 12, mul_mat, t[mul_mat].type != EXAMPLE_TYPE_F32);
    SOLDER_REFUSE_IF(group, 13, mul_mat, (t[mul_mat].param_mask & ~0x0U) != 0);
    SOLDER_REFUSE_IF(group, 14, s_add, s_add != SOLDER_NONE && t[s_add].type != EXAMPLE_TYPE_F32);
    SOLDER_REFUSE_IF(group, 15, mul_mat,
            s_add != SOLDER_NONE && !solder_same_shape(&t[mul_mat], &t[s_add]));
    SOLDER_REFUSE_IF(group, 16, b, s_add != SOLDER_NONE && !solder_same_shape(&t[b], &t[s_add]));
    SOLDER_REFUSE_IF(group, 17, s_add, s_add != SOLDER_NONE && (t[s_add].param_mask & ~0x0U) != 0);
    SOLDER_REFUSE_IF(group, 18, n, n != SOLDER_NONE && (t[n].param_mask & ~0x1U) != 0);
    return true;
}

static const solder_op anchors_product_bias[] = {EXAMPLE_OP_MUL_MAT, SOLDER_OP_LEAF};
static const char *const slots_product_bias[] = {"mul_mat", "s_add", "n", "w", "x", "b", "s"};
static const solder_rule rule_product_bias = {
    "product_bias", 0 /* priority */, anchors_product_bias, slots_product_bias,
    7 /* slots */, 3 /* covered */, match_product_bias, plan_product_bias,
};

static const solder_rule *const example_rule_list[] = {
    &rule_rms_mul,
    &rule_product_bias,
    NULL,
};

const solder_rules example_rules = {
    1 /* ABI */ | SOLDER_MATCHES_STRUCTURE, &example_dialect, example_rule_list,
    sizeof example_rule_list / sizeof *example_rule_list - 1,
};

/* ---- The small op table ---- */

static const char *const example_operands_like_add[] = {"a", "b", NULL};
static const char *const example_operands_like_mul_mat[] = {"w", "x", NULL};
static const char *const example_operands_like_rms_norm[] = {"x", NULL};

static const solder_op_info example_dialect_ops[] = {
    /* name, flags, operands, and which are optional; destinations; written */
    {"add", 0, 2, example_operands_like_add, 0, 0, 0},
    {"mul", 0, 2, example_operands_like_add, 0, 0, 0},
    {"mul_mat", 0, 2, example_operands_like_mul_mat, 0, 0, 0},
    {"rms_norm", 0, 1, example_operands_like_rms_norm, 0, 0, 0},
};

static const solder_type_info example_dialect_types[] = {
    /* name, elements in a block, its bytes */
    {"f32", 1, 4},
    {"f16", 1, 2},
};

const solder_dialect example_dialect = {
    "small", SOLDER_RELEASE(1, 0, 0), example_dialect_ops, 4, example_dialect_types, 2,
};

