#include "gen/tools/lsp/lookup.h"

#include "gen/tools/ops/describe.h"
#include "grammar/vocabulary.h"

#include <inttypes.h>
#include <string.h>

#define TEXT(cursor, ...) arena_format((cursor)->arena, __VA_ARGS__)

const Definition FIELDS[] = {
    {"ne", "ne[i]: the elements along an axis"},
    {"nb", "nb[i]: the stride of an axis, in bytes"},
    {"type", "the type of the elements"},
    {"bytes", "the span from the first byte to the last"},
    {"offset", "of a view: bytes from the start of its operand"},
    {"op", "of a step: the op that matched"},
    {"attrs", "of a step: all its attributes at once"},
    {"node", "of a step, as a scalar: the covered node itself, for a kernel that you emit"},
    {0},
};

const Definition QUALIFIERS[] = {
    {"any", "the kernel takes every type"},
    {"rows", "the kernel needs only each row to be contiguous"},
    {"strided", "the kernel follows any strides"},
    {"broadcast", "an element-wise op may repeat it"},
    {"reuses", "reuses(x): the result may be exactly the bytes and layout of 'in x'"},
    {"overlaps", "overlaps(x): the result may overlap 'in x' in any way"},
    {0},
};

const Definition FUNCTIONS[] = {
    {"has", "has(b): whether an optional part is there"},
    {"len", "len(terms): the length of a list"},
    {"is_weight", "is_weight(w): a leaf that is neither an input nor ever written"},
    {"precedes", "precedes(a, b): a is earlier in the graph"},
    {"same_storage", "same_storage(a, b): both are windows on one storage"},
    {"since", "since(\"1.0\"): the graph's release is at least that one"},
    {"until", "until(\"1.0\"): the graph's release is before that one"},
    {0},
};

static Meaning built_in(const Definition *list, const char *word)
{
    while (list->word && strcmp(list->word, word) != 0)
        list++;
    return (Meaning){.text = list->meaning};
}

static Meaning of_item(const Cursor *cursor, ItemKind kind, const char *word)
{
    const Item *item = find_item(cursor, kind, word);
    if (!item)
        return (Meaning){0};
    return (Meaning){
        TEXT(cursor, "%s%s", doc_text(cursor->arena, item), span_text(cursor->arena, item->span)),
        item->name.span};
}

static Meaning of_file(const Cursor *cursor, const char *word)
{
    const char *name = TEXT(cursor, "%s.solder", word);
    const PartialLibrary *loaded = &cursor->document->loaded;
    for (size_t i = 1; i < loaded->files.count; i++) {
        const Source *source = loaded->files.at[i]->source;
        const char *slash = strrchr(source->path, '/');
        if (strcmp(slash ? slash + 1 : source->path, name) == 0)
            return (Meaning){source->path, {source, 0, 0}};
    }
    return (Meaning){0};
}

static Meaning of_field(const Cursor *cursor, OpList ops, const char *word)
{
    for (size_t i = 0; i < ops.count; i++) {
        const Attribute *attribute = op_find_attribute(ops.at[i], word);
        if (attribute)
            return (Meaning){TEXT(cursor, "%s, an attribute of %s: %s", word, ops.at[i]->name.text,
                                  describe_attribute(cursor->arena, attribute)),
                             attribute->name.span};
    }
    return built_in(FIELDS, word);
}

static Meaning of_op(const Cursor *cursor, const char *word)
{
    const OpTable *table = cursor->document->table;
    const Op *op = table ? table_find_op(table, word) : NULL;
    return op ? (Meaning){describe_op(cursor->arena, op), op->name.span} : (Meaning){0};
}

static Meaning of_callee(const Cursor *cursor, const char *word)
{
    Meaning meaning = of_item(cursor, ITEM_PATTERN, word);
    meaning = meaning.text ? meaning : of_op(cursor, word);
    meaning = meaning.text ? meaning : of_item(cursor, ITEM_EXTERN, word);
    meaning = meaning.text ? meaning : built_in(FUNCTIONS, word);
    return meaning.text ? meaning : built_in(QUALIFIERS, word);
}

static Meaning of_constant(const Cursor *cursor, const char *word)
{
    const OpTable *table = cursor->document->table;
    const TensorType *type = table ? table_find_type(table, word) : NULL;
    if (type)
        return (Meaning){TEXT(cursor, "type %s: %" PRId64 " bytes for %" PRId64 " element%s", word,
                              type->block_bytes, type->block_elements,
                              type->block_elements == 1 ? "" : "s"),
                         type->name.span};
    const Enum *owner = table ? table_find_enum_of(table, word) : NULL;
    const EnumConstant *constant = owner ? enum_find_constant(owner, word) : NULL;
    if (constant)
        return (Meaning){
            TEXT(cursor, "%s = %" PRId32 ", of enum %s", word, constant->value, owner->name.text),
            constant->name.span};
    return built_in(QUALIFIERS, word);
}

static const char *rest_of_line(const Cursor *cursor, const Token *token)
{
    const char *text = token->span.source->text + token->span.start;
    return arena_text(cursor->arena, text, strcspn(text, "\n"));
}

/* A name that no step defines starts where it is first written. */
static Meaning of_value(const Cursor *cursor, const char *word)
{
    const Token *step = find_step(cursor, word);
    if (step)
        return (Meaning){rest_of_line(cursor, step), step->span};
    const Meaning constant = of_constant(cursor, word);
    if (constant.text || token_kind_in_context(cursor->at) != TOKEN_NAME)
        return constant;
    const Token *first = cursor->first + 2;
    while (first < cursor->at && (!token_is(first, word) || is_callee(first)))
        first++;
    return first > cursor->at
               ? (Meaning){0}
               : (Meaning){TEXT(cursor, "%s, which no step here defines", word), first->span};
}

Meaning look_up_word(const Cursor *cursor)
{
    if (!cursor->on_word)
        return (Meaning){0};
    const Token *at = cursor->at, *open = bracket_around(cursor, at);
    const char *word = token_text(cursor, at);
    const int before = kind_before(cursor, at, 1);
    if (before == TOKEN_USE)
        return of_file(cursor, word);
    if (before == TOKEN_EXPECT || before == TOKEN_RULE)
        return of_item(cursor, ITEM_RULE, word);
    if (before == TOKEN_DOT && at - cursor->first >= 2)
        return of_field(cursor, ops_of_name(cursor, token_text(cursor, at - 2)), word);
    if (at[1].kind == TOKEN_ASSIGN && open && open->kind == TOKEN_LPAREN)
        return of_field(cursor, ops_of_call(cursor, open), word);
    if (before == TOKEN_EMIT)
        return (Meaning){0};
    if (is_callee(at))
        return of_callee(cursor, word);
    const bool is_compared = (before == TOKEN_EQ || before == TOKEN_NE) && at[1].kind != TOKEN_DOT;
    const Meaning op = is_compared ? of_op(cursor, word) : (Meaning){0};
    return op.text ? op : of_value(cursor, word);
}
