/* What the actions in parser.y call to build the tree. A Span parameter is one token. */
#ifndef GRAMMAR_ACTIONS_H
#define GRAMMAR_ACTIONS_H

#include "grammar/lexer.h"
#include "grammar/syntax.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    TokenList tokens;
    const Token *token; /* being fed; whatever is reduced now ends just before it */
    ItemList items;
    bool failed;   /* an action has reported a fault in the current item */
    bool too_deep; /* and that fault leaves the automaton unusable */
} Parser;

typedef struct {
    Repeat repeat;
    int64_t fewest, most;
} Bounds;

typedef struct {
    SettingList settings;
    AttributeSyntaxList attributes;
} OpBody;

/* From `first` to the end of what is being reduced. */
Span span_since(const Parser *p, Span first);

/* A node of that kind, which starts at `first` and has these fields. */
#define EXPR(kind, first, ...) new_expr(p, (Expr){EXPR_##kind, span_since(p, first), __VA_ARGS__})
#define PATTERN(kind, first, ...) \
    new_pattern(p, (Pattern){PATTERN_##kind, span_since(p, first), __VA_ARGS__})
#define STATEMENT(kind, first, ...) \
    new_statement(p, (Statement){STATEMENT_##kind, span_since(p, first), __VA_ARGS__})

Expr *new_expr(Parser *p, Expr expr);
Pattern *new_pattern(Parser *p, Pattern pattern);
Statement *new_statement(Parser *p, Statement statement);

Name name_of(Parser *p, Span token);
Name string_of(Parser *p, Span token);
Name hyphenated_name(Parser *p, Span first, Span second);
int64_t integer_of(Parser *p, Span token);

NameList one_name(Parser *p, Span token);
ExprList one_expr(Parser *p, Expr *expr);
PatternList one_pattern(Parser *p, Pattern *pattern);

Expr *integer_expr(Parser *p, Span token);
Expr *float_expr(Parser *p, Span token);
Expr *name_expr(Parser *p, Span token);
Expr *index_expr(Parser *p, Expr *list, Expr *index);
Expr *binary_expr(Parser *p, Expr *left, Span symbol, Expr *right);
Expr *choice_expr(Parser *p, Expr *condition, Expr *then, Expr *otherwise);

Pattern *callee_pattern(Parser *p, NameList ops, Bounds bounds);
Pattern *call_pattern(Parser *p, Pattern *head, PatternList operands, SettingList settings);
Pattern *leaf_pattern(Parser *p, Span role, Span type, ExprList shape);
Block sole_step(Parser *p, Pattern *pattern);

Item named_item(Parser *p, ItemKind kind, Span keyword, Span title);
Item rule_item(Parser *p, Span keyword, Span title, int64_t priority, Block body);
Item test_item(Parser *p, Span keyword, Span title, Block body);
Item pattern_item(Parser *p, Span keyword, Span title, ParameterList parameters, Block body);
Item extern_item(Parser *p, Span keyword, Span title, ParameterList parameters, Span result);
Item table_item(Parser *p, ItemKind kind, Span keyword, Span title, SettingList settings);
Item op_item(Parser *p, Span keyword, Span title, ParameterList parameters, OpBody body);
/* What stands for an item with a syntax error. */
Item broken_item(Item item);
void add_item(Parser *p, Item added);

void report_too_deep(Parser *p, Span span);

#endif
