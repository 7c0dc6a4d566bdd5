// The grammar of rule files and op tables. The actions are in actions.c, the driver in parse.c.

%include {
#include "grammar/actions.h"
#include "grammar/automaton.h"

#include <assert.h>
#include <stdio.h>

#define lemon_ENGINEALWAYSONSTACK
#define PUSH(list, old, ...) ((list) = (old), APPEND(p->arena, &(list), __VA_ARGS__))
#define EMPTY(list) ((list).at = NULL, (list).count = 0)

void lemonInit(void *engine, Parser *p);
void lemonFinalize(void *engine);
void lemon(void *engine, int kind, Span span);
int lemonFallback(int kind);
void lemonTrace(FILE *stream, char *prompt);
}

%name lemon
%token_prefix TOKEN_
%token_type { Span }
%extra_context { Parser *p }
%token_destructor { (void)p; (void)$$; }

// The driver feeds only tokens that fit.
%syntax_error { (void)yymajor; (void)yyminor; assert(false); }

// Enough for MAX_NESTING levels of the widest construct.
%stack_size 1024
%stack_overflow { report_too_deep(p, p->token->span); p->too_deep = true; }

// vocabulary.h relies on the order of these declarations.
%fallback NAME
    USE RULE PATTERN TEST DIALECT TYPE ENUM OP EXTEND
    EXTERN OPTIONAL WHERE SCRATCH EMIT GENERATE WHEN OUTPUT PLACE GRAPH RELEASE EXPECT
    PRIORITY ATTR ELSE IN OUT AS OR FIRES REFUSED ABSENT
    CONTEXT INPLACE BROADCAST INPUT WEIGHT STATE SLICE SLICES.
%token INT FLOAT STRING ASSIGN COMMA ARROW LPAREN RPAREN LBRACE RBRACE RBRACKET.

%right QUESTION COLON.
%left LOGICAL_OR.
%left LOGICAL_AND.
%left BAR.
%left CARET.
%left AMPERSAND.
%left EQ NE.
%left LT LE GT GE.
%left SHIFT_LEFT SHIFT_RIGHT.
%left PLUS MINUS.
%left STAR SLASH PERCENT.
%right NOT.
%left DOT LBRACKET.

// Every list is left-recursive, so a long one takes no parser stack.
file ::= items.
items ::= .
items ::= items item(I). { add_item(p, I); }

// ---- Items ----

%type item { Item }
item(I) ::= USE(K) NAME(N). { I = named_item(p, ITEM_USE, K, N); }
item(I) ::= RULE(K) NAME(N) priority(P) block(B). { I = rule_item(p, K, N, P, B); }
item(I) ::= TEST(K) STRING(N) block(B). { I = test_item(p, K, N, B); }
item(I) ::= PATTERN(K) NAME(N) signature(S) block(B). { I = pattern_item(p, K, N, S, B); }
item(I) ::= PATTERN(K) NAME(N) signature(S) ASSIGN pattern(P).
    { I = pattern_item(p, K, N, S, sole_step(p, P)); }
item(I) ::= EXTERN(K) NAME(N) signature(S) ARROW NAME(R). { I = extern_item(p, K, N, S, R); }
item(I) ::= DIALECT(K) NAME(N) body(B). { I = table_item(p, ITEM_DIALECT, K, N, B); }
item(I) ::= TYPE(K) NAME(N) body(B). { I = table_item(p, ITEM_TYPE, K, N, B); }
item(I) ::= ENUM(K) NAME(N) body(B). { I = table_item(p, ITEM_ENUM, K, N, B); }
item(I) ::= OP(K) NAME(N) signature(S) op_body(B). { I = op_item(p, K, N, S, B); }
item(I) ::= EXTEND(K) OP NAME(N) op_body(B).
    { I = op_item(p, K, N, (ParameterList){0}, B); I.extends = true; }
item(I) ::= EXTEND(K) ENUM NAME(N) body(B).
    { I = table_item(p, ITEM_ENUM, K, N, B); I.extends = true; }

%type priority { int64_t }
priority(P) ::= . { P = 0; }
priority(P) ::= PRIORITY INT(N). { P = integer_of(p, N); }
priority(P) ::= PRIORITY MINUS INT(N). { P = -integer_of(p, N); }

%type signature { ParameterList }
signature(L) ::= LPAREN RPAREN. { EMPTY(L); }
signature(L) ::= LPAREN parameters(A) RPAREN. { L = A; }

%type parameters { ParameterList }
parameters(L) ::= parameter(E). { EMPTY(L); PUSH(L, L, E); }
parameters(L) ::= parameters(A) COMMA parameter(E). { PUSH(L, A, E); }

%type parameter { Parameter }
parameter(P) ::= NAME(N) maybe(M) roles(R). { P = (Parameter){name_of(p, N), M, R}; }

%type maybe { bool }
maybe(M) ::= . { M = false; }
maybe(M) ::= QUESTION. { M = true; }

%type roles { NameList }
roles(L) ::= . { EMPTY(L); }
roles(L) ::= COLON words(A). { L = A; }

%type words { NameList }
words(L) ::= NAME(N). { L = one_name(p, N); }
words(L) ::= words(A) NAME(N). { PUSH(L, A, name_of(p, N)); }

// ---- The bodies of an op table's items ----

%type body { SettingList }
body(L) ::= . { EMPTY(L); }
body(L) ::= LBRACE entries(A) RBRACE. { L = A; }

%type entries { SettingList }
entries(L) ::= . { EMPTY(L); }
entries(L) ::= entries(A) entry(E). { PUSH(L, A, E); }

%type entry { Setting }
entry(S) ::= NAME(N). { S = (Setting){name_of(p, N), NULL}; }
entry(S) ::= setting(E). { S = E; }

%type op_body { OpBody }
op_body(B) ::= . { B = (OpBody){0}; }
op_body(B) ::= LBRACE members(A) RBRACE. { B = A; }

%type members { OpBody }
members(B) ::= . { B = (OpBody){0}; }
members(B) ::= members(A) entry(E). { B = A; PUSH(B.settings, A.settings, E); }
members(B) ::= members(A) attribute(E). { B = A; PUSH(B.attributes, A.attributes, E); }

%type attribute { AttributeSyntax }
attribute(A) ::= ATTR NAME(N) COLON NAME(T) LPAREN settings(S) RPAREN.
    { A = (AttributeSyntax){name_of(p, N), name_of(p, T), S}; }

%type settings { SettingList }
settings(L) ::= setting(E). { EMPTY(L); PUSH(L, L, E); }
settings(L) ::= settings(A) COMMA setting(E). { PUSH(L, A, E); }

%type setting { Setting }
setting(S) ::= NAME(N) ASSIGN expr(E). { S = (Setting){name_of(p, N), E}; }

// ---- Statements ----

%type block { Block }
block(B) ::= LBRACE statements(A) RBRACE. { B = A; }

%type statements { Block }
statements(L) ::= . { EMPTY(L); }
statements(L) ::= statements(A) statement(E). { PUSH(L, A, E); }

%type statement { Statement * }
statement(S) ::= NAME(N) ASSIGN pattern(P).
    { S = STATEMENT(STEP, N, .name = name_of(p, N), .patterns = one_pattern(p, P)); }
statement(S) ::= NAME(N) COLON shape(V).
    { S = STATEMENT(SHAPE, N, .name = name_of(p, N), .values = V); }
statement(S) ::= OPTIONAL(K) block(B). { S = STATEMENT(OPTIONAL, K, .body = B); }
statement(S) ::= WHERE(K) exprs(V). { S = STATEMENT(WHERE, K, .values = V); }
statement(S) ::= SCRATCH(K) NAME(N) ASSIGN NAME(T) shape(V).
    { S = STATEMENT(SCRATCH, K, .name = name_of(p, N), .word = name_of(p, T), .values = V); }
statement(S) ::= EMIT(K) NAME(N) LPAREN arguments(A) RPAREN.
    { S = STATEMENT(EMIT, K, .name = name_of(p, N), .arguments = A); }
statement(S) ::= GENERATE(K) LPAREN arguments(A) RPAREN.
    { S = STATEMENT(GENERATE, K, .arguments = A); }
statement(S) ::= when(W). { S = W; }
statement(S) ::= OUTPUT(K) patterns(L). { S = STATEMENT(OUTPUT, K, .patterns = L); }
statement(S) ::= PLACE(K) settings(L). { S = STATEMENT(PLACE, K, .settings = L); }
statement(S) ::= GRAPH(K) STRING(N). { S = STATEMENT(GRAPH, K, .name = string_of(p, N)); }
statement(S) ::= RELEASE(K) STRING(N).
    { S = STATEMENT(RELEASE, K, .values = one_expr(p, EXPR(STRING, N, .name = string_of(p, N)))); }
statement(S) ::= EXTERN(K) settings(L). { S = STATEMENT(EXTERN, K, .settings = L); }
statement(S) ::= EXPECT(K) NAME(N) ABSENT(W).
    { S = STATEMENT(EXPECT, K, .name = name_of(p, N), .word = name_of(p, W)); }
statement(S) ::= EXPECT(K) NAME(N) FIRES(W).
    { S = STATEMENT(EXPECT, K, .name = name_of(p, N), .word = name_of(p, W)); }
statement(S) ::= EXPECT(K) NAME(N) FIRES(W) INT(C).
    { S = STATEMENT(EXPECT, K, .name = name_of(p, N), .word = name_of(p, W),
                    .values = one_expr(p, integer_expr(p, C))); }
statement(S) ::= EXPECT(K) NAME(N) REFUSED(W) guard(G).
    { S = STATEMENT(EXPECT, K, .name = name_of(p, N), .word = name_of(p, W), .guard = G); }

%type guard { Name }
guard(G) ::= NAME(N). { G = name_of(p, N); }
guard(G) ::= NAME(A) MINUS NAME(B). { G = hyphenated_name(p, A, B); }

%type when { Statement * }
when(S) ::= WHEN(K) expr(C) block(B) otherwise(O).
    { S = STATEMENT(WHEN, K, .values = one_expr(p, C), .body = B, .otherwise = O); }

%type otherwise { Block }
otherwise(B) ::= . { EMPTY(B); }
otherwise(B) ::= ELSE block(A). { B = A; }
otherwise(B) ::= ELSE when(W). { EMPTY(B); PUSH(B, B, W); }

// ---- Kernels ----

%type arguments { ArgumentList }
arguments(L) ::= . { EMPTY(L); }
arguments(L) ::= some_arguments(A). { L = A; }

%type some_arguments { ArgumentList }
some_arguments(L) ::= argument(E). { EMPTY(L); PUSH(L, L, E); }
some_arguments(L) ::= some_arguments(A) COMMA argument(E). { PUSH(L, A, E); }

%type argument { Argument }
argument(A) ::= IN(K) NAME(N) encoding(E) qualified(Q).
    { A = (Argument){ARGUMENT_IN, span_since(p, K), name_of(p, N), false, E, Q, NULL}; }
argument(A) ::= OUT(K) maybe(M) NAME(N) encoding(E) qualified(Q).
    { A = (Argument){ARGUMENT_OUT, span_since(p, K), name_of(p, N), M, E, Q, NULL}; }
argument(A) ::= NAME(N) ASSIGN expr(E).
    { A = (Argument){ARGUMENT_SCALAR, span_since(p, N), name_of(p, N), .value = E}; }

%type encoding { Name }
encoding(E) ::= . { E = (Name){0}; }
encoding(E) ::= AS NAME(N). { E = name_of(p, N); }

%type qualified { QualifierList }
qualified(L) ::= . { EMPTY(L); }
qualified(L) ::= COLON qualifiers(A). { L = A; }

%type qualifiers { QualifierList }
qualifiers(L) ::= qualifier(E). { EMPTY(L); PUSH(L, L, E); }
qualifiers(L) ::= qualifiers(A) qualifier(E). { PUSH(L, A, E); }

%type qualifier { Qualifier }
qualifier(Q) ::= NAME(N). { Q = (Qualifier){N, .words = one_name(p, N)}; }
qualifier(Q) ::= set(W). { Q = (Qualifier){span_since(p, W.at[0].span), .words = W}; }
qualifier(Q) ::= NAME(N) shape(V). { Q = (Qualifier){span_since(p, N), one_name(p, N), .axes = V}; }
qualifier(Q) ::= NAME(N) LPAREN names(A) RPAREN.
    { Q = (Qualifier){span_since(p, N), one_name(p, N), .arguments = A}; }

%type set { NameList }
set(L) ::= NAME(A) BAR NAME(N). { PUSH(L, one_name(p, A), name_of(p, N)); }
set(L) ::= set(A) BAR NAME(N). { PUSH(L, A, name_of(p, N)); }

%type names { NameList }
names(L) ::= NAME(N). { L = one_name(p, N); }
names(L) ::= names(A) COMMA NAME(N). { PUSH(L, A, name_of(p, N)); }

// ---- Patterns ----

%type patterns { PatternList }
patterns(L) ::= pattern(E). { L = one_pattern(p, E); }
patterns(L) ::= patterns(A) COMMA pattern(E). { PUSH(L, A, E); }

%type pattern { Pattern * }
pattern(P) ::= term(T). { P = T; }
pattern(P) ::= alternatives(L). { P = PATTERN(OR, L.at[0]->span, .operands = L); }

%type alternatives { PatternList }
alternatives(L) ::= term(A) OR term(E). { PUSH(L, one_pattern(p, A), E); }
alternatives(L) ::= alternatives(A) OR term(E). { PUSH(L, A, E); }

%type term { Pattern * }
term(P) ::= word(W). { P = W; }
term(P) ::= callee(C) LPAREN RPAREN. { P = call_pattern(p, C, (PatternList){0}, (SettingList){0}); }
term(P) ::= callee(C) LPAREN patterns(L) RPAREN. { P = call_pattern(p, C, L, (SettingList){0}); }
term(P) ::= callee(C) LPAREN settings(S) RPAREN. { P = call_pattern(p, C, (PatternList){0}, S); }
term(P) ::= callee(C) LPAREN patterns(L) COMMA settings(S) RPAREN. { P = call_pattern(p, C, L, S); }
term(P) ::= SLICE|SLICES(K) LPAREN pattern(O) COMMA exprs(V) RPAREN.
    { P = PATTERN(SLICE, K, .names = one_name(p, K), .operands = one_pattern(p, O), .values = V); }
term(P) ::= CONTEXT(K) term(T). { P = PATTERN(CONTEXT, K, .operands = one_pattern(p, T)); }
term(P) ::= INPLACE(K) term(T). { P = PATTERN(INPLACE, K, .operands = one_pattern(p, T)); }
term(P) ::= BROADCAST(K) term(T). { P = PATTERN(BROADCAST, K, .operands = one_pattern(p, T)); }
term(P) ::= BROADCAST(K) shape(V) term(T).
    { P = PATTERN(BROADCAST, K, .operands = one_pattern(p, T), .values = V); }
term(P) ::= INPUT|WEIGHT|STATE(K) NAME(T) shape(V). { P = leaf_pattern(p, K, T, V); }

// A name is an operand or an op, as the token after it shows.
%type word { Pattern * }
word(P) ::= NAME(N). { P = PATTERN(NAME, N, .names = one_name(p, N)); }
word(P) ::= NAME(N) QUESTION.
    { P = PATTERN(NAME, N, .names = one_name(p, N), .repeat = REPEAT_OPTIONAL); }

%type callee { Pattern * }
callee(P) ::= word(W). { P = W; }
callee(P) ::= NAME(N) repeat(R). { P = callee_pattern(p, one_name(p, N), R); }
callee(P) ::= set(L) repeat(R). { P = callee_pattern(p, L, R); }
callee(P) ::= set(L) maybe(M).
    { P = callee_pattern(p, L, (Bounds){.repeat = M ? REPEAT_OPTIONAL : REPEAT_ONCE}); }

%type repeat { Bounds }
repeat(R) ::= STAR. { R = (Bounds){.repeat = REPEAT_ANY}; }
repeat(R) ::= LBRACE INT(A) COMMA INT(B) RBRACE.
    { R = (Bounds){REPEAT_CHAIN, integer_of(p, A), integer_of(p, B)}; }

// ---- Expressions ----

%type shape { ExprList }
shape(L) ::= LBRACKET exprs(A) RBRACKET. { L = A; }

%type exprs { ExprList }
exprs(L) ::= expr(E). { L = one_expr(p, E); }
exprs(L) ::= exprs(A) COMMA expr(E). { PUSH(L, A, E); }

%type expr { Expr * }
expr(E) ::= INT(T). { E = integer_expr(p, T); }
expr(E) ::= FLOAT(T). { E = float_expr(p, T); }
expr(E) ::= STRING(T). { E = EXPR(STRING, T, .name = string_of(p, T)); }
expr(E) ::= NAME(T). { E = name_expr(p, T); }
expr(E) ::= LPAREN(T) expr(A) RPAREN. { E = A; E->span = span_since(p, T); }
expr(E) ::= LBRACKET(T) RBRACKET. { E = EXPR(LIST, T, .operands = {0}); }
expr(E) ::= LBRACKET(T) exprs(L) RBRACKET. { E = EXPR(LIST, T, .operands = L); }
expr(E) ::= NAME(N) LPAREN RPAREN. { E = EXPR(CALL, N, .name = name_of(p, N)); }
expr(E) ::= NAME(N) LPAREN exprs(L) RPAREN. { E = EXPR(CALL, N, .name = name_of(p, N), .operands = L); }
expr(E) ::= expr(A) DOT NAME(N).
    { E = EXPR(FIELD, A->span, .name = name_of(p, N), .operands = one_expr(p, A)); }
expr(E) ::= expr(A) LBRACKET expr(I) RBRACKET. { E = index_expr(p, A, I); }
expr(E) ::= MINUS|NOT(O) expr(A). [NOT]
    { E = EXPR(UNARY, O, .name = name_of(p, O), .operands = one_expr(p, A)); }
expr(E) ::= expr(A) STAR|SLASH|PERCENT(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) PLUS|MINUS(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) SHIFT_LEFT|SHIFT_RIGHT(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) LT|LE|GT|GE(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) EQ|NE(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) AMPERSAND(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) CARET(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) BAR(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) LOGICAL_AND(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(A) LOGICAL_OR(O) expr(B). { E = binary_expr(p, A, O, B); }
expr(E) ::= expr(C) QUESTION expr(A) COLON expr(B). { E = choice_expr(p, C, A, B); }

%code {
Automaton *automaton_new(Parser *p)
{
    return (Automaton *)NEW(p->arena, yyParser);
}

void automaton_restart(Automaton *automaton, Parser *p)
{
    lemonInit(automaton, p);
}

void automaton_feed(Automaton *automaton, int kind, Span span)
{
    lemon(automaton, kind, span);
}

/* Replays reductions on a copy of the states. Asking after lemon has met the error would be too
 * late, since default reductions have run by then. */
int automaton_move(const Automaton *automaton, int kind)
{
    const yyParser *engine = (const yyParser *)automaton;
    YYACTIONTYPE states[2 * YYSTACKDEPTH];
    ptrdiff_t top = engine->yytos - engine->yystack;
    for (ptrdiff_t i = 0; i <= top; i++)
        states[i] = engine->yystack[i].stateno;

    for (;;) {
        const int action = yy_find_shift_action((YYCODETYPE)kind, states[top]);
        if (action < YY_MIN_REDUCE)
            return action <= YY_MAX_SHIFTREDUCE || action == YY_ACCEPT_ACTION ? action : NO_MOVE;
        const int rule = action - YY_MIN_REDUCE;
        top += yyRuleInfoNRhs[rule] + 1;
        states[top] = yy_find_reduce_action(states[top - 1], yyRuleInfoLhs[rule]);
    }
}
}
