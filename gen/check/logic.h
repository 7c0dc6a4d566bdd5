/* Formulas over a rule's choices, as reduced decision diagrams: two formulas mean the same exactly
 * if they are equal. They answer "is this part there whenever that one is?" without listing forms.
 */
#ifndef GEN_CHECK_LOGIC_H
#define GEN_CHECK_LOGIC_H

#include "grammar/arena.h"

#include <stdint.h>

typedef uint16_t Truth;
enum { NEVER, ALWAYS };

typedef struct LogicTables LogicTables;

/* Zero it and set `arena`. */
typedef struct {
    Arena *arena;
    LogicTables *tables;
    unsigned choice_count;
    bool exhausted; /* a formula grew too large; every answer since is meaningless */
} Logic;

/* A new choice, independent of all others. */
Truth logic_choice(Logic *logic);

Truth logic_not(Logic *logic, Truth a);
Truth logic_and(Logic *logic, Truth a, Truth b);
Truth logic_or(Logic *logic, Truth a, Truth b);
bool logic_implies(Logic *logic, Truth a, Truth b);

#endif
