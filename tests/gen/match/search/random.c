#include "tests/gen/match/search/random.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

/* Mostly one of the last few, so that values form long paths. */
static int earlier(Random *random, int count)
{
    return count - 1 - below(random, below(random, 3) && count > 2 ? 2 : count);
}

static const char *random_step(Random *random, int index)
{
    static const char *const unary[] = {"neg", "neg?", "reshape", "reshape*", "context neg"};
    static const char *const binary[] = {"add", "add?", "sub", "sub?", "add|sub"};
    const int a = earlier(random, index);
    const int b = earlier(random, index);
    const int kind = below(random, 7);
    const int op = below(random, 5);
    if (kind == 0)
        return TEXT("v%d = neg(v%d) or v%d", index, a, b);
    if (kind < 4)
        return TEXT("v%d = %s(v%d)", index, unary[op], a);
    return TEXT("v%d = %s(v%d, v%d, op = _)", index, binary[op], a, b);
}

const char *random_rule(Random *random, const char *name)
{
    const int count = 4 + below(random, 5);
    const char *body = "";
    const char *scalars = "";
    int open = 0;
    for (int i = 2; i < count; i++) {
        const bool opens = i > 2 && below(random, 4) == 0;
        open += opens;
        body = TEXT("%s    %s%s\n", body, opens ? "optional { " : "", random_step(random, i));
        if (below(random, 12) == 0)
            body = TEXT("%s    where has(v%d) == has(v%d)\n", body, i, earlier(random, i));
        for (; open > 0 && (i == count - 1 || below(random, 2)); open--)
            body = TEXT("%s    }\n", body);
        scalars = TEXT("%s, s%d = has(v%d)", scalars, i, i);
    }
    return TEXT("rule %s {\n%s    emit %s(in v0, in v1%s)\n}\n", name, body, name, scalars);
}

solder_graph *random_graph(Random *random, const solder_dialect *dialect)
{
    static const char *const ops[] = {"neg", "reshape", "add", "sub"};
    enum { LEAVES = 2, TENSORS = 12, RESHAPE = 1 };
    static const int64_t ne[] = {4};
    solder_graph *graph = solder_graph_create(dialect, "random", 0, NULL);
    solder_id bases[TENSORS];
    for (int id = 0; id < TENSORS; id++) {
        const int op = below(random, COUNT_OF(ops));
        solder_id src[2] = {0};
        solder_tensor_info info = {.size = sizeof info, .rank = 1, .ne = ne, .src = src};
        if (id >= LEAVES) {
            info.op = solder_dialect_find_op(dialect, ops[op]);
            for (; info.src_count < (op > RESHAPE ? 2U : 1U); info.src_count++)
                src[info.src_count] = earlier(random, id);
            info.flags = op == RESHAPE ? SOLDER_VIEW : 0;
        }
        info.base = bases[id] = info.flags ? bases[src[0]] : id;
        ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    }
    return graph;
}
