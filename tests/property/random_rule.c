/* Random patterns and conditions. */
#include "tests/property/rule.h"

enum { MOST_STEPS = 6 };

typedef struct {
    Rule *rule;
    Random *random;
    bool full;      /* may go past the core language */
    bool in_block;  /* of the steps that come next */
    bool has_chain; /* one is enough */
    unsigned named; /* the values that a step or a condition may name */
    int last;
} Author;

static int add(Author *a, Value value)
{
    const int v = a->rule->count++;
    value.in_block = a->in_block && value.kind >= NODE;
    a->rule->at[v] = value;
    if (!value.unnamed && !value.nullable && value.kind != TERMS)
        a->named |= BIT(v);
    return v;
}

static int new_free(Author *a)
{
    return add(a, (Value){.kind = FREE});
}

static int first_operand(Author *a)
{
    const bool must_go_on = !is_covered(&a->rule->at[a->last]);
    return chance(a->random, must_go_on ? 92 : 70) ? a->last : any_bit(a->random, a->named);
}

static unsigned some_of(Author *a, unsigned ops)
{
    const unsigned one = BIT(any_bit(a->random, ops));
    return a->full && chance(a->random, 25) ? one | BIT(any_bit(a->random, ops)) : one;
}

static unsigned random_ops(Author *a)
{
    const int pick = below(a->random, 100);
    if (pick < 78)
        return some_of(a, pick < 35 ? UNARY_OPS : BINARY_OPS);
    return pick < 84 ? BIT(ROPE) : pick < 94 ? BIT(CPY) : BIT(SET_ROWS);
}

static void choose_operands(Author *a, Value *node)
{
    const Op op = (Op)__builtin_ctz(node->ops);
    node->operands[0] = first_operand(a);
    node->operand_count = op == ROPE && chance(a->random, 40) ? 1 : OPS[op].operands;
    for (int i = 1; i < node->operand_count; i++) {
        if (op == ROPE && a->full && chance(a->random, 60))
            node->operands[i] = add(a, (Value){.kind = FREE, .nullable = true});
        else if (op == SET_ROWS && i == 2 && chance(a->random, 50))
            node->operands[i] = a->last; /* a scatter into the group's own value */
        else
            node->operands[i] = chance(a->random, 75) ? new_free(a) : any_bit(a->random, a->named);
    }
}

static Value random_node(Author *a)
{
    Value node = {.kind = NODE, .ops = random_ops(a)};
    choose_operands(a, &node);
    if (node.ops & BIT(NORM) || (node.ops & ATTRIBUTE_OPS && chance(a->random, 40)))
        node.attribute = !(node.ops & BIT(NEG)) && chance(a->random, 25) ? FIXED_AT_ONE : WAIVED;
    if (a->full && node.ops & BINARY_OPS && chance(a->random, 15))
        node.broadcast = chance(a->random, 50) ? ALL_AXES : BIT(1);
    return node;
}

static Value random_view(Author *a)
{
    Value view = {.kind = ONE_VIEW, .operands = {first_operand(a)}, .operand_count = 1};
    view.kind = a->full ? (Kind)(ONE_VIEW + below(a->random, STAR - ONE_VIEW + 1)) : ONE_VIEW;
    view.axis = below(a->random, 2);
    view.ops = view.kind == SLICE  ? FREE_VIEW_OPS
               : view.kind == FLAT ? VIEW_OPS
               : view.kind == STAR ? some_of(a, BIT(VIEW) | BIT(RESHAPE))
                                   : some_of(a, chance(a->random, 50) ? BIT(VIEW) : VIEW_OPS);
    view.says_offset = view.kind == ONE_VIEW && chance(a->random, 50);
    view.says_strides = view.kind == ONE_VIEW && chance(a->random, 50);
    return view;
}

static Value random_chain(Author *a)
{
    Value chain = {.kind = chance(a->random, 50) ? CHAIN : PLANES, .operand_count = 1, .axis = 1};
    chain.ops = BIT(any_bit(a->random, BINARY_OPS));
    chain.operands[0] = first_operand(a);
    chain.fewest = 1 + below(a->random, 2);
    chain.most = 2 + below(a->random, MAX_LINKS - 1);
    if (chain.kind == CHAIN)
        chain.operands[chain.operand_count++] = add(a, (Value){.kind = TERMS});
    a->has_chain = true;
    return chain;
}

static Value either(int first, int second)
{
    return (Value){.kind = EITHER, .operands = {first, second}, .operand_count = 2};
}

static Value random_step(Author *a)
{
    const int pick = below(a->random, 100);
    if (pick < 18)
        return random_view(a);
    if (a->full && pick < 28 && !a->has_chain)
        return random_chain(a);
    if (a->full && pick < 35 && a->last > 0)
        return either(a->last, any_bit(a->random, a->named & ~BIT(a->last)));
    Value node = random_node(a);
    if (a->full && pick >= 85) {
        node.unnamed = true;
        return either(add(a, node), node.operands[0]);
    }
    node.context = a->full && pick >= 78;
    node.says_type = chance(a->random, 15);
    return node;
}

static void add_steps(Author *a, int count)
{
    while (count-- > 0)
        a->last = add(a, random_step(a));
}

static void add_block(Author *a)
{
    const int before = a->last;
    a->in_block = true;
    add_steps(a, 1 + below(a->random, 2));
    a->in_block = false;
    if (chance(a->random, 50)) {
        a->last = add(a, either(a->last, before));
        add_steps(a, below(a->random, 2));
    }
}

/* The values of which has() says no more than that they are there. */
static unsigned plain_values(const Author *a)
{
    unsigned plain = 0;
    for (int v = 0; v < a->rule->count; v++)
        if (a->rule->at[v].kind == FREE || (a->rule->at[v].kind == NODE && a->named & BIT(v)))
            plain |= BIT(v);
    return plain;
}

static Condition random_condition(Author *a)
{
    Condition condition = {.kind = (unsigned)below(a->random, a->full ? CONDITION_KINDS : LINKED)};
    const unsigned values = condition.kind == LINKED ? plain_values(a) : a->named;
    condition.a = any_bit(a->random, values);
    condition.b = any_bit(a->random, values);
    condition.in_block = rule_choices(a->rule) & SKIP_BLOCK && chance(a->random, 50);
    return condition;
}

void random_rule(Rule *rule, int number, Random *random)
{
    Author a = {.rule = rule, .random = random, .full = number % 2};
    *rule = (Rule){.number = number, .chooser = NONE, .variant_count = 1};
    rule->priority = chance(random, 25) ? below(random, 3) : 0;
    a.last = new_free(&a);
    const bool has_block = a.full && chance(random, 25);
    add_steps(&a, 1 + below(random, has_block ? MOST_STEPS - 3 : MOST_STEPS));
    if (has_block)
        add_block(&a);
    while (rule->condition_count < MAX_CONDITIONS && chance(random, 20))
        rule->conditions[rule->condition_count++] = random_condition(&a);

    const unsigned choosers = a.named & rule_backbone(rule);
    if (a.full && choosers && chance(random, 15)) {
        rule->chooser = any_bit(random, choosers);
        rule->variant_count = chance(random, 75) ? 2 : 1;
    }
    for (int i = 0; i < rule->variant_count; i++)
        random_variant(rule, &rule->variants[i], a.full, random);
}
