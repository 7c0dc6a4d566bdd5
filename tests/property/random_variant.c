/* Random commands for a pattern: mostly sensible, and now and then careless. */
#include "tests/property/rule.h"

typedef struct {
    const Rule *rule;
    Variant *variant;
    Random *random;
    bool full;
    int command;
    int leniency;      /* how often a binding lifts a strict default */
    unsigned supplied; /* the values that need no more `in` bindings */
    unsigned read;     /* by this command, and not encoded */
} Binder;

/* Whether any, or all, of what a value may turn out to be is computed by the rule. */
static bool is_computed(const Rule *rule, int v, bool all)
{
    const Value *value = &rule->at[v];
    if (!passes_through(value))
        return is_covered(value);
    for (int i = 0; i < value->operand_count; i++)
        if (is_computed(rule, value->operands[i], all) != all)
            return !all;
    return all;
}

static Binding *bind(Binder *b, int v)
{
    Binding *binding = &b->variant->at[b->variant->count++];
    *binding = (Binding){.value = v, .command = b->command};
    binding->types = chance(b->random, b->leniency) ? 1U + (unsigned)below(b->random, 2) : ONLY_F32;
    binding->layout =
        chance(b->random, b->leniency) ? 1U + (unsigned)below(b->random, 2) : CONTIGUOUS;
    return binding;
}

static void bind_in(Binder *b, int v)
{
    Binding *in = bind(b, v);
    if (chance(b->random, b->leniency))
        in->broadcast = chance(b->random, 80) ? ALL_AXES : BIT(1);
    in->encoded = b->full && b->rule->at[v].kind != TERMS && chance(b->random, 20);
    b->read |= in->encoded ? 0 : BIT(v);
}

static void bind_out(Binder *b, int v, bool may_drop)
{
    Binding *out = bind(b, v);
    out->role = may_drop && b->full && chance(b->random, 30) ? OUT_IF_NEEDED : OUT;
    out->reuses = chance(b->random, 50) ? b->read : 0;
    out->overlaps = b->read && chance(b->random, 25) ? BIT(any_bit(b->random, b->read)) : 0;
}

static void bind_encoding(Binder *b, int v)
{
    Binding *out = bind(b, v);
    out->role = OUT;
    out->encoded = true;
}

/* Binds what the kernel needs to have a value. */
static void supply(Binder *b, int v)
{
    const Value *value = &b->rule->at[v];
    if (b->supplied & BIT(v))
        return;
    b->supplied |= BIT(v);
    if (!is_computed(b->rule, v, false) && (!passes_through(value) || chance(b->random, 50))) {
        bind_in(b, v);
        return;
    }
    const int destination = value->kind == NODE ? OPS[__builtin_ctz(value->ops)].destination : NONE;
    for (int i = 0; i < value->operand_count; i++)
        if (i != destination || chance(b->random, 3))
            supply(b, value->operands[i]);
}

static unsigned storable_values(const Rule *rule)
{
    unsigned storable = 0;
    for (int v = 0; v < rule->count; v++)
        if (!rule->at[v].unnamed && is_computed(rule, v, true))
            storable |= BIT(v);
    return storable;
}

/* Those that the rule uses whenever they are there. */
static unsigned inner_values(const Rule *rule)
{
    unsigned inner = 0;
    for (int v = 0; v < rule->count; v++)
        for (int i = 0; i < rule->at[v].operand_count; i++)
            if (rule->at[v].in_block == rule->at[rule->at[v].operands[i]].in_block)
                inner |= BIT(rule->at[v].operands[i]);
    return inner;
}

static void write_first_command(Binder *b, int v)
{
    if (!chance(b->random, 10))
        supply(b, v);
    bind_out(b, v, false);
    b->command++;
    b->read = 0;
    if (chance(b->random, 25))
        b->supplied = 0;
    if (chance(b->random, 60))
        bind_in(b, v);
}

void random_variant(const Rule *rule, Variant *variant, bool full, Random *random)
{
    Binder b = {.rule = rule, .variant = variant, .random = random, .full = full};
    b.leniency = 10 + below(random, 90);
    unsigned storable = storable_values(rule);
    if (full && storable && chance(random, 25)) {
        const int early = any_bit(random, storable);
        write_first_command(&b, early);
        storable &= ~BIT(early);
    }
    for (int v = 0; v < rule->count; v++)
        if (is_covered(&rule->at[v]))
            supply(&b, v);
    const unsigned inner = inner_values(rule);
    for (int v = 0; v < rule->count; v++) {
        const bool is_sink = !(inner & BIT(v));
        if (storable & BIT(v) && chance(random, is_sink ? 92 : 22))
            bind_out(&b, v, true);
        if (storable & BIT(v) && full && chance(random, is_sink ? 40 : 5))
            bind_encoding(&b, v);
    }
    variant->commands = b.command + 1;
}
