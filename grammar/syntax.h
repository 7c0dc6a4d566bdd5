/* The syntax tree: what a file says, before anything is looked up. */
#ifndef GRAMMAR_SYNTAX_H
#define GRAMMAR_SYNTAX_H

#include "grammar/diagnostics.h"

enum { MAX_NESTING = 64 };

typedef struct {
    const char *text; /* NULL where a name is optional and missing */
    Span span;
} Name;
typedef LIST(Name) NameList;

/* ---- Expressions ---- */

typedef struct Expr Expr;
typedef LIST(Expr *) ExprList;

typedef enum {
    EXPR_INT,      /* integer */
    EXPR_FLOAT,    /* real */
    EXPR_STRING,   /* name.text, without quotes and escapes */
    EXPR_NAME,     /* name; also true, false and inf */
    EXPR_WILDCARD, /* _ */
    EXPR_LIST,     /* [operands] */
    EXPR_FIELD,    /* operands[0].name */
    EXPR_INDEX,    /* operands[0][operands[1]] */
    EXPR_CALL,     /* name(operands) */
    EXPR_UNARY,    /* name.text is "-" or "!" */
    EXPR_BINARY,   /* name.text is the operator, as C spells it */
    EXPR_CHOICE    /* operands[0] ? operands[1] : operands[2] */
} ExprKind;

struct Expr {
    ExprKind kind;
    Span span;
    Name name;
    int64_t integer;
    double real;
    ExprList operands;
};

/* `name = value`. In an op table a flag is a setting whose value is NULL. */
typedef struct {
    Name name;
    Expr *value;
} Setting;
typedef LIST(Setting) SettingList;

/* ---- Patterns, in rules and in tests ---- */

typedef struct Pattern Pattern;
typedef LIST(Pattern *) PatternList;

typedef enum {
    PATTERN_NAME,    /* names[0]; `x?` has REPEAT_OPTIONAL; `_` is a name too */
    PATTERN_CALL,    /* names(operands, settings): ops, a named pattern, flat */
    PATTERN_SLICE,   /* slice(operands[0], values…) or slices(operands[0], values…): names[0] */
    PATTERN_OR,      /* two or more operands */
    PATTERN_CONTEXT, /* context operands[0] */
    PATTERN_BROADCAST, /* broadcast[values] operands[0] */
    PATTERN_INPLACE,   /* inplace operands[0] */
    PATTERN_LEAF       /* names[0] is input, weight or state, names[1] the type; values the shape */
} PatternKind;

typedef enum { REPEAT_ONCE, REPEAT_OPTIONAL, REPEAT_ANY, REPEAT_CHAIN } Repeat;

struct Pattern {
    PatternKind kind;
    Span span;
    NameList names;
    Repeat repeat;
    int64_t fewest, most; /* with REPEAT_CHAIN */
    PatternList operands;
    SettingList settings;
    ExprList values;
};

/* ---- Kernels ---- */

/* `f16|f32`, `rows`, `broadcast[1, 2]`, `reuses(a, b)`: the checker tells them apart. */
typedef struct {
    Span span;
    NameList words;
    ExprList axes;
    NameList arguments;
} Qualifier;
typedef LIST(Qualifier) QualifierList;

typedef enum { ARGUMENT_IN, ARGUMENT_OUT, ARGUMENT_SCALAR } ArgumentKind;

typedef struct {
    ArgumentKind kind;
    Span span;
    Name name;
    bool if_needed; /* out? */
    Name encoding;  /* as TYPE */
    QualifierList qualifiers;
    Expr *value; /* with ARGUMENT_SCALAR */
} Argument;
typedef LIST(Argument) ArgumentList;

/* ---- Statements. One grammar serves all blocks; the checker says what belongs where. ---- */

typedef struct Statement Statement;
typedef LIST(Statement *) Block;

typedef enum {
    STATEMENT_STEP,     /* name = patterns[0] */
    STATEMENT_SHAPE,    /* name: [values] */
    STATEMENT_OPTIONAL, /* optional { body } */
    STATEMENT_WHERE,    /* where values */
    STATEMENT_SCRATCH,  /* scratch name = word[values] */
    STATEMENT_EMIT,     /* emit name(arguments) */
    STATEMENT_GENERATE, /* generate(arguments) */
    STATEMENT_WHEN,     /* when values[0] { body } else { otherwise }; `else when` nests */
    STATEMENT_OUTPUT,   /* output patterns */
    STATEMENT_PLACE,    /* place settings */
    STATEMENT_GRAPH,    /* graph "name" */
    STATEMENT_RELEASE,  /* release values[0], which is a string */
    STATEMENT_EXTERN,   /* extern settings */
    STATEMENT_EXPECT    /* expect name word, then a count in values[0] or a guard */
} StatementKind;

struct Statement {
    StatementKind kind;
    Span span;
    Name name;
    Name word;  /* a scratch's type; fires, refused or absent */
    Name guard; /* with its hyphen */
    PatternList patterns;
    ExprList values;
    SettingList settings;
    ArgumentList arguments;
    Block body, otherwise;
};

/* ---- Items ---- */

/* `freq?`, `cache: destination`, or just a name. */
typedef struct {
    Name name;
    bool optional;
    NameList roles;
} Parameter;
typedef LIST(Parameter) ParameterList;

/* attr name: type(settings) */
typedef struct {
    Name name, type;
    SettingList settings;
} AttributeSyntax;
typedef LIST(AttributeSyntax) AttributeSyntaxList;

typedef enum {
    ITEM_USE,     /* use name */
    ITEM_RULE,    /* rule name priority N { body } */
    ITEM_PATTERN, /* pattern name(parameters) { body }; `= pattern` is one step with no name */
    ITEM_EXTERN,  /* extern name(parameters) -> result; the parameters' names are types */
    ITEM_TEST,    /* test "name" { body } */
    ITEM_DIALECT, /* dialect name { settings } */
    ITEM_TYPE,    /* type name { settings } */
    ITEM_ENUM,    /* enum name { settings } */
    ITEM_OP       /* op name(parameters) { settings and attributes } */
} ItemKind;

typedef struct {
    ItemKind kind;
    Span span;
    Span doc; /* the /// lines above it; empty if there are none */
    Name name;
    int64_t priority;
    ParameterList parameters;
    Name result;
    Block body;
    SettingList settings;
    AttributeSyntaxList attributes;
    bool extends; /* `extend op name { … }` or `extend enum name { … }` */
    bool broken;  /* by a syntax error: it has only its kind, its spans and its name */
} Item;
typedef LIST(const Item *) ItemList;

typedef struct {
    const Source *source;
    ItemList items;
    bool broken;     /* it has a syntax error */
    bool incomplete; /* and so may lack a declaration that other items need */
} File;

/* Reports every syntax error, and returns what is left. No tree is deeper than MAX_NESTING. */
const File *parse_with_recovery(Diagnostics *diagnostics, const Source *source);

/* The same, but returns NULL if there was an error. */
const File *parse_file(Diagnostics *diagnostics, const Source *source);

#endif
