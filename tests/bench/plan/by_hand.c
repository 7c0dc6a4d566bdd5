/* The peer: common.solder as a careful person would match it, with every check that the rules
 * imply, cheapest first. It feeds the same planner, so only the matchers differ. */
#include "tests/bench/plan/by_hand.h"

#include "bench/common.h"

#include <solder/match.h>

typedef struct {
    solder_id y, inner, innermost, x, w, b;
} Form;

enum { NONE = SOLDER_NONE };

typedef const solder_tensor *Tensors;

/* ---- Structure ---- */

static inline bool is(Tensors t, solder_id id, solder_op op)
{
    return t[id].match_op == op;
}

static void match_norm_scale(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    for (int side = 0; side < 2; side++) {
        const solder_id n = t[y].src[side];
        if (is(t, n, COMMON_OP_RMS_NORM))
            solder_offer(match, &(Form){y, n, NONE, t[n].src[0], t[y].src[!side], NONE});
    }
}

static void match_norm_scale_bias(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    for (int outer = 0; outer < 2; outer++) {
        const solder_id m = t[y].src[outer];
        if (!is(t, m, COMMON_OP_MUL))
            continue;
        for (int side = 0; side < 2; side++) {
            const solder_id n = t[m].src[side];
            if (is(t, n, COMMON_OP_RMS_NORM))
                solder_offer(match,
                             &(Form){y, m, n, t[n].src[0], t[m].src[!side], t[y].src[!outer]});
        }
    }
}

static void match_residual_norm(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    for (int side = 0; side < 2; side++) {
        const solder_id n = t[y].src[side];
        if (!is(t, n, COMMON_OP_RMS_NORM) || !is(t, t[n].src[0], COMMON_OP_ADD))
            continue;
        const solder_id s = t[n].src[0];
        solder_offer(match, &(Form){y, n, s, t[s].src[0], t[y].src[!side], t[s].src[1]});
        solder_offer(match, &(Form){y, n, s, t[s].src[1], t[y].src[!side], t[s].src[0]});
    }
}

static void match_product_bias(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    for (int side = 0; side < 2; side++) {
        const solder_id m = t[y].src[side];
        if (is(t, m, COMMON_OP_MUL_MAT))
            solder_offer(match, &(Form){y, m, NONE, t[m].src[1], t[m].src[0], t[y].src[!side]});
    }
}

static void match_gate_up(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    const solder_id gate = t[y].src[0];
    const solder_id up = t[y].src[1];
    if (up != NONE && is(t, gate, COMMON_OP_MUL_MAT) && is(t, up, COMMON_OP_MUL_MAT) &&
        t[gate].src[1] == t[up].src[1])
        solder_offer(match, &(Form){y, gate, up, t[up].src[1], t[gate].src[0], t[up].src[0]});
}

static void match_activation_gate(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    for (int side = 0; side < 2; side++) {
        const solder_id a = t[y].src[side];
        if (is(t, a, COMMON_OP_SILU))
            solder_offer(match, &(Form){y, a, NONE, t[a].src[0], t[y].src[!side], NONE});
    }
}

static void match_soft_cap(solder_match *match, solder_id y)
{
    Tensors t = match->scene.tensors;
    const solder_id bend = t[y].src[0];
    if (is(t, bend, COMMON_OP_TANH) && is(t, t[bend].src[0], COMMON_OP_SCALE))
        solder_offer(match, &(Form){y, bend, t[bend].src[0], t[t[bend].src[0]].src[0], NONE, NONE});
}

/* ---- Commands and domain ---- */

static const char *const just_x[] = {"x", NULL};
static const solder_parameter in_x = {"x", 0, SOLDER_READ, NULL, NULL};
static const solder_parameter in_w = {"w", 1, SOLDER_READ, NULL, NULL};
static const solder_parameter in_b = {"b", 2, SOLDER_READ, NULL, NULL};
static const solder_parameter out_s = {"s", 3, SOLDER_WRITE, just_x, NULL};
static const solder_parameter out_y = {"y", 4, SOLDER_WRITE, NULL, NULL};
static const solder_parameter out_y_over_x = {"y", 4, SOLDER_WRITE, just_x, NULL};

static inline bool is_plain(Tensors t, solder_id id)
{
    return t[id].type == COMMON_TYPE_F32 && solder_is_contiguous(&t[id]);
}

/* An f32 step that sets no param beyond those in `known`. */
static inline bool is_step(Tensors t, solder_id id, uint32_t known)
{
    return t[id].type == COMMON_TYPE_F32 && !(t[id].param_mask & ~known);
}

static inline bool same_shape(Tensors t, solder_id a, solder_id b)
{
    return solder_same_shape(&t[a], &t[b]);
}

static inline bool passes_guards(solder_group *group)
{
    return solder_guard_outside_reader(group) && solder_guard_lost_write(group) &&
           solder_guard_wiring(group) && solder_guard_coverage(group) &&
           solder_guard_ordering(group) && solder_guard_overlap(group);
}

static inline bool in_domain(solder_group *group, const Form *f, bool holds)
{
    Tensors t = group->scene.tensors;
    return (holds && is_plain(t, f->x) && is_plain(t, f->y)) ||
           solder_refuse_domain(group, 0, f->y);
}

static inline void bind_inputs(solder_group *group, const char *kernel, const Form *f, int count)
{
    solder_emit(group, SOLDER_KERNEL_FIRST, kernel);
    solder_bind(group, &in_x, f->x);
    if (count > 1)
        solder_bind(group, &in_w, f->w);
    if (count > 2)
        solder_bind(group, &in_b, f->b);
}

static bool plan_norm_scale(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    bind_inputs(group, "norm_scale", f, 2);
    solder_bind(group, &out_y_over_x, f->y);
    solder_pass_float(group, "eps", solder_param_float(&t[f->inner], 0));
    return passes_guards(group) &&
           in_domain(group, f,
                     is_plain(t, f->w) && is_step(t, f->inner, 1) && !t[f->y].param_mask &&
                         same_shape(t, f->inner, f->y));
}

static bool plan_norm_scale_bias(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    bind_inputs(group, "norm_scale_bias", f, 3);
    solder_bind(group, &out_y_over_x, f->y);
    solder_pass_float(group, "eps", solder_param_float(&t[f->innermost], 0));
    return passes_guards(group) &&
           in_domain(group, f,
                     is_plain(t, f->w) && is_plain(t, f->b) && is_step(t, f->innermost, 1) &&
                         is_step(t, f->inner, 0) && !t[f->y].param_mask &&
                         same_shape(t, f->innermost, f->inner) && same_shape(t, f->inner, f->y));
}

static bool plan_residual_norm(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    const solder_id s = f->innermost;
    bind_inputs(group, "residual_norm", f, 3);
    solder_bind(group, &out_s, s);
    solder_bind(group, &out_y_over_x, f->y);
    solder_pass_float(group, "eps", solder_param_float(&t[f->inner], 0));
    return passes_guards(group) &&
           in_domain(group, f,
                     is_plain(t, f->w) && is_plain(t, f->b) && is_plain(t, s) && !t[s].param_mask &&
                         is_step(t, f->inner, 1) && !t[f->y].param_mask && same_shape(t, f->x, s) &&
                         same_shape(t, f->b, s) && same_shape(t, f->inner, f->y));
}

static bool plan_product_bias(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    bind_inputs(group, "product_bias", f, 3);
    solder_bind(group, &out_y, f->y);
    return passes_guards(group) && in_domain(group, f,
                                             solder_is_contiguous(&t[f->w]) && is_plain(t, f->b) &&
                                                 is_step(t, f->inner, 0) && !t[f->y].param_mask &&
                                                 same_shape(t, f->inner, f->y));
}

static bool plan_gate_up(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    bind_inputs(group, "gate_up", f, 3);
    solder_bind(group, &out_y, f->y);
    return passes_guards(group) &&
           in_domain(group, f,
                     solder_is_contiguous(&t[f->w]) && solder_is_contiguous(&t[f->b]) &&
                         is_step(t, f->inner, 0) && is_step(t, f->innermost, 0) &&
                         is_step(t, f->y, 1));
}

static bool plan_activation_gate(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    bind_inputs(group, "activation_gate", f, 2);
    solder_bind(group, &out_y_over_x, f->y);
    return passes_guards(group) &&
           in_domain(group, f,
                     is_plain(t, f->w) && is_step(t, f->inner, 1) && !t[f->y].param_mask &&
                         same_shape(t, f->inner, f->y) && same_shape(t, f->w, f->y));
}

static bool plan_soft_cap(solder_group *group, const void *form)
{
    const Form *f = form;
    Tensors t = group->scene.tensors;
    bind_inputs(group, "soft_cap", f, 1);
    solder_bind(group, &out_y_over_x, f->y);
    solder_pass_float(group, "before", solder_param_float(&t[f->innermost], 0));
    solder_pass_float(group, "after", solder_param_float(&t[f->y], 0));
    return passes_guards(group) &&
           in_domain(group, f,
                     is_step(t, f->innermost, 1) && is_step(t, f->inner, 1) && is_step(t, f->y, 1));
}

static const char *const slots[] = {"y", "inner", "innermost", "x", "w", "b"};

#define RULE(name, op)                                                                             \
    &(const solder_rule)                                                                           \
    {                                                                                              \
#name, 0, (const solder_op[]){op, SOLDER_OP_LEAF }, slots, 6, 3, match_##name, plan_##name \
    }

static const solder_rule *const rules[] = {
    RULE(norm_scale, COMMON_OP_MUL),    RULE(norm_scale_bias, COMMON_OP_ADD),
    RULE(residual_norm, COMMON_OP_MUL), RULE(product_bias, COMMON_OP_ADD),
    RULE(gate_up, COMMON_OP_SWIGLU),    RULE(activation_gate, COMMON_OP_MUL),
    RULE(soft_cap, COMMON_OP_SCALE),
};

const solder_rules rules_by_hand = {SOLDER_ABI, &common_dialect, rules,
                                    sizeof rules / sizeof *rules};
