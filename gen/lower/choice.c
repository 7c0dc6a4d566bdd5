/* The loops of a search: commutation, alternatives, optional blocks, views, chains and users. */
#include "gen/lower/search.h"

/* Loops of two turns each cannot run long until they nest deeper than this. */
enum { FREE_DEPTH = 3 };

static Instruction *open_two_way(Frame *frame, const char *name, const Code **counter)
{
    Instruction *loop = ir_for(frame->f, "int", name, CODE(frame, "0"), counter);
    loop->step = CODE(frame, "$++", *counter);
    if (frame->f->current->depth > FREE_DEPTH) {
        ir_if(frame->f, CODE(frame, "!solder_spend($)", frame->handle));
        ir_do(frame->f, CODE(frame, "return"));
        ir_end(frame->f);
    }
    return loop;
}

/* A choice inside a part that is absent has one turn, or the same form would be offered twice. */
static const Code *open_choice(Frame *frame, const char *name, const Code *present)
{
    const Code *counter;
    Instruction *loop = open_two_way(frame, name, &counter);
    loop->code =
        present ? CODE(frame, "$ < ($ ? 2 : 1)", counter, present) : CODE(frame, "$ < 2", counter);
    return counter;
}

const Code *alternative_code(Search *s, const Value *either)
{
    Progress *progress = &s->values[either->index];
    if (!progress->choice) {
        const Code *present = presence_code(s, either);
        const char *name = fresh_name(s->frame, "skip_%s", either->operands.at[0].value->name);
        progress->choice = open_choice(s->frame, name, present);
    }
    return progress->choice;
}

const Code *region_code(Search *s, const Region *region)
{
    if (!region)
        return NULL;
    if (!s->frame->blocks[region->index]) {
        const Code *outer = region_code(s, region->parent);
        const char *name = fresh_name(s->frame, "skip_block_%zu", region->index + 1);
        const Code *skip = open_choice(s->frame, name, outer);
        s->frame->blocks[region->index] = both(s->frame, outer, CODE(s->frame, "!$", skip));
    }
    return s->frame->blocks[region->index];
}

const Code *use_code(Search *s, Use use)
{
    if (use.user->kind != VALUE_EITHER)
        return presence_code(s, use.user);
    const Code *second = alternative_code(s, use.user);
    if (use.operand == 1)
        return second;
    return both(s->frame, presence_code(s, use.user), CODE(s->frame, "!$", second));
}

const Code *presence_code(Search *s, const Value *value)
{
    Frame *frame = s->frame;
    Progress *progress = &s->values[value->index];
    if (value->present == ALWAYS)
        return NULL;
    if (progress->located)
        return if_there(frame, value);
    if (progress->present)
        return progress->present;
    if (value->region && value->present == value->region->present)
        return region_code(s, value->region);

    const Code *any = value->root ? CODE(frame, "($)", region_code(s, value->region)) : NULL;
    for (size_t i = 0; i < value->uses.count; i++) {
        const Code *taken = use_code(s, value->uses.at[i]);
        const bool alone = !value->root && value->uses.count == 1;
        any = ir_join(frame->f, any, " || ", alone ? taken : CODE(frame, "($)", taken));
    }
    progress->present =
        ir_load(frame->f, "const bool", fresh_name(frame, "has_%s", value->name), any);
    return progress->present;
}

static bool may_commute(Use use)
{
    const Value *node = use.user;
    if (node->kind != VALUE_NODE || use.operand > 1 || node->operands.count < 2 ||
        node->operands.at[0].value == node->operands.at[1].value)
        return false;
    for (size_t i = 0; i < node->ops.count; i++)
        if (node->ops.at[i]->commutes)
            return true;
    return false;
}

/* In a set such as add|sub, the ops that keep their order. */
static const Code *keeps_order(Frame *frame, const Value *node)
{
    const Code *fixed = NULL;
    for (size_t i = 0; i < node->ops.count; i++)
        if (!node->ops.at[i]->commutes)
            fixed = ir_join(frame->f, fixed, " || ",
                            CODE(frame, "$[$].op == $", frame->t, id_of(frame, node),
                                 op_code(frame, node->ops.at[i])));
    return fixed;
}

static const Code *open_commutation(Frame *frame, const Value *node)
{
    const Code *swap;
    Instruction *loop = open_two_way(frame, fresh_name(frame, "swap_%s", node->name), &swap);
    loop->code = CODE(frame, "solder_has_order($, $, $)", frame->t, id_of(frame, node), swap);
    const Code *fixed = keeps_order(frame, node);
    if (fixed)
        loop->code = CODE(frame, "$ && !($ && ($))", loop->code, swap, fixed);
    return swap;
}

static const Code *view_ops(Frame *frame, const Value *views)
{
    const Code *ops = NULL;
    for (size_t i = 0; i < views->ops.count; i++)
        ops = ir_join(frame->f, ops, ", ", op_code(frame, views->ops.at[i]));
    return ir_array(ir_define(frame->f, "static const solder_op",
                              fresh_name(frame, "%s_ops", views->name),
                              CODE(frame, "{$, SOLDER_OP_LEAF}", ops)));
}

static const Code *open_views_beneath(Frame *frame, const Value *views)
{
    const Code *ops = view_ops(frame, views);
    const Code *cursor;
    Instruction *loop =
        ir_for(frame->f, "solder_views", fresh_name(frame, "beneath_%s", views->name),
               CODE(frame, "solder_views_from($, true)", id_of(frame, views)), &cursor);
    loop->code = CODE(frame, "solder_next_beneath($, &$, $)", frame->t, cursor, ops);
    if (frame->f->current->depth > FREE_DEPTH)
        loop->code = CODE(frame, "$ && solder_spend($)", loop->code, frame->handle);
    return cursor;
}

static void check_slices(Frame *frame, const Value *value, const Code *chain)
{
    const char *claim =
        arena_format(frame->arena, "%s takes every slice of %s along axis %d, in order",
                     value->name, value->operands.at[0].value->name, value->axis);
    const Code *failed =
        CODE(frame, "!solder_chain_is_slices($, &$, %d)", frame->t, chain, value->axis);
    miss_if(frame, both(frame, if_there(frame, value), failed), id_of(frame, value),
            (Site){.span = value->span, .claim = claim, .value = value});
}

static const char *chain_flags(const Value *chain)
{
    if (chain->ops.at[0]->commutes)
        return chain_list(chain) ? "SOLDER_COMMUTING" : "SOLDER_COMMUTING | SOLDER_OVER_VIEWS";
    return chain_list(chain) ? "0" : "SOLDER_OVER_VIEWS";
}

static const Code *open_chain(Frame *frame, const Value *value)
{
    const Op *op = value->ops.at[0];
    const Code *chain =
        ir_define(frame->f, "solder_chain", fresh_name(frame, "%s_chain", value->name), NULL);
    ir_do(frame->f, CODE(frame, "solder_chain_start(&$, $)", chain, id_of(frame, value)));
    ir_while(frame->f, CODE(frame, "solder_next_chain($, &$, $, %s, %d, %d)", frame->handle, chain,
                            op_code(frame, op), chain_flags(value), value->fewest, value->most));
    Spelled *links = &frame->values[value->index];
    links->array = CODE(frame, "$.links", chain);
    links->length = CODE(frame, "$.count", chain);
    if (chain_list(value)) {
        Spelled *terms = &frame->values[chain_list(value)->index];
        terms->array = CODE(frame, "$.terms", chain);
        terms->length = links->length;
    } else {
        check_slices(frame, value, chain);
    }
    return chain;
}

bool opens_loop(const Search *s, Use use)
{
    const ValueKind kind = use.user->kind;
    return !s->values[use.user->index].choice &&
           (kind == VALUE_EITHER || kind == VALUE_VIEWS || kind == VALUE_CHAIN || may_commute(use));
}

const Code *operand_of(Search *s, Use use)
{
    Frame *frame = s->frame;
    const Value *user = use.user;
    const Code *id = id_of(frame, user);
    const Code **choice = &s->values[user->index].choice;
    if (user->kind == VALUE_EITHER)
        return id;
    if (opens_loop(s, use))
        *choice = user->kind == VALUE_VIEWS   ? open_views_beneath(frame, user)
                  : user->kind == VALUE_CHAIN ? open_chain(frame, user)
                                              : open_commutation(frame, user);
    if (user->kind == VALUE_VIEWS)
        return CODE(frame, "$.at", *choice);
    if (user->kind == VALUE_CHAIN)
        return chain_list(user) ? CODE(frame, "$.first", *choice)
                                : CODE(frame, "$[$.first].src[0]", frame->t, *choice);
    if (may_commute(use))
        return CODE(frame, "$[$].src[%s$]", frame->t, id, use.operand ? "1 - " : "", *choice);
    return CODE(frame, "$[$].src[%d]", frame->t, id, (int)use.operand);
}

const Code *user_of(Search *s, Use use)
{
    Frame *frame = s->frame;
    const Value *operand = use.user->operands.at[use.operand].value;
    const Code *from = id_of(frame, operand);
    const Code *wanted = presence_code(s, use.user);
    if (!wanted)
        wanted = CODE(frame, "true");
    const Code *cursor;
    if (use.user->kind == VALUE_VIEWS) {
        const Code *ops = view_ops(frame, use.user);
        Instruction *loop =
            ir_for(frame->f, "solder_views", fresh_name(frame, "above_%s", operand->name),
                   CODE(frame, "solder_views_from($, $)", from, wanted), &cursor);
        loop->code = CODE(frame, "solder_next_above($, &$, $)", frame->handle, cursor, ops);
    } else {
        Instruction *loop =
            ir_for(frame->f, "solder_users", fresh_name(frame, "users_of_%s", operand->name),
                   CODE(frame, "solder_users_of($, $, $)", frame->handle, from, wanted), &cursor);
        loop->code = CODE(frame, "solder_next_user($, &$)", frame->handle, cursor);
    }
    return CODE(frame, "$.at", cursor);
}
