#include "gen/kernel/single.h"

#include "gen/kernel/compose.h"

#include <string.h>

/* In an unfused command the result comes after any operand: it is SOLDER_MAX_OPERANDS. */
enum { RESULT_PARAMETER = 16 };

static uint32_t operand_number(const Op *op, const char *name)
{
    return (uint32_t)(op_find_operand(op, name) - op->operands.at);
}

/* An operand holds indices if at(…) reads it for another's coordinate, or for the op's `row`. */
static uint32_t find_indices(const Term *term, bool is_coordinate)
{
    if (!term)
        return 0;
    uint32_t indices = term->kind == TERM_AT && is_coordinate ? 1U << term->index : 0;
    for (size_t i = 0; i < term->operands.count; i++)
        indices |= find_indices(term->operands.at[i], term->kind == TERM_AT);
    return indices;
}

static bool looks_up(const Term *term, size_t operand)
{
    bool found = term->kind == TERM_NTH && term->index == operand;
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = looks_up(term->operands.at[i], operand);
    return found;
}

/* The operands that the op's `needs` take to be i32. */
static uint32_t find_integers(const Op *op)
{
    uint32_t integers = 0;
    for (size_t i = 0; i < op->needs.count; i++) {
        const TermList *sides = &op->needs.at[i]->operands;
        if (term_applies(op->needs.at[i], OPERATOR_EQUAL) && sides->at[0]->kind == TERM_TYPE &&
            sides->at[1]->kind == TERM_CONSTANT && strcmp(sides->at[1]->text, "i32") == 0)
            integers |= 1U << sides->at[0]->index;
    }
    return integers;
}

static const char *type_set(Arena *arena, const OpTable *table, bool of_indices)
{
    static const char *const floats[] = {"f32", "f16", "bf16", NULL};
    static const char *const integers[] = {"i32", "i64", NULL};
    const char *text = "";
    for (const char *const *name = of_indices ? integers : floats; *name; name++)
        if (table_find_type(table, *name))
            text = arena_format(arena, "%s%s%s", text, *text ? "|" : "", *name);
    return text;
}

static const char *block_type_set(Arena *arena, const OpTable *table, uint64_t types)
{
    const char *text = "";
    for (size_t i = 0; i < 64; i++)
        if (types >> i & 1)
            text =
                arena_format(arena, "%s%s%s", text, *text ? "|" : "", table->types.at[i].name.text);
    return text;
}

static const char *operand_binding(Arena *arena, const OpTable *table, const SingleOp *single,
                                   size_t number)
{
    if (single->blocks >> number & 1)
        return block_type_set(arena, table, single->block_types);
    return arena_format(arena, "%s%s%s", type_set(arena, table, single->indices >> number & 1),
                        looks_up(single->op->formula, number) ? "" : " strided",
                        single->op->operands.at[number].broadcast ? " broadcast" : "");
}

static bool encodes(const SingleOp *single)
{
    return single->blocks >> single->op->operands.count != 0;
}

static const char *write_rule(Arena *arena, const OpTable *table, const SingleOp *single)
{
    const Op *op = single->op;
    const char *operands = "", *inputs = "";
    const char *result = op_find_operand(op, "y") ? "result" : "y";
    for (size_t i = 0; i < op->operands.count; i++) {
        const Operand *operand = &op->operands.at[i];
        operands = arena_format(arena, "%s%s%s%s", operands, i > 0 ? ", " : "", operand->name.text,
                                operand->optional ? "?" : "");
        if (!operand->destination)
            inputs = arena_format(arena, "%sin %s: %s,\n             ", inputs, operand->name.text,
                                  operand_binding(arena, table, single, i));
    }
    const char *types = encodes(single)
                            ? block_type_set(arena, table, single->block_types)
                            : arena_format(arena, "%s strided", type_set(arena, table, false));
    return arena_format(arena, "rule %s%s {\n    %s = %s(%s)\n    generate(%sout %s: %s)\n}\n",
                        single->name, single->blocks ? "_blocks" : "", result, op->name.text,
                        operands, inputs, result, types);
}

static void number_as_unfused(KernelIr *ir, const Op *op)
{
    for (size_t i = 0; i < ir->arrays.count; i++) {
        Array *array = ir->arrays.at[i];
        array->number = array->binding->out ? RESULT_PARAMETER : operand_number(op, array->name);
    }
}

/* No matcher is there to check an assumption, nor to pass a shape. */
static bool stands_alone(const KernelIr *ir)
{
    for (size_t i = 0; i < ir->arrays.count; i++)
        if (!ir->arrays.at[i]->binding)
            return false;
    return ir->command->assumptions.count == 0;
}

static const ComposedKernel *compose_single(Arena *arena, const OpTable *table,
                                            const SingleOp *single)
{
    Diagnostics unheard = {.arena = arena};
    const char *text = write_rule(arena, table, single);
    Unit unit = {.file = parse_file(&unheard, source_from_text(arena, "<op>", text, strlen(text)))};
    if (!unit.file)
        return NULL;
    Library library = {.table = table};
    APPEND(arena, &library.units, unit);
    const Program *program = check_rules(&unheard, &library);
    const ComposedKernel *composed =
        unheard.errors ? NULL : compose_kernel(&unheard, table, program->kernels.at[0]);
    KernelIr *ir = composed ? composed->stages.at[0] : NULL;
    if (!ir || !stands_alone(ir))
        return NULL;
    ir->single = single->op;
    if (!encodes(single))
        number_as_unfused(ir, single->op);
    return composed;
}

static bool has_one_stage(const Op *op)
{
    return op->formula && !op_is_product(op) && !op_joins(op) && !op_groups(op);
}

static SingleOp describe(const Op *op)
{
    SingleOp single = {op, op->ignored_slots,
                       .indices = find_indices(op->formula, false) | find_indices(op->row, true) |
                                  find_integers(op),
                       .name = op->name.text};
    for (size_t k = 0; k < op->attributes.count; k++)
        single.slots |= 1U << op->attributes.at[k].slot;
    return single;
}

static void add_single(Arena *arena, const OpTable *table, const char *prefix, SingleOp single,
                       SingleOpList *singles)
{
    const ComposedKernel *composed = compose_single(arena, table, &single);
    if (!composed)
        return;
    single.kernel = finish_kernel(arena, composed, prefix);
    APPEND(arena, singles, single);
}

SingleOpList compose_single_ops(Arena *arena, const OpTable *table, const char *prefix)
{
    SingleOpList singles = {0};
    for (size_t i = 0; i < table->ops.count; i++)
        if (has_one_stage(&table->ops.at[i]))
            add_single(arena, table, prefix, describe(&table->ops.at[i]), &singles);
    return singles;
}

SingleOpList compose_block_ops(Arena *arena, const OpTable *table, const char *prefix)
{
    SingleOpList singles = {0};
    uint64_t readable = 0, writable = 0;
    for (size_t i = 0; i < table->types.count && i < 64; i++) {
        readable |= (uint64_t)(table->types.at[i].layout != NULL) << i;
        writable |= (uint64_t)(table->types.at[i].encoding != NULL) << i;
    }
    for (const Op *op = table->ops.at; op < table->ops.at + table->ops.count; op++) {
        if (!has_one_stage(op))
            continue;
        SingleOp single = describe(op);
        if (op->formula->kind == TERM_AT && single.indices) {
            single.blocks = 1U << op->formula->index;
            single.block_types = readable;
        } else if (strcmp(op->name.text, "cont") == 0) {
            single = (SingleOp){op, .name = "encode", .blocks = 1 << 1, writable};
        }
        if (single.block_types)
            add_single(arena, table, prefix, single, &singles);
    }
    return singles;
}
