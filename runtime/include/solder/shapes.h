/* What generated matchers know of shapes, searches and arithmetic. Like <solder/match.h>, it is not
 * for hosts. Throughout, `t` is the graph's tensors. */
#ifndef SOLDER_SHAPES_H
#define SOLDER_SHAPES_H

#include <math.h>
#include <solder/match.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Conditions ---- */

/* What went wrong while an expression was computed. */
typedef struct solder_eval {
    bool absent; /* it read a part of the pattern that is not there */
    bool fault;  /* it overflowed, divided by zero or shifted out of range */
} solder_eval;

/* The verdict on a condition that has just been computed. Clears `eval` for the next. */
static inline bool solder_holds(solder_eval *eval, bool value)
{
    const bool holds = eval->absent || (value && !eval->fault);
    eval->absent = eval->fault = false;
    return holds;
}

/* Each of these two stands for a value that does not exist. */
static inline bool solder_absent(solder_eval *eval)
{
    eval->absent = true;
    return false;
}

static inline bool solder_fault(solder_eval *eval)
{
    eval->fault = true;
    return false;
}

static inline int64_t solder_plus(solder_eval *eval, int64_t a, int64_t b)
{
    return (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) ? solder_fault(eval) : a + b;
}

static inline int64_t solder_minus(solder_eval *eval, int64_t a, int64_t b)
{
    return (b < 0 ? a > INT64_MAX + b : a < INT64_MIN + b) ? solder_fault(eval) : a - b;
}

static inline int64_t solder_times(solder_eval *eval, int64_t a, int64_t b)
{
    const uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a;
    const uint64_t y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    const uint64_t most = (uint64_t)INT64_MAX + ((a < 0) != (b < 0) ? 1U : 0U);
    return (x | y) >> 31 && y != 0 && x > most / y ? solder_fault(eval) : a * b;
}

static inline int64_t solder_quotient(solder_eval *eval, int64_t a, int64_t b)
{
    return b == 0 || (a == INT64_MIN && b == -1) ? solder_fault(eval) : a / b;
}

static inline int64_t solder_remainder(solder_eval *eval, int64_t a, int64_t b)
{
    return b == 0 || (a == INT64_MIN && b == -1) ? solder_fault(eval) : a % b;
}

static inline int64_t solder_shift_left(solder_eval *eval, int64_t a, int64_t b)
{
    return b < 0 || b > 62 ? solder_fault(eval) : solder_times(eval, a, (int64_t)1 << b);
}

static inline int64_t solder_shift_right(solder_eval *eval, int64_t a, int64_t b)
{
    return b < 0 || b > 63 ? solder_fault(eval) : a < 0 ? ~(~a >> b) : a >> b;
}

static inline float solder_ratio(solder_eval *eval, float a, float b)
{
    return b == 0 ? (float)solder_fault(eval) : a / b;
}

static inline bool solder_is_weight(const solder_tensor *t, solder_id tensor)
{
    const solder_tensor *base = &t[t[tensor].base];
    return base->op == SOLDER_OP_LEAF && !(base->flags & (SOLDER_INPUT | SOLDER_REWRITTEN));
}

/* ---- Shapes and views ---- */

#define SOLDER_AXIS(axis) (1U << (axis))

/* Whether an element-wise op repeats an operand along none but those axes. */
static inline bool solder_repeats_along(const solder_tensor *operand, const solder_tensor *result,
                                        unsigned axes)
{
    for (int axis = 0; axis < SOLDER_MAX_RANK; axis++)
        if (!(axes & SOLDER_AXIS(axis)) && operand->ne[axis] != result->ne[axis])
            return false;
    return true;
}

/* Whether a binding, which may be absent, is a step's value or a view of it. */
static inline bool solder_shows(const solder_tensor *t, solder_id binding, solder_id step)
{
    return binding != SOLDER_NONE && t[binding].origin == step;
}

static inline int64_t solder_view_offset(const solder_tensor *t, solder_id view)
{
    return t[view].offset - t[t[view].src[0]].offset;
}

/* Whether a view shows all its operand's bytes, in their order. */
static inline bool solder_is_whole_view(const solder_tensor *t, solder_id view)
{
    const solder_tensor *v = &t[view];
    const solder_tensor *whole = &t[v->src[0]];
    return v->flags & whole->flags & SOLDER_CONTIGUOUS && v->type == whole->type &&
           v->offset == whole->offset && v->bytes == whole->bytes;
}

static inline bool solder_is_flat(const solder_tensor *t, solder_id view)
{
    const solder_tensor *v = &t[view];
    const solder_tensor *whole = &t[v->src[0]];
    return solder_is_whole_view(t, view) && v->ne[0] == whole->ne[0] * whole->ne[1] &&
           v->ne[1] == whole->ne[2] && v->ne[2] == whole->ne[3];
}

/* Whether axis `a` of one tensor and axis `b` of another step through the same bytes. */
static inline bool solder_same_axis(const solder_tensor *x, int a, const solder_tensor *y, int b)
{
    return x->ne[a] == y->ne[b] && (x->ne[a] == 1 || x->nb[a] == y->nb[b]);
}

/* The first element along an axis that a view shows, or -1 if it starts between two. */
static inline int64_t solder_slice_start(const solder_scene *scene, solder_id view, int axis)
{
    const solder_tensor *whole = &scene->tensors[scene->tensors[view].src[0]];
    const int64_t offset = solder_view_offset(scene->tensors, view);
    if (offset == 0)
        return 0;
    if (offset < 0 || whole->nb[axis] == 0 || offset % whole->nb[axis] != 0)
        return -1;
    const int64_t steps = offset / whole->nb[axis];
    if (steps > whole->ne[axis])
        return -1;
    if (axis > 0)
        return steps;
    const int64_t block = solder_graph_dialect(scene->graph)->types[whole->type].block_elements;
    return steps > whole->ne[0] / block ? -1 : steps * block;
}

static inline bool solder_is_slice(const solder_scene *scene, solder_id view, int axis)
{
    const solder_tensor *v = &scene->tensors[view];
    const solder_tensor *whole = &scene->tensors[v->src[0]];
    for (int other = 0; other < SOLDER_MAX_RANK; other++)
        if (other != axis && !solder_same_axis(v, other, whole, other))
            return false;
    const int64_t start = solder_slice_start(scene, view, axis);
    return start >= 0 && start + v->ne[axis] <= whole->ne[axis] && v->type == whole->type &&
           (v->ne[axis] == 1 || v->nb[axis] == whole->nb[axis]);
}

/* Whether a view is its operand's element `index` along an axis, which it keeps or drops. */
static inline bool solder_is_plane(const solder_tensor *t, solder_id view, int axis, int index)
{
    const solder_tensor *v = &t[view];
    const solder_tensor *whole = &t[v->src[0]];
    bool kept = v->ne[axis] == 1;
    bool dropped = v->ne[SOLDER_MAX_RANK - 1] == 1;
    for (int other = 0; other < SOLDER_MAX_RANK; other++) {
        if (other == axis)
            continue;
        kept = kept && solder_same_axis(v, other, whole, other);
        dropped = dropped && solder_same_axis(v, other > axis ? other - 1 : other, whole, other);
    }
    return (kept || dropped) && v->type == whole->type &&
           solder_view_offset(t, view) == index * whole->nb[axis];
}

/* ---- Searches. Each is one loop. For a part that is absent it turns once, with SOLDER_NONE. ----
 */

/* Order 0 of a node's two operands is as written; order 1 is commuted, if that is different. */
static inline bool solder_has_order(const solder_tensor *t, solder_id node, int order)
{
    return order == 0 || (order == 1 && node != SOLDER_NONE && t[node].src[0] != t[node].src[1]);
}

/* Each node or view that has a tensor as an operand, once. */
typedef struct solder_users {
    solder_id at;
    uint32_t use;
    bool absent;
} solder_users;

static inline solder_users solder_users_of(const solder_match *match, solder_id tensor, bool wanted)
{
    const bool any = wanted && tensor != SOLDER_NONE;
    const solder_users users = {SOLDER_NONE, any ? match->first_use[tensor] : 0, !wanted};
    return users;
}

/* The same, and then one turn with SOLDER_NONE. */
static inline solder_users solder_users_or_none(const solder_match *match, solder_id tensor,
                                                bool wanted)
{
    solder_users users = solder_users_of(match, tensor, wanted);
    users.absent = true;
    return users;
}

static inline bool solder_next_user(solder_match *match, solder_users *users)
{
    if (users->use != 0) {
        users->at = match->uses[users->use].user;
        users->use = match->uses[users->use].next;
        return solder_spend(match);
    }
    const bool turn = users->absent;
    users->absent = false;
    users->at = SOLDER_NONE;
    return turn;
}

/* A tensor itself, and then what it is through up to four whole views: those that it is a view of,
 * or those that are views of it. `ops` are the views' ops, ending in SOLDER_OP_LEAF. */
enum { SOLDER_MAX_HOPS = 4 };

typedef struct solder_views {
    solder_id at;
    int hops; /* -1 before the first turn */
    bool wanted;
    uint32_t use[SOLDER_MAX_HOPS];
} solder_views;

static inline solder_views solder_views_from(solder_id tensor, bool wanted)
{
    const solder_views views = {wanted ? tensor : (solder_id)SOLDER_NONE, -1, wanted, {0, 0, 0, 0}};
    return views;
}

static inline bool solder_is_hop(const solder_tensor *t, solder_id view, const solder_op *ops)
{
    for (; *ops != SOLDER_OP_LEAF; ops++)
        if (t[view].match_op == *ops)
            return solder_is_whole_view(t, view);
    return false;
}

static inline bool solder_next_beneath(const solder_tensor *t, solder_views *views,
                                       const solder_op *ops)
{
    if (++views->hops == 0)
        return true;
    if (views->hops > SOLDER_MAX_HOPS || views->at == SOLDER_NONE ||
        !solder_is_hop(t, views->at, ops))
        return false;
    views->at = t[views->at].src[0];
    return true;
}

static inline bool solder_next_above(solder_match *match, solder_views *views, const solder_op *ops)
{
    if (views->hops < 0) {
        views->hops = 0;
        return !views->wanted || views->at != SOLDER_NONE;
    }
    if (views->at == SOLDER_NONE)
        return false;
    if (views->hops < SOLDER_MAX_HOPS)
        views->use[views->hops++] = match->first_use[views->at];
    for (int level = views->hops - 1; level >= 0; level--)
        while (views->use[level] != 0 && solder_spend(match)) {
            const solder_use *use = &match->uses[views->use[level]];
            views->use[level] = use->next;
            if (solder_is_hop(match->scene.tensors, use->user, ops)) {
                views->at = use->user;
                views->hops = level + 1;
                return true;
            }
        }
    return false;
}

/* Each way to read a node as the end of a chain. The arrays start at that node and go back. */
enum { SOLDER_MAX_CHAIN = 32 };

typedef struct solder_chain {
    solder_id first; /* the operand that the earliest link starts from */
    int count;
    bool absent;
    uint32_t commuted; /* a bit for each link */
    solder_id links[SOLDER_MAX_CHAIN];
    solder_id terms[SOLDER_MAX_CHAIN];
} solder_chain;

/* The arrays are filled in as the chain grows. */
static inline solder_chain solder_chain_to(solder_id end)
{
    solder_chain chain;
    chain.first = chain.links[0] = chain.terms[0] = end;
    chain.count = 0;
    chain.commuted = 0;
    chain.absent = end == SOLDER_NONE;
    return chain;
}

static inline void solder_chain_link(const solder_tensor *t, solder_chain *chain, solder_id node,
                                     unsigned order)
{
    const int at = chain->count++;
    chain->links[at] = node;
    chain->terms[at] = t[node].src[1 - order];
    chain->first = t[node].src[order];
    chain->commuted = (chain->commuted & ~(1U << at)) | order << at;
}

/* Takes links off until one can be commuted, and commutes it. */
static inline bool solder_chain_turn(const solder_tensor *t, solder_chain *chain)
{
    while (chain->count > 0) {
        const solder_id node = chain->links[--chain->count];
        if (!(chain->commuted >> chain->count & 1U) && solder_has_order(t, node, 1)) {
            solder_chain_link(t, chain, node, 1);
            return true;
        }
    }
    return false;
}

static inline bool solder_is_view_op(const solder_tensor *t, solder_id tensor)
{
    return t[tensor].origin != tensor;
}

enum { SOLDER_COMMUTING = 1 << 0, SOLDER_OVER_VIEWS = 1 << 1 /* every term must be a view */ };

static inline bool solder_next_chain(solder_match *match, solder_chain *chain, solder_op op,
                                     unsigned flags, int fewest, int most)
{
    const solder_tensor *t = match->scene.tensors;
    if (chain->first == SOLDER_NONE) {
        const bool turn = chain->absent;
        chain->absent = false;
        return turn;
    }
    for (bool viable = true; solder_spend(match);) {
        /* No binding can store an inner link, so it may have no reader but the next. */
        const solder_op *ops = chain->count > 0 ? match->inner_op : match->op;
        if (viable && chain->count < most && ops[chain->first] == op)
            solder_chain_link(t, chain, chain->first, 0);
        else if (!(flags & SOLDER_COMMUTING) || !solder_chain_turn(t, chain))
            return false;
        viable =
            !(flags & SOLDER_OVER_VIEWS) || solder_is_view_op(t, chain->terms[chain->count - 1]);
        if (viable && chain->count >= fewest)
            return true;
    }
    return false;
}

/* Whether a chain's operands are, in order, all the planes of one tensor along an axis. */
static inline bool solder_chain_is_slices(const solder_tensor *t, const solder_chain *chain,
                                          int axis)
{
    if (!solder_is_view_op(t, chain->first))
        return false;
    const solder_id whole = t[chain->first].src[0];
    if (t[whole].ne[axis] != chain->count + 1 && !(t[whole].flags & SOLDER_SIZELESS))
        return false;
    for (int i = 0; i <= chain->count; i++) {
        const solder_id plane = i == 0 ? chain->first : chain->terms[chain->count - i];
        if (!solder_is_view_op(t, plane) || t[plane].src[0] != whole ||
            !solder_is_plane(t, plane, axis, i) || !solder_same_shape(&t[plane], &t[chain->first]))
            return false;
    }
    return true;
}

/* Fills a form's list from one of a chain's arrays, earliest first. */
static inline void solder_store_list(solder_id *list, int size, const solder_id *array, int count)
{
    for (int i = 0; i < size; i++)
        list[i] = SOLDER_NONE;
    for (int i = 0; i < count; i++)
        list[i] = array[count - 1 - i];
}

static inline int solder_list_length(const solder_id *list, int size)
{
    int length = 0;
    while (length < size && list[length] != SOLDER_NONE)
        length++;
    return length;
}

#ifdef __cplusplus
}
#endif

#endif
