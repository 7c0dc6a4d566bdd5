#include "gen/table/blocks.h"

#include "gen/expr/evaluate.h"
#include "gen/expr/typing.h"
#include "gen/table/settings.h"

#include <string.h>

enum { LARGEST_BLOCK = 1024 };

typedef struct {
    const BlockLayout *layout;
    bool of_group; /* the expression is about group g, and not element i */
} Place;

/* ---- Expressions ---- */

static const Term *name_in_block(const Typer *t, Name name, const Term *like)
{
    const Place *place = t->context;
    Arena *arena = t->diagnostics->arena;
    const Term *i = new_term(arena, (Term){TERM_COORDINATE, SORT_INT, name.span, .text = "i"});
    (void)like;
    if (strcmp(name.text, "i") == 0 && !place->of_group)
        return i;
    if (strcmp(name.text, "g") == 0)
        return new_operation(arena, name.span, OPERATOR_DIVIDE, i,
                             new_constant(arena, name.span, SORT_INT, place->layout->group));
    if (strcmp(name.text, "scale") == 0 && place->layout->scale)
        return place->layout->scale;
    report_error(t->diagnostics, name.span, "'%s' has no meaning here", name.text);
    report_note(t->diagnostics, NOWHERE,
                "quant reads the element's number i; scale and offset read its group's number g; "
                "offset may also read scale");
    return NULL;
}

static const Term *field_in_block(const Typer *t, const Expr *field)
{
    report_error(t->diagnostics, field->span, "a block has no fields");
    return NULL;
}

static const Term *place_in_block(const Typer *t, const Expr *expr)
{
    const Term *term = type_as(t, expr, SORT_INT);
    if (!term || (!term_contains(term, TERM_BITS) && !term_contains(term, TERM_HALF)))
        return term;
    report_error(t->diagnostics, expr->span, "a place in a block cannot depend on its bytes");
    return NULL;
}

static const Term *call_in_block(const Typer *t, const Expr *call)
{
    static const char *const readers[] = {"bits", "signed", "half", NULL};
    Arena *arena = t->diagnostics->arena;
    const char *name = call->name.text;
    if (is_function(name))
        return type_function(t, call);
    if (!is_one_of(name, readers)) {
        report_stranger(t->diagnostics, call->name, "a way to read a block", readers);
        return NULL;
    }
    const bool is_bits = strcmp(name, "bits") == 0, is_half = strcmp(name, "half") == 0;
    if (!check_argument_count(t, call, is_bits ? 3 : 1, is_bits ? 3 : 1))
        return NULL;
    const Term *byte = place_in_block(t, call->operands.at[0]);
    const Term *shift = is_bits ? place_in_block(t, call->operands.at[1])
                                : new_constant(arena, call->span, SORT_INT, 0);
    Term term = {is_half ? TERM_HALF : TERM_BITS, is_half ? SORT_FLOAT : SORT_INT, call->span,
                 .integer = is_bits ? read_integer(t->diagnostics, call->operands.at[2], 1, 8) : 8,
                 .index = !is_bits && !is_half};
    APPEND(arena, &term.operands, byte);
    APPEND(arena, &term.operands, shift);
    return byte && shift ? new_term(arena, term) : NULL;
}

static const Term *check_term(Diagnostics *diagnostics, Place place, const Expr *expr, Sort sort)
{
    size_t terms = 0;
    const Typer t = {diagnostics,   TYPING_INDEX, name_in_block, field_in_block,
                     call_in_block, &place,       &terms};
    const Term *term = type_as(&t, expr, sort);
    if (terms > MAX_TERMS)
        report_error(diagnostics, expr->span, "this is past the limit of %d terms", MAX_TERMS);
    return term;
}

/* ---- Every read lies inside the block ---- */

static Datum read_element_number(const void *i, const Term *fact)
{
    (void)fact;
    return integer_datum(*(const int64_t *)i);
}

int64_t block_index(const Term *term, int64_t i)
{
    const Datum index = evaluate_term(&(Facts){read_element_number, &i}, term);
    return index.known ? index.integer : -1;
}

static const char *fault_of_read(const TensorType *type, const Term *read, int64_t i)
{
    const int64_t byte = block_index(read->operands.at[0], i),
                  shift = block_index(read->operands.at[1], i);
    if (byte < 0 || byte >= type->block_bytes)
        return "lies outside the block";
    if (read->kind == TERM_HALF && (byte % 2 != 0 || type->block_bytes % 2 != 0))
        return "lies at an odd address in some block";
    return shift < 0 || shift > 8 - read->integer ? "does not lie within one byte" : NULL;
}

/* A kernel may read both sides of a choice. */
static void check_reads(Diagnostics *diagnostics, const TensorType *type, const Term *term)
{
    if (!term)
        return;
    for (size_t k = 0; k < term->operands.count; k++)
        check_reads(diagnostics, type, term->operands.at[k]);
    for (int64_t i = 0;
         (term->kind == TERM_BITS || term->kind == TERM_HALF) && i < type->block_elements; i++) {
        const char *fault = fault_of_read(type, term, i);
        if (fault) {
            report_error(diagnostics, term->span, "for element %d, this %s", (int)i, fault);
            return;
        }
    }
}

/* ---- Settings ---- */

static void read_fields(Diagnostics *diagnostics, const TensorType *type, BlockLayout *layout,
                        const Expr *quant)
{
    const ExprList list = setting_elements(diagnostics, quant);
    int64_t width = 0;
    for (size_t i = 0; i < list.count; i++) {
        const Term *field = check_term(diagnostics, (Place){layout, false}, list.at[i], SORT_INT);
        if (field && field->kind != TERM_BITS)
            report_error(diagnostics, field->span, "expected bits(...) or signed(...)");
        if (!field || field->kind != TERM_BITS)
            return;
        check_reads(diagnostics, type, field);
        width += field->integer;
        APPEND(diagnostics->arena, &layout->fields, field);
    }
    const bool is_signed_byte = list.count == 1 && layout->fields.at[0]->index;
    const int most = layout->has_values ? 4 : is_signed_byte ? 8 : 7;
    if (quant->kind == EXPR_LIST && (width == 0 || width > most))
        report_error(
            diagnostics, quant->span,
            "an element's integer is one signed byte, or 1 to 7 bits, or at most 4 with 'values'");
}

static void read_values(Diagnostics *diagnostics, BlockLayout *layout, const Expr *values)
{
    const ExprList list = setting_elements(diagnostics, values);
    layout->has_values = values != NULL;
    if (values && values->kind == EXPR_LIST && list.count != BLOCK_VALUES)
        report_error(diagnostics, values->span, "expected %d values", BLOCK_VALUES);
    for (size_t i = 0; i < list.count && i < BLOCK_VALUES; i++)
        layout->values[i] = (int8_t)read_integer(diagnostics, list.at[i], INT8_MIN, INT8_MAX);
}

static bool advances_by(const TensorType *type, const Term *field, int64_t bits)
{
    const Term *byte = field->operands.at[0], *shift = field->operands.at[1];
    int64_t first = 0;
    for (int64_t i = 0; i < type->block_elements; i++) {
        const int64_t place = 8 * block_index(byte, i) + block_index(shift, i);
        first = i % BLOCK_RUN == 0 ? place : first;
        if (place - first != bits * (i % BLOCK_RUN) || (bits == 1 && first % 8 != 0))
            return false;
    }
    return true;
}

static const int *find_advances(Arena *arena, const TensorType *type, const TermList *fields)
{
    int *advances = arena_alloc(arena, fields->count, sizeof *advances);
    for (size_t i = 0; i < fields->count; i++)
        advances[i] = advances_by(type, fields->at[i], 8)
                          ? 8
                          : fields->at[i]->integer == 1 && advances_by(type, fields->at[i], 1);
    return advances;
}

const BlockLayout *check_block_layout(Diagnostics *diagnostics, const TensorType *type,
                                      const Item *item)
{
    static const char *const names[] = {BLOCK_SETTINGS};
    const SettingList *settings = &item->settings;
    bool stated = false;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        stated |= find_setting(settings, names[i]) != NULL;
    if (!stated)
        return NULL;

    const size_t errors = diagnostics->errors;
    const Expr *group = setting_value(diagnostics, settings, "group");
    const Expr *quant = required_setting(diagnostics, settings, "quant", item->name);
    const Expr *scale = required_setting(diagnostics, settings, "scale", item->name);
    BlockLayout *layout = NEW(diagnostics->arena, BlockLayout);
    layout->group =
        (int)(group ? read_integer(diagnostics, group, 1, LARGEST_BLOCK) : type->block_elements);
    if (type->block_elements > LARGEST_BLOCK || type->block_elements % layout->group != 0)
        report_error(diagnostics, item->name.span,
                     "a block with 'quant' is whole groups, and at most %d elements",
                     LARGEST_BLOCK);
    if (diagnostics->errors > errors)
        return NULL;

    read_values(diagnostics, layout, setting_value(diagnostics, settings, "values"));
    read_fields(diagnostics, type, layout, quant);
    layout->scale = check_term(diagnostics, (Place){layout, true}, scale, SORT_FLOAT);
    check_reads(diagnostics, type, layout->scale);
    if (diagnostics->errors > errors)
        return NULL;
    layout->advances = find_advances(diagnostics->arena, type, &layout->fields);
    layout->offset = check_term(diagnostics, (Place){layout, true},
                                setting_value(diagnostics, settings, "offset"), SORT_FLOAT);
    check_reads(diagnostics, type, layout->offset);
    return diagnostics->errors == errors ? layout : NULL;
}
