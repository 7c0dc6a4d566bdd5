/* Checks one `in` or `out` of a command. */
#include "gen/check/checker.h"

typedef enum { ASPECT_TYPE, ASPECT_LAYOUT, ASPECT_BROADCAST, ASPECT_SHARING } Aspect;

static const struct {
    const char *word;
    Aspect aspect;
} keywords[] = {{"any", ASPECT_TYPE},       {"rows", ASPECT_LAYOUT},
                {"strided", ASPECT_LAYOUT}, {"broadcast", ASPECT_BROADCAST},
                {"reuses", ASPECT_SHARING}, {"overlaps", ASPECT_SHARING}};
enum { KEYWORD_COUNT = sizeof keywords / sizeof *keywords };

static bool find_aspect(Checker *c, const Qualifier *qualifier, Aspect *aspect)
{
    const Name word = qualifier->words.at[0];
    *aspect = ASPECT_TYPE;
    if (qualifier->words.count > 1 || table_find_type(c->table, word.text))
        return true;
    Spelling spelling = {.word = word.text};
    for (size_t i = 0; i < KEYWORD_COUNT; i++) {
        *aspect = keywords[i].aspect;
        if (same_text(keywords[i].word, word.text))
            return true;
        spelling_consider(&spelling, keywords[i].word);
    }
    table_suggest_types(c->table, &spelling);
    report_error(c->diagnostics, word.span, "unknown qualifier or type '%s'", word.text);
    report_spelling(c->diagnostics, &spelling);
    return false;
}

static void read_types(Checker *c, const NameList *words, Binding *binding)
{
    binding->types.count = 0;
    if (words->count == 1 && same_text(words->at[0].text, "any"))
        return;
    for (size_t i = 0; i < words->count; i++) {
        const TensorType *type = check_type(c, words->at[i]);
        for (size_t k = 0; k < binding->types.count; k++)
            if (type && binding->types.at[k] == type)
                report_error(c->diagnostics, words->at[i].span, "%s is in this set twice",
                             type->name.text);
        APPEND(c->arena, &binding->types, type);
    }
}

static void read_sharing(Checker *c, const Qualifier *qualifier, Binding *binding)
{
    const char *word = qualifier->words.at[0].text;
    if (!binding->out)
        report_error(c->diagnostics, qualifier->span, "'%s' belongs on an 'out' binding", word);
    else if (qualifier->arguments.count == 0)
        report_error(c->diagnostics, qualifier->span, "'%s' names 'in' bindings, as in %s(x)", word,
                     word);
    TextList *names = same_text(word, "reuses") ? &binding->reuses : &binding->overlaps;
    for (size_t i = 0; i < qualifier->arguments.count; i++)
        APPEND(c->arena, names, qualifier->arguments.at[i].text);
}

static void read_qualifier(Checker *c, const Qualifier *qualifier, Aspect aspect, Binding *binding)
{
    const char *word = qualifier->words.at[0].text;
    if ((qualifier->axes.count > 0 && aspect != ASPECT_BROADCAST) ||
        (qualifier->arguments.count > 0 && aspect != ASPECT_SHARING))
        report_error(c->diagnostics, qualifier->span, "'%s' takes no such arguments", word);
    if (aspect == ASPECT_TYPE)
        read_types(c, &qualifier->words, binding);
    else if (aspect == ASPECT_LAYOUT)
        binding->layout = same_text(word, "rows") ? LAYOUT_ROWS : LAYOUT_STRIDED;
    else if (aspect == ASPECT_BROADCAST)
        binding->broadcast = check_axes(c, &qualifier->axes);
    else
        read_sharing(c, qualifier, binding);
}

static void read_qualifiers(Checker *c, const Argument *argument, Binding *binding)
{
    static const char *const aspect_names[] = {"set of types", "layout", "'broadcast'"};
    bool seen[ASPECT_SHARING + 1] = {false};
    for (size_t i = 0; i < argument->qualifiers.count; i++) {
        const Qualifier *qualifier = &argument->qualifiers.at[i];
        const Name word = qualifier->words.at[0];
        if (same_text(word.text, "in") || same_text(word.text, "out")) {
            report_error(c->diagnostics, word.span, "a comma is missing before '%s'", word.text);
            c->misbound = true;
            return;
        }
        Aspect aspect;
        if (!find_aspect(c, qualifier, &aspect))
            continue;
        if (binding->scratch)
            report_error(c->diagnostics, qualifier->span, "scratch takes no qualifiers");
        else if (seen[aspect] && aspect != ASPECT_SHARING)
            report_error(c->diagnostics, qualifier->span, "'%s' has a %s already", binding->name,
                         aspect_names[aspect]);
        seen[aspect] = true;
        read_qualifier(c, qualifier, aspect, binding);
    }
}

static bool stores(const Binding *binding, const Value *value, const Scratch *scratch)
{
    if (!binding->out || binding->if_needed || binding->encoding)
        return false;
    if (!binding->value || !value)
        return scratch && binding->scratch == scratch;
    return binding->value == value || value_beneath_views(binding->value) == value;
}

static bool stored_earlier(const Variant *variant, const Value *value, const Scratch *scratch)
{
    for (size_t i = 0; i < variant->commands.count; i++)
        for (size_t k = 0; k < variant->commands.at[i]->bindings.count; k++)
            if (stores(&variant->commands.at[i]->bindings.at[k], value, scratch))
                return true;
    return false;
}

/* Finds something that a bound value may turn out to be, and that the binding cannot take. */
static const Value *find_misfit(const Variant *variant, const Value *value, bool out, bool *seen)
{
    if (seen[value->index] || (!out && stored_earlier(variant, value, NULL)))
        return NULL;
    seen[value->index] = true;
    if (value->kind == VALUE_NODE && value->ops.count == 0)
        return NULL;
    if (!value_passes_through(value))
        return value_is_covered(value) == out ? NULL : value;
    const Value *misfit = NULL;
    for (size_t i = 0; i < value->operands.count && !misfit; i++)
        misfit = find_misfit(variant, value->operands.at[i].value, out, seen);
    return misfit;
}

static bool check_access(Checker *c, const Variant *variant, const Binding *binding, Name name)
{
    bool *seen = arena_alloc(c->arena, c->rule->values.count, sizeof *seen);
    const Value *misfit = find_misfit(variant, binding->value, binding->out, seen);
    if (!misfit)
        return true;
    const char *subject =
        misfit == binding->value ? "it" : arena_format(c->arena, "'%s' beneath it", misfit->name);
    if (binding->out) {
        report_error(c->diagnostics, binding->span, "cannot store '%s': %s is %s", name.text,
                     subject, misfit->context ? "only context" : "a free operand");
        report_note(c->diagnostics, NOWHERE,
                    "'out' names a step; for a cache write, the step that writes the cache");
    } else {
        report_error(
            c->diagnostics, binding->span,
            "cannot read '%s': %s is computed by this rule, and no earlier command stores it",
            name.text, subject);
        report_note(c->diagnostics, NOWHERE, "store it with 'out', or make its step 'context'");
    }
    return false;
}

static void check_scratch_use(Checker *c, const Variant *variant, const Binding *binding)
{
    if (binding->if_needed || binding->encoding)
        report_error(c->diagnostics, binding->span, "scratch is bound with a plain 'in' or 'out'");
    else if (!binding->out && !stored_earlier(variant, NULL, binding->scratch))
        report_error(c->diagnostics, binding->span,
                     "scratch '%s' is read before any command writes it", binding->name);
}

bool check_binding(Checker *c, const Variant *variant, const Argument *argument, Binding *binding)
{
    *binding = (Binding){.name = argument->name.text,
                         .span = argument->span,
                         .out = argument->kind == ARGUMENT_OUT,
                         .if_needed = argument->if_needed,
                         .scratch = variant_find_scratch(variant, argument->name.text)};
    if (c->table->types.count > 0)
        APPEND(c->arena, &binding->types, table_default_type(c->table));
    if (argument->encoding.text) {
        binding->encoding = check_type(c, argument->encoding);
        binding->name = arena_format(c->arena, "%s_%s", binding->name, argument->encoding.text);
    }
    read_qualifiers(c, argument, binding);
    if (binding->scratch) {
        check_scratch_use(c, variant, binding);
        return true;
    }
    binding->value = scope_value(c, c->scope, argument->name);
    if (!binding->value)
        return false;
    if (binding->encoding && (binding->if_needed || binding->value->kind == VALUE_LIST))
        report_error(c->diagnostics, binding->span, "%s cannot have a second encoding",
                     binding->if_needed ? "an 'out?' binding" : "a list");
    return check_access(c, variant, binding, argument->name);
}
