/* A rule's normal form: each way to settle its options and variants, with what that assumes. */
#ifndef GEN_TOOLS_CHECK_FORMS_H
#define GEN_TOOLS_CHECK_FORMS_H

#include "gen/check/rule.h"

/* By a rule's values: what each stands for, which is never an alternative; NULL if it is absent. */
typedef const Value **Meaning;

typedef struct {
    const Term *term;        /* this holds; or, if it is NULL, */
    const Variant *declined; /* not all of this variant's conditions do */
    Meaning meaning;
    bool denied;
    bool implied; /* by an op, a binding or a strict default, and not written as a condition */
} Claim;
typedef LIST(Claim) ClaimList;

typedef struct {
    const OpTable *table;
    const Rule *rule;
    const Variant *variant;
    Meaning meaning;
    size_t steps; /* covered nodes and chains */
    /* What is implied, the rule's conditions, the variant's own, then the earlier variants. */
    ClaimList claims;
} Form;

typedef struct {
    const Rule *rule;
    LIST(Form) all;
    bool complete; /* false if there are too many to list */
} Forms;

Forms list_forms(Arena *arena, const OpTable *table, const Rule *rule);

/* Whether a value is there, and is no alternative. */
bool form_has(const Form *form, const Value *value);

/* What an operand of a step stands for, or NULL if it is absent. */
const Value *form_operand(const Form *form, const Value *step, size_t index);

/* The variant's first `in` or `out` binding of what a value stands for, or NULL. */
const Binding *form_binding(const Form *form, const Value *value, bool out);

/* Whether the variant speaks of a field of a value, so that its strict default does not apply. */
bool form_mentions(const Form *form, const Value *value, const char *field);

/* Whether a step's result always has the shape of its first operand. */
bool step_keeps_shape(const Value *step);

#endif
