/* Builds a rule's graph of values, writing out named patterns in place. */
#include "gen/check/checker.h"
#include "grammar/text.h"

/* Named patterns that only pass their arguments on can multiply without making a step. */
enum { MAX_EXPANSIONS = 16 * MAX_STEPS };

typedef struct {
    Scope *scope;
    const Region *region;
    bool context;
    unsigned depth; /* of named patterns */
} Place;

static Edge build(Checker *c, Place place, const Pattern *pattern);
static Value *build_block(Checker *c, Place place, const Block *block);

static Value *new_value(Checker *c, ValueKind kind, Span span, const char *name)
{
    Draft *draft = NEW(c->arena, Draft);
    draft->value = (Value){.kind = kind, .span = span, .name = name};
    APPEND(c->arena, &c->drafts, &draft->value);
    return &draft->value;
}

static void refuse_size(Checker *c, Span span, const char *what, int limit)
{
    if (!c->abandoned) {
        report_error(c->diagnostics, c->rule->syntax->name.span,
                     "%s '%s' is past the limit of %d %s",
                     c->rule->syntax->kind == ITEM_RULE ? "rule" : "pattern",
                     c->rule->syntax->name.text, limit, what);
        report_note(c->diagnostics, span, "with named patterns written out, this is one too many");
    }
    c->abandoned = true;
}

static void count_steps(Checker *c, Span span, size_t steps)
{
    c->steps += steps;
    if (c->steps > MAX_STEPS)
        refuse_size(c, span, "steps", MAX_STEPS);
}

static Value *new_step(Checker *c, Place place, ValueKind kind, Span span, const char *name)
{
    Value *step = new_value(c, kind, span, name);
    step->region = place.region;
    step->context = place.context;
    return step;
}

static Value *symbol_value(Checker *c, Symbol *symbol)
{
    if (!symbol->value) {
        const bool blank = same_text(symbol->name.text, "_");
        symbol->value =
            new_value(c, VALUE_FREE, symbol->name.span, blank ? "unnamed" : symbol->name.text);
        symbol->value->named = symbol->in_rule && !blank;
    }
    return symbol->value;
}

static Edge build_name(Checker *c, Place place, const Pattern *pattern)
{
    Symbol *symbol = scope_symbol(c, place.scope, pattern->names.at[0]);
    return (Edge){symbol_value(c, symbol), pattern->span,
                  symbol->optional || pattern->repeat == REPEAT_OPTIONAL, symbol->broadcast};
}

/* For a place where `x?` and `broadcast x` mean nothing. */
static Edge build_plain(Checker *c, Place place, const Pattern *pattern)
{
    const Edge edge = build(c, place, pattern);
    if (edge.optional || edge.broadcast)
        report_error(c->diagnostics, edge.span, "%s belongs on an operand of an op",
                     edge.optional ? "'?' after a name" : "'broadcast'");
    return (Edge){.value = edge.value, .span = edge.span};
}

static void add_operand(Checker *c, Value *step, Edge edge)
{
    APPEND(c->arena, &step->operands, edge);
}

static Value *new_either(Checker *c, Place place, Span span, Value *first, Value *second)
{
    Value *either = new_step(c, place, VALUE_EITHER, span, "either");
    add_operand(c, either, (Edge){.value = first, .span = first->span});
    add_operand(c, either, (Edge){.value = second, .span = span});
    return either;
}

static Value *build_alternatives(Checker *c, Place place, const Pattern *pattern, size_t from)
{
    Value *first = build_plain(c, place, pattern->operands.at[from]).value;
    if (from + 1 == pattern->operands.count || c->abandoned)
        return first;
    count_steps(c, pattern->span, 1);
    return new_either(c, place, pattern->span, first,
                      build_alternatives(c, place, pattern, from + 1));
}

static void add_pending(Checker *c, Place place, Pending pending)
{
    pending.scope = place.scope;
    pending.region = place.region;
    APPEND(c->arena, &c->pending, pending);
}

static Value *build_window(Checker *c, Place place, const Pattern *pattern, Window window)
{
    Value *view = new_step(c, place, VALUE_VIEW, pattern->span, pattern->names.at[0].text);
    view->window = window;
    for (size_t i = 0; i < c->table->ops.count; i++) {
        const Op *op = &c->table->ops.at[i];
        if (op->kind == OP_FREE_VIEW || (op->kind == OP_FIXED_VIEW && window == WINDOW_FLAT))
            APPEND(c->arena, &view->ops, op);
    }
    if (view->ops.count == 0)
        report_error(c->diagnostics, pattern->span, "the op table has no view that can be a %s",
                     view->name);
    count_steps(c, pattern->span, 1);
    add_operand(c, view, build_plain(c, place, pattern->operands.at[0]));
    return view;
}

static Value *build_slice(Checker *c, Place place, const Pattern *pattern)
{
    Value *slice = build_window(c, place, pattern, WINDOW_SLICE);
    if (same_text(pattern->names.at[0].text, "slices"))
        report_error(c->diagnostics, pattern->span,
                     "slices(...) belongs in a chain, as in add{1,15}(slices(m, 1))");
    else if (pattern->values.count != 3)
        report_error(c->diagnostics, pattern->span, "a slice is slice(tensor, axis, from, count)");
    else if ((slice->axis = check_axis(c->diagnostics, pattern->values.at[0])) >= 0)
        add_pending(c, place, (Pending){.pattern = pattern, .value = slice});
    return slice;
}

static bool is_slices(const Pattern *pattern)
{
    return pattern->kind == PATTERN_SLICE && pattern->values.count == 1 &&
           same_text(pattern->names.at[0].text, "slices");
}

static bool check_chain(Checker *c, const Pattern *pattern)
{
    const PatternList *operands = &pattern->operands;
    if (pattern->fewest < 1 || pattern->fewest > pattern->most || pattern->most > MAX_CHAIN) {
        report_error(c->diagnostics, pattern->span,
                     "a chain's bounds are {fewest,most}, from 1 to %d", MAX_CHAIN);
        return false;
    }
    if (operands->count == 1 ? is_slices(operands->at[0])
                             : operands->count == 2 && operands->at[1]->kind == PATTERN_NAME)
        return true;
    report_error(c->diagnostics, pattern->span,
                 "a chain takes a first operand and the name of a list, or slices(tensor, axis)");
    return false;
}

static void build_chain(Checker *c, Place place, const Pattern *pattern, Value *chain)
{
    chain->kind = VALUE_CHAIN;
    chain->fewest = (int)pattern->fewest;
    chain->most = (int)pattern->most;
    count_steps(c, pattern->span, (size_t)chain->most - 1);
    const Pattern *first = pattern->operands.at[0];
    if (pattern->operands.count == 1) {
        chain->window = WINDOW_SLICE;
        chain->axis = check_axis(c->diagnostics, first->values.at[0]);
        add_operand(c, chain, build_plain(c, place, first->operands.at[0]));
    } else {
        add_operand(c, chain, build(c, place, first));
        add_operand(c, chain, build_plain(c, place, pattern->operands.at[1]));
    }
}

static Value *build_step(Checker *c, Place place, const Pattern *pattern)
{
    Value *step = new_step(c, place, VALUE_NODE, pattern->span, pattern->names.at[0].text);
    count_steps(c, pattern->span, 1);
    const bool known = check_ops(c, pattern, step);
    if (known && pattern->repeat == REPEAT_CHAIN) {
        if (check_chain(c, pattern)) {
            build_chain(c, place, pattern, step);
            return step;
        }
        step->ops.count = 0;
    }
    for (size_t i = 0; i < pattern->operands.count; i++) {
        const Pattern *operand = pattern->operands.at[i];
        const bool excused = pattern->repeat == REPEAT_CHAIN && is_slices(operand);
        add_operand(c, step, build(c, place, excused ? operand->operands.at[0] : operand));
    }
    if (step->ops.count > 0) {
        check_operands(c, pattern, step);
        add_pending(c, place, (Pending){.pattern = pattern, .value = step});
    }
    return step;
}

static Symbol *pass_argument(Checker *c, Place place, const Pattern *argument, Name parameter)
{
    if (argument->kind == PATTERN_NAME && argument->repeat == REPEAT_ONCE)
        return scope_symbol(c, place.scope, argument->names.at[0]);
    const Edge edge = build(c, place, argument);
    Symbol *symbol = NEW(c->arena, Symbol);
    *symbol = (Symbol){.name = {parameter.text, argument->span},
                       .defined = true,
                       .value = edge.value,
                       .broadcast = edge.broadcast,
                       .optional = edge.optional};
    return symbol;
}

static bool check_use(Checker *c, Place place, const Pattern *call, const Item *item)
{
    const char *name = item->name.text;
    for (const Scope *scope = place.scope; scope; scope = scope->caller)
        if (scope->item == item) {
            report_error(c->diagnostics, call->span, "pattern '%s' is written in terms of itself",
                         name);
            c->abandoned = true;
            return false;
        }
    if (call->operands.count != item->parameters.count) {
        report_error(c->diagnostics, call->span, "pattern '%s' takes %zu argument%s, not %zu", name,
                     item->parameters.count, plural(item->parameters.count), call->operands.count);
        report_note(c->diagnostics, item->name.span, "it is declared here");
        return false;
    }
    if (call->names.count > 1 || call->settings.count > 0 || call->repeat >= REPEAT_ANY) {
        report_error(c->diagnostics, call->span,
                     "'%s' is a pattern, so it cannot be in a set, repeat or take attributes",
                     name);
        return false;
    }
    return true;
}

/* Sets `*first` to the first argument's value, which an optional use falls back to. */
static Value *build_use(Checker *c, Place place, const Pattern *call, const Item *item,
                        Value **first)
{
    Value *result = NULL;
    if (++place.depth > MAX_NESTING)
        refuse_size(c, call->span, "levels of named patterns", MAX_NESTING);
    if (++c->expansions > MAX_EXPANSIONS)
        refuse_size(c, call->span, "uses of named patterns", MAX_EXPANSIONS);
    c->abandoned |= item->broken;
    if (!c->abandoned && check_use(c, place, call, item)) {
        Scope *scope = NEW(c->arena, Scope);
        *scope = (Scope){.caller = place.scope, .item = item};
        for (size_t i = 0; i < item->parameters.count; i++) {
            const Name parameter = item->parameters.at[i].name;
            if (scope_find(scope, parameter.text))
                report_error(c->diagnostics, parameter.span, "two parameters are named '%s'",
                             parameter.text);
            Symbol *symbol = pass_argument(c, place, call->operands.at[i], parameter);
            APPEND(c->arena, &scope->entries, (ScopeEntry){parameter.text, symbol});
            if (i == 0 && call->repeat == REPEAT_OPTIONAL)
                *first = symbol_value(c, symbol);
        }
        place.scope = scope;
        result = build_block(c, place, &item->body);
        if (!result && !c->abandoned)
            report_error(c->diagnostics, item->name.span,
                         "pattern '%s' has no step to be its value", item->name.text);
    }
    if (result)
        return result;
    result = new_step(c, place, VALUE_NODE, call->span, item->name.text);
    count_steps(c, call->span, 1);
    for (size_t i = 0; i < call->operands.count; i++)
        add_operand(c, result, build(c, place, call->operands.at[i]));
    return result;
}

static const Item *find_pattern(const Checker *c, const NameList *names)
{
    for (size_t i = 0; i < c->unit->visible.count; i++) {
        const Item *item = c->unit->visible.at[i];
        for (size_t k = 0; k < names->count && item->kind == ITEM_PATTERN; k++)
            if (same_text(item->name.text, names->at[k].text))
                return item;
    }
    return NULL;
}

static bool is_flat(const Checker *c, const Pattern *call)
{
    return call->names.count == 1 && same_text(call->names.at[0].text, "flat") &&
           !table_find_op(c->table, "flat") && call->operands.count == 1 &&
           call->settings.count == 0 && call->repeat < REPEAT_ANY;
}

static Value *build_call(Checker *c, Place place, const Pattern *call)
{
    const Item *item = find_pattern(c, &call->names);
    Value *first = NULL;
    Value *value = item               ? build_use(c, place, call, item, &first)
                   : is_flat(c, call) ? build_window(c, place, call, WINDOW_FLAT)
                                      : build_step(c, place, call);
    if (call->repeat != REPEAT_OPTIONAL)
        return value;
    if (!item && value->operands.count > 0)
        first = value->operands.at[0].value;
    if (first)
        return new_either(c, place, call->span, value, first);
    report_error(c->diagnostics, call->span, "an optional step needs an operand to fall back to");
    return value;
}

static Edge build(Checker *c, Place place, const Pattern *pattern)
{
    Edge edge = {.span = pattern->span};
    if (c->abandoned) {
        edge.value = new_value(c, VALUE_FREE, pattern->span, "unnamed");
        return edge;
    }
    switch (pattern->kind) {
    case PATTERN_NAME:
        return build_name(c, place, pattern);
    case PATTERN_CALL:
        edge.value = build_call(c, place, pattern);
        break;
    case PATTERN_SLICE:
        edge.value = build_slice(c, place, pattern);
        break;
    case PATTERN_OR:
        edge.value = build_alternatives(c, place, pattern, 0);
        break;
    case PATTERN_CONTEXT:
        if (pattern->operands.at[0]->kind == PATTERN_NAME)
            report_error(c->diagnostics, pattern->span, "'context' belongs before a step's op");
        place.context = true;
        return build(c, place, pattern->operands.at[0]);
    case PATTERN_BROADCAST:
        edge.value = build_plain(c, place, pattern->operands.at[0]).value;
        edge.broadcast = check_axes(c, &pattern->values);
        break;
    case PATTERN_INPLACE:
    case PATTERN_LEAF:
        report_error(c->diagnostics, pattern->span, "this builds a graph, so it belongs in a test");
        edge.value = new_step(c, place, VALUE_NODE, pattern->span, "unnamed");
        break;
    }
    return edge;
}

static void define(Checker *c, Scope *scope, Name name, Value *step)
{
    Symbol *symbol = scope_symbol(c, scope, name);
    if (symbol->defined) {
        report_error(c->diagnostics, name.span, "'%s' is defined twice", name.text);
        report_note(c->diagnostics, symbol->name.span, "a name means one value; this is the first");
        return;
    }
    Value *placeholder = symbol_value(c, symbol);
    step = resolve(step);
    if (step == placeholder) {
        report_error(c->diagnostics, name.span, "'%s' is defined in terms of itself", name.text);
        return;
    }
    symbol->defined = true;
    symbol->name.span = name.span;
    ((Draft *)placeholder)->forward = step;
    if (!step->named && !same_text(symbol->name.text, "_")) {
        step->name = placeholder->name;
        step->named = placeholder->named;
    }
}

static void build_region(Checker *c, Place place, const Statement *statement)
{
    Region *region = NEW(c->arena, Region);
    *region =
        (Region){.parent = place.region, .span = statement->span, .index = c->rule->regions.count};
    APPEND(c->arena, &c->rule->regions, region);
    if (region->index >= MAX_STEPS)
        refuse_size(c, statement->span, "optional blocks", MAX_STEPS);
    place.region = region;
    if (!build_block(c, place, &statement->body) && !c->abandoned)
        report_error(c->diagnostics, statement->span, "this optional block has no step of its own");
}

static void check_placement(Checker *c, Place place, const Statement *statement)
{
    if (statement->kind >= STATEMENT_OUTPUT)
        report_error(c->diagnostics, statement->span, "this statement belongs in a test");
    else if (place.region || place.scope->item->kind == ITEM_PATTERN)
        report_error(c->diagnostics, statement->span,
                     "this statement belongs in the rule's own body, not in %s",
                     place.region ? "an optional block" : "a pattern");
}

/* Returns the value of the last step, or NULL if there is none. */
static Value *build_block(Checker *c, Place place, const Block *block)
{
    Value *last = NULL;
    for (size_t i = 0; i < block->count && !c->abandoned; i++) {
        const Statement *statement = block->at[i];
        if (statement->kind == STATEMENT_STEP) {
            last = build_plain(c, place, statement->patterns.at[0]).value;
            if (statement->name.text)
                define(c, place.scope, statement->name, last);
        } else if (statement->kind == STATEMENT_OPTIONAL) {
            build_region(c, place, statement);
        } else if (statement->kind == STATEMENT_WHERE || statement->kind == STATEMENT_SHAPE) {
            add_pending(c, place, (Pending){.statement = statement});
        } else {
            check_placement(c, place, statement);
        }
    }
    return last;
}

bool build_pattern(Checker *c)
{
    const Item *syntax = c->rule->syntax;
    c->scope = NEW(c->arena, Scope);
    c->scope->item = syntax;
    for (size_t i = 0; i < syntax->parameters.count; i++)
        scope_symbol(c, c->scope, syntax->parameters.at[i].name);
    build_block(c, (Place){.scope = c->scope}, &syntax->body);
    if (c->steps == 0 && !c->abandoned && syntax->kind == ITEM_RULE)
        report_error(c->diagnostics, syntax->name.span, "rule '%s' has no step", syntax->name.text);
    return c->steps > 0 && !c->abandoned;
}
