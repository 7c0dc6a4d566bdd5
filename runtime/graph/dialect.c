#include "runtime/graph/graph.h"

static const solder_op_info reserved_ops[SOLDER_OP_FIRST] = {
    [SOLDER_OP_LEAF] = {.name = "none"},
    [SOLDER_OP_UNKNOWN] = {.name = "unknown", .flags = SOLDER_OP_IS_OPAQUE},
};

/* Not tolower(), whose answer depends on the host's locale. */
static int fold_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool same_name(const char *a, const char *b)
{
    while (*a && fold_case(*a) == fold_case(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

/* A letter's two cases differ in one bit. */
static bool may_be_same_name(const char *a, const char *b)
{
    return ((*a ^ *b) & ~('a' ^ 'A')) == 0;
}

const char *solder_dialect_name(const solder_dialect *dialect)
{
    return dialect->name;
}

const solder_op_info *solder_dialect_op(const solder_dialect *dialect, solder_op op)
{
    return op < SOLDER_OP_FIRST ? &reserved_ops[op] : &dialect->ops[op - SOLDER_OP_FIRST];
}

solder_op solder_dialect_find_op(const solder_dialect *dialect, const char *name)
{
    if (same_name(reserved_ops[SOLDER_OP_LEAF].name, name))
        return SOLDER_OP_LEAF;
    for (size_t op = 0; op < dialect->op_count; op++)
        if (may_be_same_name(dialect->ops[op].name, name) && same_name(dialect->ops[op].name, name))
            return (solder_op)(SOLDER_OP_FIRST + op);
    return SOLDER_OP_UNKNOWN;
}

solder_type solder_dialect_find_type(const solder_dialect *dialect, const char *name)
{
    for (size_t type = 0; type < dialect->type_count; type++)
        if (same_name(dialect->types[type].name, name))
            return (solder_type)type;
    return SOLDER_TYPE_UNKNOWN;
}

const char *solder_dialect_op_name(const solder_dialect *dialect, solder_op op)
{
    const bool known = op < SOLDER_OP_FIRST + dialect->op_count;
    return solder_dialect_op(dialect, known ? op : SOLDER_OP_UNKNOWN)->name;
}

const char *solder_dialect_type_name(const solder_dialect *dialect, solder_type type)
{
    return type < dialect->type_count ? dialect->types[type].name : "unknown";
}
