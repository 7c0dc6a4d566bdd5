#include "gen/tools/lsp/completion.h"

#include "gen/text/names.h"
#include "gen/tools/lsp/lookup.h"
#include "gen/tools/lsp/transport.h"
#include "gen/tools/ops/describe.h"
#include "grammar/vocabulary.h"

#include <solder/planner.h>
#include <string.h>

/* The protocol's CompletionItemKinds. */
typedef enum {
    ICON_FUNCTION = 3,
    ICON_FIELD = 5,
    ICON_VARIABLE = 6,
    ICON_TYPE = 7,
    ICON_KEYWORD = 14,
    ICON_CONSTANT = 20
} Icon;

typedef struct {
    const Cursor *cursor;
    const OpTable *table; /* may be empty */
    Names offered;
    json_t *items;
} Menu;

static void offer(Menu *menu, Icon icon, const char *word, const char *detail)
{
    Arena *arena = menu->cursor->arena;
    if (names_contain(&menu->offered, word))
        return;
    names_claim(&menu->offered, word);
    json_array_append_new(menu->items,
                          json_pack("{sosiso}", "label", json_text(arena, word), "kind", (int)icon,
                                    "detail", json_text(arena, detail)));
}

static void offer_keywords(Menu *menu, int first, int last)
{
    for (int kind = first; kind <= last; kind++)
        offer(menu, ICON_KEYWORD, token_spelling(kind), "");
}

static void offer_definitions(Menu *menu, Icon icon, const Definition *list)
{
    for (; list->word; list++)
        offer(menu, icon, list->word, list->meaning);
}

static void offer_types(Menu *menu)
{
    for (size_t i = 0; i < menu->table->types.count; i++)
        offer(menu, ICON_TYPE, menu->table->types.at[i].name.text, "type");
}

static void offer_items(Menu *menu, ItemKind kind, size_t files)
{
    const Cursor *cursor = menu->cursor;
    for (size_t i = 0; i < files; i++) {
        const ItemList items = cursor->document->loaded.files.at[i]->items;
        for (size_t k = 0; k < items.count; k++) {
            if (items.at[k]->kind != kind)
                continue;
            const char *text = span_text(cursor->arena, items.at[k]->span);
            offer(menu, ICON_FUNCTION, items.at[k]->name.text,
                  arena_text(cursor->arena, text, strcspn(text, "{=\n")));
        }
    }
}

static void offer_attributes(Menu *menu, OpList ops)
{
    for (size_t i = 0; i < ops.count; i++)
        for (size_t k = 0; k < ops.at[i]->attributes.count; k++) {
            const Attribute *attribute = &ops.at[i]->attributes.at[k];
            offer(menu, ICON_FIELD, attribute->name.text,
                  describe_attribute(menu->cursor->arena, attribute));
        }
}

/* Steps, and what stands alone as an operand, a parameter or a size. */
static void offer_names(Menu *menu)
{
    const Cursor *cursor = menu->cursor;
    for (const Token *word = cursor->first; word < cursor->end; word++) {
        if (!token_is_word(word->kind) || (word == cursor->at && cursor->on_word) ||
            token_is(word, "_"))
            continue;
        const int before = kind_before(cursor, word, 1), after = word[1].kind;
        const bool is_listed =
            before == TOKEN_LPAREN || before == TOKEN_COMMA || before == TOKEN_LBRACKET;
        const bool stands_alone = after == TOKEN_COMMA || after == TOKEN_RPAREN ||
                                  after == TOKEN_RBRACKET || after == TOKEN_QUESTION;
        const bool is_operand = stands_alone && !is_callee(word) && word->kind != TOKEN_OUT &&
                                (is_listed || before == TOKEN_OR || before == TOKEN_BROADCAST);
        if (is_operand || (!is_listed && after == TOKEN_ASSIGN))
            offer(menu, ICON_VARIABLE, token_text(cursor, word), "");
    }
}

static void offer_ops(Menu *menu)
{
    for (size_t i = 0; i < menu->table->ops.count; i++) {
        const Op *op = &menu->table->ops.at[i];
        if (op->kind != OP_OPAQUE)
            offer(menu, ICON_FUNCTION, op->name.text, op_signature(menu->cursor->arena, op));
    }
}

static void offer_pattern(Menu *menu)
{
    offer_names(menu);
    offer_ops(menu);
    if (menu->cursor->first->kind == TOKEN_TEST) {
        offer_keywords(menu, TOKEN_INPUT, TOKEN_SLICE);
        return;
    }
    offer_items(menu, ITEM_PATTERN, menu->cursor->document->loaded.files.count);
    offer_keywords(menu, TOKEN_CONTEXT, TOKEN_CONTEXT);
    offer_keywords(menu, TOKEN_SLICE, TOKEN_SLICES);
}

static void offer_constants(Menu *menu, const Enum *enumeration)
{
    for (size_t i = 0; i < enumeration->constants.count; i++)
        offer(menu, ICON_CONSTANT, enumeration->constants.at[i].name.text, enumeration->name.text);
}

/* Returns false if no attribute that has this name is of an enum. */
static bool offer_values_of(Menu *menu, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < menu->table->ops.count; i++) {
        const Attribute *attribute = op_find_attribute(&menu->table->ops.at[i], name);
        if (attribute && attribute->enumeration) {
            offer_constants(menu, attribute->enumeration);
            found = true;
        }
    }
    return found;
}

static void offer_expression(Menu *menu)
{
    const Cursor *cursor = menu->cursor;
    const int before = kind_before(cursor, cursor->at, 1);
    offer_names(menu);
    offer_definitions(menu, ICON_FUNCTION, FUNCTIONS);
    offer_items(menu, ITEM_EXTERN, cursor->document->loaded.files.count);
    if (before != TOKEN_EQ && before != TOKEN_NE && before != TOKEN_ASSIGN)
        return;
    if (token_is_word(kind_before(cursor, cursor->at, 2)) &&
        offer_values_of(menu, token_text(cursor, cursor->at - 2)))
        return;
    offer_types(menu);
    for (size_t i = 0; i < menu->table->enums.count; i++)
        offer_constants(menu, menu->table->enums.at[i]);
    if (kind_before(cursor, cursor->at, 2) == TOKEN_OP)
        offer_ops(menu);
}

/* Whether a token of this kind is in the same element of the list that starts at `open`. */
static bool element_has(const Cursor *cursor, const Token *open, int kind)
{
    int depth = 0;
    for (const Token *token = cursor->at - 1; token > open; token--) {
        depth -= token_nesting(token->kind);
        if (depth == 0 && (token->kind == kind || token->kind == TOKEN_COMMA))
            return token->kind == kind;
    }
    return false;
}

static void offer_argument(Menu *menu, const Token *open)
{
    const int before = menu->cursor->at[-1].kind;
    if (before == TOKEN_LPAREN || before == TOKEN_COMMA) {
        offer_keywords(menu, TOKEN_IN, TOKEN_OUT);
    } else if (element_has(menu->cursor, open, TOKEN_ASSIGN)) {
        offer_expression(menu);
    } else if (element_has(menu->cursor, open, TOKEN_COLON)) {
        offer_definitions(menu, ICON_KEYWORD, QUALIFIERS);
        offer_types(menu);
    } else {
        offer_names(menu);
    }
}

/* The keyword or the step's name that the cursor's statement starts with. */
static int statement_kind(const Cursor *cursor)
{
    int depth = 0;
    for (const Token *token = cursor->at - 1; token > cursor->first; token--) {
        const bool is_listed = token[-1].kind == TOKEN_COMMA || token[-1].kind == TOKEN_LPAREN;
        depth -= token_nesting(token->kind);
        if (token->kind >= TOKEN_EXTERN && token->kind <= TOKEN_EXPECT)
            return token->kind;
        if (depth <= 0 && token->kind != TOKEN_RPAREN && token[1].kind == TOKEN_ASSIGN &&
            !is_listed)
            return TOKEN_NAME;
    }
    return TOKEN_NAME;
}

static void offer_in_brackets(Menu *menu, const Token *open)
{
    const Cursor *cursor = menu->cursor;
    const int statement = statement_kind(cursor);
    if (open->kind == TOKEN_LPAREN && (kind_before(cursor, open, 1) == TOKEN_GENERATE ||
                                       kind_before(cursor, open, 2) == TOKEN_EMIT)) {
        offer_argument(menu, open);
    } else if (open->kind == TOKEN_LBRACKET || element_has(cursor, open, TOKEN_ASSIGN) ||
               (statement != TOKEN_NAME && statement != TOKEN_OUTPUT)) {
        offer_expression(menu);
    } else {
        const OpList ops = ops_of_call(cursor, open);
        offer_attributes(menu, ops);
        for (size_t i = 0; i < ops.count; i++)
            if (ops.at[i]->commutes && cursor->first->kind != TOKEN_TEST)
                offer(menu, ICON_FIELD, "commutes",
                      "false keeps the operands in the order written");
        offer_pattern(menu);
    }
}

static void offer_in_block(Menu *menu)
{
    const Cursor *cursor = menu->cursor;
    const int before = cursor->at[-1].kind, statement = statement_kind(cursor);
    const bool is_complete = before == TOKEN_NAME || before == TOKEN_INT || before == TOKEN_FLOAT ||
                             before == TOKEN_STRING || before == TOKEN_LBRACE ||
                             before == TOKEN_FIRES || before == TOKEN_ABSENT ||
                             token_nesting(before) < 0;
    if (is_complete && cursor->first->kind == TOKEN_TEST)
        offer_keywords(menu, TOKEN_OUTPUT, TOKEN_EXPECT);
    else if (is_complete)
        offer_keywords(menu, TOKEN_OPTIONAL, TOKEN_WHEN);
    else if (statement == TOKEN_NAME || statement == TOKEN_OUTPUT)
        offer_pattern(menu);
    else if (statement != TOKEN_EMIT)
        offer_expression(menu);
}

/* Returns false if the words just before the cursor do not settle it. */
static bool offer_after_word(Menu *menu)
{
    const Cursor *cursor = menu->cursor;
    const int before = kind_before(cursor, cursor->at, 1),
              earlier = kind_before(cursor, cursor->at, 2);
    const bool is_leaf =
        before >= TOKEN_INPUT && before <= TOKEN_STATE && cursor->first->kind == TOKEN_TEST;
    if (before == TOKEN_DOT && token_is_word(earlier)) {
        offer_attributes(menu, ops_of_name(cursor, token_text(cursor, cursor->at - 2)));
        offer_definitions(menu, ICON_FIELD, FIELDS);
    } else if (before == TOKEN_AS || is_leaf) {
        offer_types(menu);
    } else if (before == TOKEN_EXPECT) {
        offer_items(menu, ITEM_RULE, 1);
    } else if (earlier == TOKEN_EXPECT) {
        offer_keywords(menu, TOKEN_FIRES, TOKEN_ABSENT);
    } else if (before == TOKEN_REFUSED) {
        for (solder_guard guard = 0; guard < SOLDER_GUARD_COUNT; guard++)
            offer(menu, ICON_CONSTANT, solder_guard_name(guard), "guard");
    } else {
        return false;
    }
    return true;
}

json_t *list_completions(const Cursor *cursor)
{
    static const OpTable EMPTY = {0};
    const OpTable *table = cursor->document->table;
    Menu menu = {cursor, table ? table : &EMPTY, {.arena = cursor->arena}, json_array()};
    if (cursor->in_comment || offer_after_word(&menu))
        return menu.items;
    const Token *open = bracket_around(cursor, cursor->at);
    const int before = kind_before(cursor, cursor->at, 1);
    if (!open && before == TOKEN_ASSIGN)
        offer_pattern(&menu);
    else if (!open && !token_is_keyword(before))
        offer_keywords(&menu, TOKEN_USE, TOKEN_EXTERN);
    else if (open && open->kind == TOKEN_LBRACE)
        offer_in_block(&menu);
    else if (open)
        offer_in_brackets(&menu, open);
    return menu.items;
}
