#include "gen/table/encoding.h"

#include "gen/expr/typing.h"
#include "gen/table/settings.h"

#include <string.h>

static const char *const FACT_NAMES[] = {"peak", "extreme", "least", "greatest",
                                         "step", "inverse", "total"};

typedef struct {
    BlockFact known; /* the facts before this one */
    bool has_element;
} Scope;

/* ---- Expressions ---- */

static const Term *name_in_encoding(const Typer *t, Name name, const Term *like)
{
    const Scope *scope = t->context;
    const char *names[BLOCK_FACTS + 2] = {NULL};
    (void)like;
    for (size_t i = 0; i < scope->known; i++)
        if (strcmp(name.text, names[i] = FACT_NAMES[i]) == 0)
            return new_term(t->diagnostics->arena,
                            (Term){TERM_BLOCK_FACT, SORT_FLOAT, name.span, .index = i});
    if (scope->has_element && strcmp(name.text, names[scope->known] = "x") == 0)
        return new_term(t->diagnostics->arena, (Term){TERM_ELEMENT, SORT_FLOAT, .span = name.span});
    report_stranger(t->diagnostics, name, "a name that can be read here", names);
    return NULL;
}

static const Term *field_in_encoding(const Typer *t, const Expr *field)
{
    report_error(t->diagnostics, field->span, "a block has no fields");
    return NULL;
}

static const Term *call_in_encoding(const Typer *t, const Expr *call)
{
    if (is_function(call->name.text))
        return type_function(t, call);
    report_error(t->diagnostics, call->name.span, "'%s' is not a function", call->name.text);
    return NULL;
}

/* Elements come in vectors, and targets have those only of reals and of their comparisons. */
static const Term *find_unfit(const Term *term)
{
    if (!term_contains(term, TERM_ELEMENT))
        return NULL;
    if (term->kind == TERM_CONVERT || term_applies(term, OPERATOR_REMAINDER) ||
        (term->sort == SORT_BOOL && term->operands.at[0]->sort == SORT_BOOL))
        return term;
    const Term *found = NULL;
    for (size_t i = 0; i < term->operands.count && !found; i++)
        found = find_unfit(term->operands.at[i]);
    return found;
}

static const Term *check_term(Diagnostics *diagnostics, Scope scope, const Expr *expr)
{
    size_t terms = 0;
    const Typer t = {
        diagnostics, TYPING_FORMULA, name_in_encoding, field_in_encoding, call_in_encoding,
        &scope,      &terms};
    const Term *term = type_as(&t, expr, SORT_FLOAT);
    const Term *unfit = term ? find_unfit(term) : NULL;
    if (terms > MAX_TERMS)
        report_error(diagnostics, expr->span, "this is past the limit of %d terms", MAX_TERMS);
    else if (unfit)
        report_error(diagnostics, unfit->span,
                     "x takes only + - * /, functions, and comparisons before a '?'");
    return term;
}

/* ---- Each pair of bytes is written once ---- */

static int64_t pair_of(const Term *field, int element)
{
    return block_index(field->operands.at[0], element) / 2;
}

unsigned bits_within_pair(const Term *field)
{
    unsigned bits = ENCODED_BLOCK - 1;
    for (int bit = 1; bit < ENCODED_BLOCK; bit *= 2)
        for (int i = 0; i < ENCODED_BLOCK; i++)
            if (pair_of(field, i) != pair_of(field, i ^ bit))
                bits &= ~(unsigned)bit;
    return bits;
}

static bool fills_block(Arena *arena, const TensorType *type, const BlockEncoding *encoding)
{
    const size_t pairs = (size_t)type->block_bytes / 2;
    size_t *writers = arena_alloc(arena, pairs, sizeof *writers);
    for (size_t k = 0; k < type->layout->fields.count; k++) {
        const Term *field = type->layout->fields.at[k];
        const unsigned within = bits_within_pair(field);
        for (int i = 0; i < ENCODED_BLOCK; i++)
            writers[pair_of(field, i)] += ((unsigned)i & within) == 0;
    }
    bool fills = encoding->halves.count <= pairs;
    for (size_t i = 0; i < pairs; i++)
        fills &= writers[i] + (i < encoding->halves.count) == 1;
    return fills;
}

const BlockEncoding *check_block_encoding(Diagnostics *diagnostics, const TensorType *type,
                                          const Item *item)
{
    const SettingList *settings = &item->settings;
    if (!find_setting(settings, "step") && !find_setting(settings, "encode") &&
        !find_setting(settings, "halves"))
        return NULL;
    const size_t errors = diagnostics->errors;
    const Expr *step = required_setting(diagnostics, settings, "step", item->name);
    const Expr *encode = required_setting(diagnostics, settings, "encode", item->name);
    const ExprList halves = setting_elements(
        diagnostics, required_setting(diagnostics, settings, "halves", item->name));
    BlockEncoding *encoding = NEW(diagnostics->arena, BlockEncoding);
    encoding->step = check_term(diagnostics, (Scope){FACT_STEP, false}, step);
    encoding->integer = check_term(diagnostics, (Scope){FACT_TOTAL, true}, encode);
    for (size_t i = 0; i < halves.count; i++)
        APPEND(diagnostics->arena, &encoding->halves,
               check_term(diagnostics, (Scope){BLOCK_FACTS, false}, halves.at[i]));
    if (diagnostics->errors > errors || (!type->layout && find_setting(settings, "quant")))
        return NULL;

    if (!type->layout || type->block_elements != ENCODED_BLOCK || type->block_bytes % 2 != 0)
        report_error(diagnostics, item->name.span,
                     "a type with 'encode' needs 'quant', %d elements and an even number of bytes",
                     ENCODED_BLOCK);
    else if (!fills_block(diagnostics->arena, type, encoding))
        report_error(diagnostics, item->name.span,
                     "'halves' and the parts of 'quant' must fill the block, and share no pair of "
                     "bytes");
    return diagnostics->errors == errors ? encoding : NULL;
}
