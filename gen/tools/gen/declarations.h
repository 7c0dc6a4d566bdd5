/* The names that a C file declares at file scope. This is no C parser: it knows the plain style of
 * the runtime and of generated code. */
#ifndef GEN_TOOLS_GEN_DECLARATIONS_H
#define GEN_TOOLS_GEN_DECLARATIONS_H

#include "grammar/arena.h"

#include <stdbool.h>

typedef enum {
    DECLARES_PROTOTYPE, /* of a function that is defined elsewhere */
    DECLARES_MACRO,
    DECLARES_OTHER /* a function's definition, an object, a type or an enumerator */
} DeclarationKind;

typedef struct {
    const char *name;
    DeclarationKind kind;
} Declaration;
typedef LIST(Declaration) DeclarationList;

DeclarationList find_declarations(Arena *arena, const char *text);

#endif
