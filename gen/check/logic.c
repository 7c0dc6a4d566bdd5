#include "gen/check/logic.h"

#include <limits.h>

enum { MAX_NODES = 4096, SLOTS = 2 * MAX_NODES, MEMOS = 2048, MAX_WORK = 1 << 22 };

typedef struct {
    unsigned choice;
    Truth no, yes;
} Node;

typedef struct {
    Truth test, yes, no, result;
} Memo;

struct LogicTables {
    LIST(Node) nodes;
    Truth slots[SLOTS]; /* the nodes by hash; NEVER marks an empty slot */
    Memo memos[MEMOS];
    size_t work;
};

static size_t hash(unsigned a, unsigned b, unsigned c)
{
    return ((a * 0x9e3779b1U + b) * 0x85ebca6bU + c) * 0xc2b2ae35U >> 16;
}

static Truth intern(Logic *logic, Node node)
{
    LogicTables *tables = logic->tables;
    if (node.no == node.yes)
        return node.no;
    size_t slot = hash(node.choice, node.no, node.yes) % SLOTS;
    for (; tables->slots[slot] != NEVER; slot = (slot + 1) % SLOTS) {
        const Node *other = &tables->nodes.at[tables->slots[slot]];
        if (other->choice == node.choice && other->no == node.no && other->yes == node.yes)
            return tables->slots[slot];
    }
    if (tables->nodes.count == MAX_NODES) {
        logic->exhausted = true;
        return ALWAYS;
    }
    tables->slots[slot] = (Truth)tables->nodes.count;
    APPEND(logic->arena, &tables->nodes, node);
    return tables->slots[slot];
}

Truth logic_choice(Logic *logic)
{
    if (!logic->tables) {
        logic->tables = NEW(logic->arena, LogicTables);
        APPEND(logic->arena, &logic->tables->nodes, (Node){UINT_MAX, NEVER, NEVER});
        APPEND(logic->arena, &logic->tables->nodes, (Node){UINT_MAX, ALWAYS, ALWAYS});
    }
    return intern(logic, (Node){logic->choice_count++, NEVER, ALWAYS});
}

static Node split(const LogicTables *tables, Truth formula, unsigned choice)
{
    const Node node = tables->nodes.at[formula];
    return node.choice == choice ? node : (Node){choice, formula, formula};
}

static unsigned earlier(const LogicTables *tables, Truth formula, unsigned choice)
{
    return tables->nodes.at[formula].choice < choice ? tables->nodes.at[formula].choice : choice;
}

/* test ? yes : no */
static Truth select_by(Logic *logic, Truth test, Truth yes, Truth no)
{
    if (test == ALWAYS || yes == no)
        return yes;
    if (test == NEVER)
        return no;
    LogicTables *tables = logic->tables;
    logic->exhausted |= ++tables->work > MAX_WORK;
    if (logic->exhausted)
        return ALWAYS;
    Memo *memo = &tables->memos[hash(test, yes, no) % MEMOS];
    if (memo->test == test && memo->yes == yes && memo->no == no)
        return memo->result;

    const unsigned top = earlier(tables, no, earlier(tables, yes, tables->nodes.at[test].choice));
    const Node t = split(tables, test, top);
    const Node y = split(tables, yes, top);
    const Node n = split(tables, no, top);
    const Truth if_no = select_by(logic, t.no, y.no, n.no);
    const Truth if_yes = select_by(logic, t.yes, y.yes, n.yes);
    *memo = (Memo){test, yes, no, intern(logic, (Node){top, if_no, if_yes})};
    return memo->result;
}

Truth logic_not(Logic *logic, Truth a)
{
    return select_by(logic, a, NEVER, ALWAYS);
}

Truth logic_and(Logic *logic, Truth a, Truth b)
{
    return select_by(logic, a, b, NEVER);
}

Truth logic_or(Logic *logic, Truth a, Truth b)
{
    return select_by(logic, a, ALWAYS, b);
}

bool logic_implies(Logic *logic, Truth a, Truth b)
{
    return select_by(logic, a, b, ALWAYS) == ALWAYS;
}
