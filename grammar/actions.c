#include "grammar/actions.h"

#include "grammar/walk.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

Span span_since(const Parser *p, Span first)
{
    return span_join(first, p->token[-1].span);
}

Expr *new_expr(Parser *p, Expr expr)
{
    return memcpy(NEW(p->arena, Expr), &expr, sizeof expr);
}

Pattern *new_pattern(Parser *p, Pattern pattern)
{
    return memcpy(NEW(p->arena, Pattern), &pattern, sizeof pattern);
}

Statement *new_statement(Parser *p, Statement statement)
{
    return memcpy(NEW(p->arena, Statement), &statement, sizeof statement);
}

static void fail(Parser *p, Span span, const char *message)
{
    report_error(p->diagnostics, span, "%s", message);
    p->failed = true;
}

/* ---- Tokens ---- */

Name name_of(Parser *p, Span token)
{
    return (Name){span_text(p->arena, token), token};
}

Name string_of(Parser *p, Span token)
{
    static const char ESCAPES[] = "\"\\nt", MEANINGS[] = "\"\\\n\t";
    const char *source = token.source->text;
    char *text = arena_alloc(p->arena, token.end - token.start, 1), *end = text;
    for (uint32_t i = token.start + 1; i < token.end - 1; i++) {
        if (source[i] != '\\') {
            *end++ = source[i];
            continue;
        }
        const char *escape = strchr(ESCAPES, source[++i]);
        if (escape)
            *end++ = MEANINGS[escape - ESCAPES];
        else
            fail(p, (Span){token.source, i - 1, i + 1},
                 "unknown escape; a string knows \\\", \\\\, \\n and \\t");
    }
    return (Name){text, token};
}

Name hyphenated_name(Parser *p, Span first, Span second)
{
    return (Name){arena_format(p->arena, "%s-%s", name_of(p, first).text, name_of(p, second).text),
                  span_join(first, second)};
}

int64_t integer_of(Parser *p, Span token)
{
    errno = 0;
    const int64_t value = strtoll(token.source->text + token.start, NULL, 0);
    if (errno == ERANGE)
        fail(p, token, "this number does not fit in 64 bits");
    return value;
}

/* ---- Lists of one ---- */

NameList one_name(Parser *p, Span token)
{
    NameList list = {0};
    APPEND(p->arena, &list, name_of(p, token));
    return list;
}

ExprList one_expr(Parser *p, Expr *expr)
{
    ExprList list = {0};
    APPEND(p->arena, &list, expr);
    return list;
}

PatternList one_pattern(Parser *p, Pattern *pattern)
{
    PatternList list = {0};
    APPEND(p->arena, &list, pattern);
    return list;
}

/* ---- Expressions ---- */

Expr *integer_expr(Parser *p, Span token)
{
    return EXPR(INT, token, .integer = integer_of(p, token));
}

Expr *float_expr(Parser *p, Span token)
{
    errno = 0;
    const double value = strtod(token.source->text + token.start, NULL);
    if (isinf(value))
        fail(p, token, "this number is too large for a float; infinity is written 'inf'");
    else if (errno == ERANGE && value == 0)
        fail(p, token, "this number is too small for a float, and would be zero");
    return EXPR(FLOAT, token, .real = value);
}

Expr *name_expr(Parser *p, Span token)
{
    Expr *expr = EXPR(NAME, token, .name = name_of(p, token));
    if (strcmp(expr->name.text, "_") == 0)
        expr->kind = EXPR_WILDCARD;
    return expr;
}

static ExprList two_exprs(Parser *p, Expr *first, Expr *second)
{
    ExprList list = one_expr(p, first);
    APPEND(p->arena, &list, second);
    return list;
}

Expr *index_expr(Parser *p, Expr *list, Expr *index)
{
    return EXPR(INDEX, list->span, .operands = two_exprs(p, list, index));
}

Expr *binary_expr(Parser *p, Expr *left, Span symbol, Expr *right)
{
    return EXPR(BINARY, left->span, .name = name_of(p, symbol),
                .operands = two_exprs(p, left, right));
}

Expr *choice_expr(Parser *p, Expr *condition, Expr *then, Expr *otherwise)
{
    ExprList operands = two_exprs(p, condition, then);
    APPEND(p->arena, &operands, otherwise);
    return EXPR(CHOICE, condition->span, .operands = operands);
}

/* ---- Patterns ---- */

Pattern *callee_pattern(Parser *p, NameList ops, Bounds bounds)
{
    return PATTERN(CALL, ops.at[0].span, .names = ops, .repeat = bounds.repeat,
                   .fewest = bounds.fewest, .most = bounds.most);
}

Pattern *call_pattern(Parser *p, Pattern *head, PatternList operands, SettingList settings)
{
    head->kind = PATTERN_CALL;
    head->span = span_since(p, head->span);
    head->operands = operands;
    head->settings = settings;
    return head;
}

Pattern *leaf_pattern(Parser *p, Span role, Span type, ExprList shape)
{
    NameList names = one_name(p, role);
    APPEND(p->arena, &names, name_of(p, type));
    return PATTERN(LEAF, role, .names = names, .values = shape);
}

Block sole_step(Parser *p, Pattern *pattern)
{
    Block block = {0};
    APPEND(p->arena, &block, STATEMENT(STEP, pattern->span, .patterns = one_pattern(p, pattern)));
    return block;
}

/* ---- Items ---- */

static uint32_t line_start(const char *text, uint32_t at)
{
    while (at > 0 && text[at - 1] != '\n')
        at--;
    return at;
}

/* The unbroken run of /// lines above a keyword that starts its line. */
static Span doc_above(Span keyword)
{
    const char *text = keyword.source->text;
    uint32_t line = keyword.start;
    while (line > 0 && (text[line - 1] == ' ' || text[line - 1] == '\t'))
        line--;

    Span doc = {keyword.source, keyword.start, keyword.start};
    for (const uint32_t below = line; line > 0 && text[line - 1] == '\n';) {
        line = line_start(text, line - 1);
        const uint32_t first = line + (uint32_t)strspn(text + line, " \t");
        if (strncmp(text + first, "///", 3) != 0)
            break;
        doc = (Span){keyword.source, first, below - 1};
    }
    return doc;
}

Item named_item(Parser *p, ItemKind kind, Span keyword, Span title)
{
    return (Item){kind, span_since(p, keyword), doc_above(keyword),
                  .name = kind == ITEM_TEST ? string_of(p, title) : name_of(p, title)};
}

Item rule_item(Parser *p, Span keyword, Span title, int64_t priority, Block body)
{
    Item rule = named_item(p, ITEM_RULE, keyword, title);
    rule.priority = priority;
    rule.body = body;
    return rule;
}

Item test_item(Parser *p, Span keyword, Span title, Block body)
{
    Item test = named_item(p, ITEM_TEST, keyword, title);
    test.body = body;
    return test;
}

Item pattern_item(Parser *p, Span keyword, Span title, ParameterList parameters, Block body)
{
    Item pattern = named_item(p, ITEM_PATTERN, keyword, title);
    pattern.parameters = parameters;
    pattern.body = body;
    return pattern;
}

Item extern_item(Parser *p, Span keyword, Span title, ParameterList parameters, Span result)
{
    Item function = named_item(p, ITEM_EXTERN, keyword, title);
    function.parameters = parameters;
    function.result = name_of(p, result);
    return function;
}

Item table_item(Parser *p, ItemKind kind, Span keyword, Span title, SettingList settings)
{
    Item entry = named_item(p, kind, keyword, title);
    entry.settings = settings;
    return entry;
}

Item op_item(Parser *p, Span keyword, Span title, ParameterList parameters, OpBody body)
{
    Item op = table_item(p, ITEM_OP, keyword, title, body.settings);
    op.parameters = parameters;
    op.attributes = body.attributes;
    return op;
}

void report_too_deep(Parser *p, Span span)
{
    if (!p->failed)
        fail(p, span,
             arena_format(p->arena, "this is nested deeper than the limit of %d levels",
                          MAX_NESTING));
}

/* Later stages recurse over the tree. The parser's stack is no bound on its depth, since
 * `1 + 1 + 1 …` takes none of it. */
static bool check_depth(void *parser, SyntaxNode node)
{
    if (node.depth > MAX_NESTING)
        report_too_deep(parser, node.span);
    return node.depth <= MAX_NESTING;
}

Item broken_item(Item item)
{
    return (Item){item.kind, item.span, item.doc, item.name, .broken = true};
}

void add_item(Parser *p, Item added)
{
    walk_item(&(SyntaxVisitor){check_depth, p}, &added);
    if (p->failed)
        added = broken_item(added);
    p->failed = false;
    APPEND(p->arena, &p->items, memcpy(NEW(p->arena, Item), &added, sizeof added));
}
