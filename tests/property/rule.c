/* Which parts of a rule are there, and how it is spelled. */
#include "tests/property/rule.h"

unsigned rule_choices(const Rule *rule)
{
    unsigned choices = 0;
    for (int v = 0; v < rule->count; v++)
        choices |= (rule->at[v].kind == EITHER ? BIT(v) : 0) |
                   (rule->at[v].in_block ? (unsigned)SKIP_BLOCK : 0);
    return choices;
}

static unsigned operands_of(const Value *value)
{
    unsigned operands = 0;
    for (int i = 0; i < value->operand_count; i++)
        operands |= BIT(value->operands[i]);
    return operands;
}

unsigned rule_presence(const Rule *rule, unsigned choices)
{
    unsigned present = 0;
    unsigned used[2] = {0, 0}; /* from outside the block, and from inside */
    for (int v = rule->count; v-- > 0;) {
        const Value *value = &rule->at[v];
        const bool wanted = !value->in_block || !(choices & SKIP_BLOCK);
        const unsigned users = used[0] | (value->in_block ? used[1] : 0);
        if (value->kind >= NODE && wanted && !(users & BIT(v)))
            present |= BIT(v);
        const bool there = present & BIT(v);
        if (value->in_block && there != wanted && (there || !(used[1] & BIT(v))))
            return 0;
        used[value->in_block] |= operands_of(value);
        if (there)
            present |= value->kind == EITHER ? BIT(value->operands[choices >> v & 1U])
                                             : operands_of(value);
    }
    return present;
}

unsigned rule_backbone(const Rule *rule)
{
    const unsigned all = rule_choices(rule);
    unsigned always = ~0U;
    for (unsigned choices = all;; choices = (choices - 1) & all) {
        const unsigned present = rule_presence(rule, choices);
        always &= present ? present : ~0U;
        if (choices == 0)
            return always;
    }
}

bool rule_has_several_sinks(const Rule *rule)
{
    unsigned used = 0;
    for (int v = 0; v < rule->count; v++)
        used |= operands_of(&rule->at[v]);
    return used != BIT(rule->count - 1) - 1 || rule_choices(rule) & SKIP_BLOCK;
}

/* ---- Spelling ---- */

static void print_ops(unsigned ops, FILE *out)
{
    for (; ops; ops &= ops - 1)
        fprintf(out, "%s%s", OPS[__builtin_ctz(ops)].name, ops & (ops - 1) ? "|" : "");
}

static const char *broadcast_words(unsigned axes)
{
    return axes == ALL_AXES ? " broadcast" : axes ? " broadcast[1]" : "";
}

static void print_call(const Rule *rule, const Value *step, const char *repeat, FILE *out)
{
    fputs(step->context ? "context " : "", out);
    print_ops(step->ops, out);
    fprintf(out, "%s(v%d", repeat, step->operands[0]);
    for (int i = 1; i < step->operand_count; i++)
        fprintf(out, ",%s v%d%s", broadcast_words(step->broadcast), step->operands[i],
                rule->at[step->operands[i]].nullable ? "?" : "");
    if (step->attribute != UNMENTIONED)
        fprintf(out, ", k = %s", step->attribute == WAIVED ? "_" : "1");
    if (step->kind == NODE && step->ops & (step->ops - 1))
        fputs(", op = _", out);
    fputs(")", out);
}

static void print_pattern(const Rule *rule, const Value *value, FILE *out)
{
    const int first = value->operands[0];
    if (value->kind == EITHER && rule->at[first].unnamed) {
        print_call(rule, &rule->at[first], "?", out);
    } else if (value->kind == EITHER) {
        fprintf(out, "v%d or v%d", first, value->operands[1]);
    } else if (value->kind == SLICE) {
        fprintf(out, "slice(v%d, %d, _, _)", first, value->axis);
    } else if (value->kind == FLAT) {
        fprintf(out, "flat(v%d)", first);
    } else if (value->kind == CHAIN || value->kind == PLANES) {
        print_ops(value->ops, out);
        fprintf(out, value->kind == CHAIN ? "{%d,%d}(v%d, v%d)" : "{%d,%d}(slices(v%d, %d))",
                value->fewest, value->most, first,
                value->kind == CHAIN ? value->operands[1] : value->axis);
    } else {
        print_call(rule, value, value->kind == STAR ? "*" : "", out);
    }
}

static void print_condition(const Condition *condition, FILE *out)
{
    const int a = condition->a, b = condition->b;
    if (condition->kind == IS_WIDE)
        fprintf(out, "    where v%d.ne[0] >= 4\n", a);
    else if (condition->kind == SAME_SHAPE)
        fprintf(out, "    where v%d.ne == v%d.ne\n", a, b);
    else if (condition->kind == LINKED)
        fprintf(out, "    where has(v%d) == has(v%d)\n", a, b);
    else if (condition->kind == APART)
        fprintf(out, "    where !same_storage(v%d, v%d)\n", a, b);
    else
        fprintf(out, "    where !is_weight(v%d)\n", a);
}

static void print_conditions(const Rule *rule, bool in_block, FILE *out)
{
    for (int i = 0; i < rule->condition_count; i++)
        if (rule->conditions[i].in_block == in_block)
            print_condition(&rule->conditions[i], out);
}

static void print_steps(const Rule *rule, bool in_block, FILE *out)
{
    for (int v = 0; v < rule->count; v++) {
        if (rule->at[v].kind < NODE || rule->at[v].unnamed || rule->at[v].in_block != in_block)
            continue;
        fprintf(out, "    v%d = ", v);
        print_pattern(rule, &rule->at[v], out);
        fputs("\n", out);
    }
    print_conditions(rule, in_block, out);
}

/* Conditions that always hold, and so only lift a strict default. */
static void print_mentions(const Rule *rule, FILE *out)
{
    for (int v = 0; v < rule->count; v++) {
        if (rule->at[v].says_type)
            fprintf(out, "    where v%d.type != q8\n", v);
        if (rule->at[v].says_offset)
            fprintf(out, "    where v%d.offset != 1\n", v);
        if (rule->at[v].says_strides)
            fprintf(out, "    where v%d.nb[1] != 1\n", v);
    }
}

static void print_sharing(const char *word, unsigned values, FILE *out)
{
    if (values)
        fprintf(out, " %s(", word);
    for (; values; values &= values - 1)
        fprintf(out, "v%d%s", __builtin_ctz(values), values & (values - 1) ? ", " : ")");
}

static void print_binding(const Binding *binding, FILE *out)
{
    static const char *const roles[] = {"in", "out", "out?"};
    static const char *const types[] = {"", " f16|f32", " any"};
    static const char *const layouts[] = {"", " rows", " strided"};
    const bool qualified = binding->types || binding->layout || binding->broadcast ||
                           binding->reuses || binding->overlaps;
    fprintf(out, "%s v%d%s%s%s%s%s", roles[binding->role], binding->value,
            binding->encoded ? " as q8" : "", qualified ? ":" : "", types[binding->types],
            layouts[binding->layout], broadcast_words(binding->broadcast));
    print_sharing("reuses", binding->reuses, out);
    print_sharing("overlaps", binding->overlaps, out);
}

static void print_command(const Rule *rule, int variant_index, int command, FILE *out)
{
    const Variant *variant = &rule->variants[variant_index];
    const unsigned backbone = rule_backbone(rule);
    fprintf(out, "    emit k%d_%d_%d(", rule->number, variant_index, command);
    for (int i = 0; i < variant->count; i++) {
        if (variant->at[i].command == command) {
            print_binding(&variant->at[i], out);
            fputs(", ", out);
        }
    }
    if (variant->commands > 1)
        fputs(command == 0 ? "out notes, " : "in notes, ", out);
    for (int v = 0; v < rule->count; v++)
        if (rule->at[v].kind >= NODE && !(backbone & BIT(v)))
            fprintf(out, "has%d = has(v%d), ", v, v + rule->at[v].unnamed);
    fprintf(out, "number = %d)\n", rule->number);
}

static void print_variant(const Rule *rule, int index, FILE *out)
{
    if (rule->variants[index].commands > 1)
        fputs("    scratch notes = f32[3]\n", out);
    for (int command = 0; command < rule->variants[index].commands; command++)
        print_command(rule, index, command, out);
}

void rule_print(const Rule *rule, FILE *out)
{
    fprintf(out, "rule r%03d priority %d {\n", rule->number, rule->priority);
    print_steps(rule, false, out);
    if (rule_choices(rule) & SKIP_BLOCK) {
        fputs("    optional {\n", out);
        print_steps(rule, true, out);
        fputs("    }\n", out);
    }
    print_mentions(rule, out);
    if (rule->chooser != NONE)
        fprintf(out, "    when v%d.ne[1] == 2 {\n", rule->chooser);
    for (int i = 0; i < rule->variant_count; i++) {
        fputs(i > 0 ? "    } else {\n" : "", out);
        print_variant(rule, i, out);
    }
    fputs(rule->chooser != NONE ? "    }\n}\n" : "}\n", out);
}
