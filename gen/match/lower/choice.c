/* The choices of a search: commutation, alternatives, optional blocks, views, chains and users. */
#include "gen/match/lower/search.h"

/* Choices of a few turns each cannot run long until they nest deeper than this. */
enum { FREE_DEPTH = 4 };

static Instruction *open_choice(Frame *frame, const char *type, const char *name, const Code *start,
                                const Code **cursor, const char *comment)
{
    frame->f->paragraph = true;
    Instruction *choice = ir_choice(frame->f, type, name, start, cursor);
    choice->comment = comment;
    return choice;
}

/* For a choice that does not pay for its own turns. */
static const Code *or_out_of_budget(Frame *frame, const Code *done)
{
    if (frame->f->current->depth <= FREE_DEPTH)
        return done;
    return CODE(frame, "$ || !solder_spend($)", done, frame->handle);
}

/* A choice inside a part that is absent has one turn, or the same form would be offered twice. */
static const Code *open_skip(Frame *frame, const char *part, const Code *present)
{
    const Code *skip;
    Instruction *choice =
        open_choice(frame, "int", fresh_name(frame, "skip_%s", part), CODE(frame, "-1"), &skip,
                    arena_format(frame->arena, "With %s, then without.", part));
    choice->code =
        or_out_of_budget(frame, present ? CODE(frame, "++$ == ($ ? 2 : 1)", skip, present)
                                        : CODE(frame, "++$ == 2", skip));
    return skip;
}

const Code *alternative_code(SearchLowering *s, const Value *either)
{
    Progress *progress = &s->values[either->index];
    if (!progress->choice) {
        const Code *present = presence_code(s, either);
        progress->choice = open_skip(s->frame, either->operands.at[0].value->name, present);
    }
    return progress->choice;
}

const Code *region_code(SearchLowering *s, const Region *region)
{
    if (!region)
        return NULL;
    if (!s->frame->blocks[region->index]) {
        const Code *outer = region_code(s, region->parent);
        const char *name = arena_format(s->frame->arena, "block_%zu", region->index + 1);
        const Code *skip = open_skip(s->frame, name, outer);
        s->frame->blocks[region->index] = both(s->frame, outer, CODE(s->frame, "!$", skip));
    }
    return s->frame->blocks[region->index];
}

const Code *use_code(SearchLowering *s, Use use)
{
    if (use.user->kind != VALUE_EITHER)
        return presence_code(s, use.user);
    const Code *second = alternative_code(s, use.user);
    if (use.operand == 1)
        return second;
    return both(s->frame, presence_code(s, use.user), CODE(s->frame, "!$", second));
}

const Code *presence_code(SearchLowering *s, const Value *value)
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
        if (value_commutes(node, node->ops.at[i]))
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
    Instruction *choice = open_choice(
        frame, "int", fresh_name(frame, "swap_%s", node->name), CODE(frame, "-1"), &swap,
        arena_format(frame->arena, "The operands of %s as written, then commuted.", node->name));
    const Code *done =
        CODE(frame, "!solder_has_order($, $, ++$)", frame->t, id_of(frame, node), swap);
    const Code *fixed = keeps_order(frame, node);
    choice->code =
        or_out_of_budget(frame, fixed ? CODE(frame, "$ || ($ && ($))", done, swap, fixed) : done);
    return swap;
}

/* Where one operand is known already, only one order can fit. */
static const Code *deduce_commutation(Frame *frame, Use use)
{
    const Value *node = use.user;
    const Code *elsewhere =
        CODE(frame, "$[$].src[%d] != $", frame->t, id_of(frame, node), (int)use.operand,
             id_of(frame, node->operands.at[use.operand].value));
    const Code *fixed = keeps_order(frame, node);
    if (fixed)
        elsewhere = CODE(frame, "$ && !($)", elsewhere, fixed);
    return ir_load(frame->f, "const int", fresh_name(frame, "swap_%s", node->name),
                   both(frame, if_there(frame, node), elsewhere));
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
    Instruction *choice = open_choice(
        frame, "solder_views", fresh_name(frame, "beneath_%s", views->name),
        CODE(frame, "solder_views_from($, true)", id_of(frame, views)), &cursor,
        arena_format(frame->arena, "%s itself, then what it is a view of.", views->name));
    choice->code = or_out_of_budget(
        frame, CODE(frame, "!solder_next_beneath($, &$, $)", frame->t, cursor, ops));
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
    if (value_commutes(chain, chain->ops.at[0]))
        return chain_list(chain) ? "SOLDER_COMMUTING" : "SOLDER_COMMUTING | SOLDER_OVER_VIEWS";
    return chain_list(chain) ? "0" : "SOLDER_OVER_VIEWS";
}

static const Code *open_chain(Frame *frame, const Value *value)
{
    const Op *op = value->ops.at[0];
    const Code *chain;
    Instruction *choice =
        open_choice(frame, "solder_chain", fresh_name(frame, "%s_chain", value->name), NULL, &chain,
                    arena_format(frame->arena, "Each chain that ends in %s.", value->name));
    choice->start = CODE(frame, "solder_chain_to($)", id_of(frame, value));
    choice->code = CODE(frame, "!solder_next_chain($, &$, $, %s, %d, %d)", frame->handle, chain,
                        op_code(frame, op), chain_flags(value), value->fewest, value->most);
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

bool opens_loop(const SearchLowering *s, Use use)
{
    const ValueKind kind = use.user->kind;
    return !s->values[use.user->index].choice &&
           (kind == VALUE_EITHER || kind == VALUE_VIEWS || kind == VALUE_CHAIN || may_commute(use));
}

static const Code *open_operands(SearchLowering *s, Use use)
{
    if (use.user->kind == VALUE_VIEWS)
        return open_views_beneath(s->frame, use.user);
    if (use.user->kind == VALUE_CHAIN)
        return open_chain(s->frame, use.user);
    const bool known = s->values[use.user->operands.at[use.operand].value->index].located;
    return known ? deduce_commutation(s->frame, use) : open_commutation(s->frame, use.user);
}

const Code *operand_of(SearchLowering *s, Use use)
{
    Frame *frame = s->frame;
    const Value *user = use.user;
    const Code *id = id_of(frame, user);
    const Code **choice = &s->values[user->index].choice;
    if (user->kind == VALUE_EITHER)
        return id;
    if (opens_loop(s, use))
        *choice = open_operands(s, use);
    if (user->kind == VALUE_VIEWS)
        return CODE(frame, "$.at", *choice);
    if (user->kind == VALUE_CHAIN)
        return chain_list(user) ? CODE(frame, "$.first", *choice)
                                : CODE(frame, "$[$.first].src[0]", frame->t, *choice);
    if (may_commute(use))
        return CODE(frame, "$[$].src[%s$]", frame->t, id, use.operand ? "1 - " : "", *choice);
    return CODE(frame, "$[$].src[%d]", frame->t, id, (int)use.operand);
}

static const Code *wanted_code(SearchLowering *s, const Value *value)
{
    const Code *present = presence_code(s, value);
    return present ? present : CODE(s->frame, "true");
}

static const Code *open_views_above(SearchLowering *s, const Value *views, const Value *operand)
{
    Frame *frame = s->frame;
    const Code *start =
        CODE(frame, "solder_views_from($, $)", id_of(frame, operand), wanted_code(s, views));
    const Code *ops = view_ops(frame, views);
    const Code *cursor;
    Instruction *choice = open_choice(
        frame, "solder_views", fresh_name(frame, "above_%s", operand->name), start, &cursor,
        arena_format(frame->arena, "%s itself, then each view of it.", operand->name));
    choice->code = CODE(frame, "!solder_next_above($, &$, $)", frame->handle, cursor, ops);
    return cursor;
}

/* The `or` that alone decides whether a step is there, if it has yet to choose; else NULL. */
static const Value *undecided_either(const SearchLowering *s, const Value *step)
{
    if (step->root || step->uses.count != 1)
        return NULL;
    const Use use = step->uses.at[0];
    const bool undecided = use.user->kind == VALUE_EITHER && !s->values[use.user->index].choice;
    return undecided && use.operand == 0 ? use.user : NULL;
}

/* For an optional step, "no user" is one more turn, which saves it a choice of its own. */
static const Code *open_users(SearchLowering *s, const Value *step, const Value *operand)
{
    Frame *frame = s->frame;
    const Value *either = undecided_either(s, step);
    const Code *start =
        CODE(frame, "solder_users_%s($, $, $)", either ? "or_none" : "of", frame->handle,
             id_of(frame, operand), wanted_code(s, either ? either : step));
    const Code *cursor;
    Instruction *choice = open_choice(
        frame, "solder_users", fresh_name(frame, "users_of_%s", operand->name), start, &cursor,
        arena_format(frame->arena, "Each user of %s as %s%s.", operand->name, step->name,
                     either ? ", then none" : ""));
    choice->code = CODE(frame, "!solder_next_user($, &$)", frame->handle, cursor);
    if (either)
        s->values[either->index].choice = ir_load(
            frame->f, "const bool", fresh_name(frame, "skip_%s", step->name),
            both(frame, presence_code(s, either), CODE(frame, "$.at == SOLDER_NONE", cursor)));
    return cursor;
}

const Code *user_of(SearchLowering *s, Use use)
{
    const Value *operand = use.user->operands.at[use.operand].value;
    return CODE(s->frame, "$.at",
                use.user->kind == VALUE_VIEWS ? open_views_above(s, use.user, operand)
                                              : open_users(s, use.user, operand));
}
