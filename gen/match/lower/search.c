/* Chooses the order in which a pattern's values are located, and checks each as it is. A value is
 * found below its users wherever possible; only what is left is looked for above an operand. */
#include "gen/match/lower/search.h"

#include "gen/match/lower/anchor.h"

static bool is_located(const SearchLowering *s, const Value *value)
{
    return s->values[value->index].located;
}

static bool is_settled(const SearchLowering *s, Use use)
{
    return s->values[use.user->index].settled >> use.operand & 1U;
}

static void settle(SearchLowering *s, Use use)
{
    s->values[use.user->index].settled |= 1U << use.operand;
}

static void miss_if_there(Frame *frame, const Value *value, const Code *failed, Span span,
                          const char *claim)
{
    miss_if(frame, both(frame, if_there(frame, value), failed), id_of(frame, value),
            (Site){.span = span, .claim = claim, .value = value});
}

static bool is_bound(const Rule *rule, const Value *value)
{
    for (size_t v = 0; v < rule->variants.count; v++)
        for (size_t c = 0; c < rule->variants.at[v]->commands.count; c++) {
            const Command *command = rule->variants.at[v]->commands.at[c];
            for (size_t b = 0; b < command->bindings.count; b++)
                if (command->bindings.at[b].value == value)
                    return true;
        }
    return false;
}

/* In `op?(x)`, the choice that takes x only if the step is absent. */
static bool is_bypass(const Rule *rule, const Value *choice, const Value *step)
{
    return choice->kind == VALUE_EITHER && choice->operands.at[0].value == step &&
           logic_implies(rule->logic, choice->second, logic_not(rule->logic, step->present));
}

static bool is_inner(const Rule *rule, const Value *value);

static bool is_only_reader(const Rule *rule, const Value *user)
{
    return value_is_covered(user) ? user->window != WINDOW_SLICE
                                  : !user->context && is_inner(rule, user);
}

/* Never stored, and read by one covered node: a second reader is sure to refuse the match. */
static bool is_inner(const Rule *rule, const Value *value)
{
    const size_t count = value->uses.count;
    if (value->root || count < 1 || count > 2 || is_bound(rule, value))
        return false;
    const Value *first = value->uses.at[0].user, *last = value->uses.at[count - 1].user;
    if (count == 1)
        return is_only_reader(rule, first);
    return (is_bypass(rule, first, last) || is_bypass(rule, last, first)) &&
           is_only_reader(rule, first) && is_only_reader(rule, last);
}

static const Code *has_other_op(Frame *frame, const Value *step, const Code *id)
{
    const Code *op = step->context ? CODE(frame, "$[$].op", frame->t, id)
                     : value_is_covered(step) && is_inner(frame->rule, step)
                         ? CODE(frame, "$->inner_op[$]", frame->handle, id)
                         : CODE(frame, "$->op[$]", frame->handle, id);
    const Code *other = NULL;
    for (size_t i = 0; i < step->ops.count; i++)
        other = both(frame, other, CODE(frame, "$ != $", op, op_code(frame, step->ops.at[i])));
    return other;
}

static void check_op(Frame *frame, const Value *step)
{
    miss_if_there(
        frame, step, has_other_op(frame, step, id_of(frame, step)), step->span,
        arena_format(frame->arena, "%s is %s", step->name, value_op_names(frame->arena, step)));
}

static void check_window(Frame *frame, const Value *view)
{
    const Code *id = id_of(frame, view);
    const char *whole = view->operands.at[0].value->name;
    if (view->window == WINDOW_FLAT)
        miss_if_there(
            frame, view, CODE(frame, "!solder_is_flat($, $)", frame->t, id), view->span,
            arena_format(frame->arena, "%s is %s with axes 0 and 1 merged", view->name, whole));
    else if (view->window == WINDOW_SLICE)
        miss_if_there(
            frame, view,
            CODE(frame, "!solder_is_slice(&$->scene, $, %d)", frame->handle, id, view->axis),
            view->span,
            arena_format(frame->arena, "%s is a slice of %s along axis %d", view->name, whole,
                         view->axis));
}

/* An optional operand that the pattern names without `?` must be there. */
static void check_required(Frame *frame, const Value *node)
{
    for (size_t i = 0; i < node->operands.count; i++) {
        const Edge *edge = &node->operands.at[i];
        bool optional = false;
        for (size_t k = 0; k < node->ops.count; k++)
            optional |= node->ops.at[k]->operands.at[i].optional;
        if (optional && edge->value && !edge->optional)
            miss_if_there(
                frame, node,
                CODE(frame, "$[$].src[%d] == SOLDER_NONE", frame->t, id_of(frame, node), (int)i),
                edge->span,
                arena_format(frame->arena, "%s has the operand %s", node->name, edge->value->name));
    }
}

static void check_use(SearchLowering *s, Use use)
{
    Frame *frame = s->frame;
    const Edge *edge = &use.user->operands.at[use.operand];
    if (!edge->value || !is_located(s, edge->value) || !is_located(s, use.user) ||
        is_settled(s, use))
        return;
    settle(s, use);
    const Code *taken = use_code(s, use);
    const Code *differs = CODE(frame, "$ != $", operand_of(s, use), id_of(frame, edge->value));
    const char *claim = arena_format(
        frame->arena, use.user->kind == VALUE_EITHER ? "%s is %s" : "%s has %s as its operand",
        use.user->name, edge->value->name);
    miss_if(frame, both(frame, taken, differs), id_of(frame, use.user),
            (Site){.span = edge->span, .claim = claim, .value = use.user});
}

static void locate(SearchLowering *s, const Value *value, const Code *id, bool op_is_known)
{
    Frame *frame = s->frame;
    Spelled *spelled = &frame->values[value->index];
    spelled->id = ir_load(frame->f, "const solder_id", spelled->name, id);
    s->values[value->index].located = true;
    if (value->ops.count > 0 && value->kind != VALUE_VIEWS && !op_is_known)
        check_op(frame, value);
    if (value->kind == VALUE_VIEW)
        check_window(frame, value);
    if (value->kind == VALUE_NODE)
        check_required(frame, value);
    for (size_t i = 0; i < value->uses.count; i++)
        check_use(s, value->uses.at[i]);
    for (size_t i = 0; i < value->operands.count; i++)
        check_use(s, (Use){(Value *)value, i});
}

/* ---- Below users ---- */

typedef LIST(Use) UseList;

/* Located uses, of which one is taken whenever the value is there; or none. */
static UseList covering_uses(const SearchLowering *s, const Value *value)
{
    Logic *logic = s->frame->rule->logic;
    UseList uses = {0};
    Truth covered = NEVER;
    for (size_t i = value->uses.count; i-- > 0;) {
        const Use use = value->uses.at[i];
        const Truth taken = use_presence(logic, use);
        if (!is_located(s, use.user) || logic_implies(logic, taken, covered))
            continue;
        if (taken == value->present)
            uses.count = 0;
        APPEND(s->frame->arena, &uses, use);
        covered = logic_or(logic, covered, taken);
    }
    return covered == value->present ? uses : (UseList){0};
}

/* Most anchors fail at their first operand. Looking at both orders before the first loop lets those
 * return before the function has saved a register. */
static void glance(SearchLowering *s, const Value *step, Use use)
{
    Frame *frame = s->frame;
    if (frame->f->current->depth > 0 || use.user->kind != VALUE_NODE || !opens_loop(s, use) ||
        step->ops.count == 0 || step->kind == VALUE_VIEWS)
        return;
    const Code *neither = NULL;
    for (int side = 0; side < 2; side++) {
        const Code *operand = CODE(frame, "$[$].src[%d]", frame->t, id_of(frame, use.user), side);
        neither = both(frame, neither, has_other_op(frame, step, operand));
    }
    miss_if_there(frame, use.user, neither, step->span,
                  arena_format(frame->arena, "an operand of %s is %s", use.user->name,
                               value_op_names(frame->arena, step)));
}

static void locate_below(SearchLowering *s, const Value *value, const UseList *uses)
{
    Frame *frame = s->frame;
    glance(s, value, uses->at[0]);
    Logic *logic = frame->rule->logic;
    const Code *id = NULL;
    Truth earlier = NEVER;
    for (size_t i = 0; i < uses->count; i++) {
        const Use use = uses->at[i];
        const Code *taken = use_code(s, use);
        const Code *operand = operand_of(s, use);
        const bool last = i + 1 == uses->count;
        if (!last || value->present != ALWAYS)
            operand = CODE(frame, "$ ? $%s", taken, operand, last ? " : SOLDER_NONE" : "");
        id = ir_join(frame->f, id, " : ", operand);
        /* Where two uses can be taken at once, the later must still be compared. */
        if (logic_and(logic, earlier, use_presence(logic, use)) == NEVER)
            settle(s, use);
        earlier = logic_or(logic, earlier, use_presence(logic, use));
    }
    locate(s, value, id, false);
}

/* Steps come first, since their ops can fail, and first of all those that need no new loop. A loop
 * for a free operand can only multiply what follows, so it waits until there is nothing else. */
enum { COST_OF_LOOP = 1, COST_OF_FREE = 2, LAST_RESORT = COST_OF_FREE + COST_OF_LOOP };

static bool descend(SearchLowering *s, int most)
{
    const ValueList *values = &s->frame->rule->values;
    const Value *best = NULL;
    UseList best_uses = {0};
    int best_cost = 0;
    for (size_t i = values->count; i-- > 0 && (!best || best_cost > 0);) {
        const Value *value = values->at[i];
        const UseList uses = is_located(s, value) ? (UseList){0} : covering_uses(s, value);
        if (uses.count == 0)
            continue;
        const int cost = (value->kind == VALUE_FREE ? COST_OF_FREE : 0) +
                         (opens_loop(s, uses.at[0]) ? COST_OF_LOOP : 0);
        if (cost <= most && (!best || cost < best_cost)) {
            best = value;
            best_uses = uses;
            best_cost = cost;
        }
    }
    if (best)
        locate_below(s, best, &best_uses);
    return best != NULL;
}

/* ---- Above operands ---- */

/* How dear it is to look for a user from this operand, or -1 if that cannot be done. A free operand
 * such as the positions may have a user in every layer; a step has few. Optional blocks come last.
 */
static int climb_cost(const SearchLowering *s, Use use)
{
    const Value *user = use.user;
    const Edge *edge = &user->operands.at[use.operand];
    if (!edge->value || edge->optional || !is_located(s, edge->value) || user->kind == VALUE_CHAIN)
        return -1;
    if (user->kind == VALUE_EITHER) {
        const Value *other = user->operands.at[1 - use.operand].value;
        return is_located(s, other) && !other->nullable && !edge->value->nullable ? 0 : -1;
    }
    return 1 + (user->present != ALWAYS) + 2 * (edge->value->kind == VALUE_FREE) +
           4 * (user->region != NULL);
}

static const Code *join_alternatives(SearchLowering *s, Value *either)
{
    Frame *frame = s->frame;
    const Code *present = presence_code(s, either);
    const Code *id = CODE(frame, "$ ? $ : $", alternative_code(s, either),
                          id_of(frame, either->operands.at[1].value),
                          id_of(frame, either->operands.at[0].value));
    settle(s, (Use){either, 0});
    settle(s, (Use){either, 1});
    return present ? CODE(frame, "$ ? ($) : SOLDER_NONE", present, id) : id;
}

/* Then being a user of a tensor says which operand that is. */
static bool has_one_operand(const Value *step)
{
    for (size_t i = 0; i < step->ops.count; i++)
        if (step->ops.at[i]->operands.count != 1)
            return false;
    return true;
}

static bool climb(SearchLowering *s)
{
    const ValueList *values = &s->frame->rule->values;
    Use best = {0};
    int best_cost = 0;
    for (size_t i = 0; i < values->count; i++)
        for (size_t k = 0; k < values->at[i]->operands.count && !is_located(s, values->at[i]);
             k++) {
            const Use use = {values->at[i], k};
            const int cost = climb_cost(s, use);
            if (cost >= 0 && (!best.user || cost < best_cost)) {
                best = use;
                best_cost = cost;
            }
        }
    if (!best.user)
        return false;
    if (best.user->kind != VALUE_EITHER)
        lower_conditions(s->frame, false); /* they are cheaper than the loop that follows */
    const Code *id =
        best.user->kind == VALUE_EITHER ? join_alternatives(s, best.user) : user_of(s, best);
    if (has_one_operand(best.user))
        settle(s, best);
    locate(s, best.user, id, false);
    return true;
}

/* ---- The whole search ---- */

static bool check_all_located(const SearchLowering *s)
{
    const Frame *frame = s->frame;
    const Value *lost = NULL;
    for (size_t i = 0; i < frame->rule->values.count; i++) {
        const Value *value = frame->rule->values.at[i];
        if (!is_located(s, value) && (!lost || lost->kind != VALUE_CHAIN))
            lost = value;
    }
    if (!lost)
        return true;
    report_error(frame->diagnostics, lost->span,
                 "'%s' cannot be found from the rest of the pattern", lost->name);
    report_note(frame->diagnostics, NOWHERE, "%s",
                lost->kind == VALUE_CHAIN
                    ? "a chain is found from its result, so it must lead to the rule's main sink"
                    : "it must share a value with the rest even when optional parts are absent");
    return false;
}

bool lower_search(Frame *frame, const Code *anchor)
{
    const Rule *rule = frame->rule;
    const Value *start = choose_anchor(frame->arena, rule, &frame->lowered->anchor_ops);
    if (!start) {
        report_error(frame->diagnostics, rule->syntax->name.span,
                     "rule '%s' has no node that is always there", rule->syntax->name.text);
        report_note(frame->diagnostics, NOWHERE, "at least one step must not be optional");
        return false;
    }
    SearchLowering s = {frame, arena_alloc(frame->arena, rule->values.count, sizeof *s.values)};
    for (size_t i = 0; i < rule->values.count; i++)
        if (rule->values.at[i]->kind == VALUE_LIST) { /* its chain's loop finds it */
            s.values[i].located = true;
            settle(&s, rule->values.at[i]->uses.at[0]);
        }
    locate(&s, start, anchor, true);
    while (descend(&s, LAST_RESORT - 1) || climb(&s) || descend(&s, LAST_RESORT))
        continue;
    for (size_t i = 0; i < rule->regions.count; i++)
        region_code(&s, rule->regions.at[i]);
    return check_all_located(&s);
}
