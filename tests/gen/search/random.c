#include "tests/gen/search/random.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static int below(uint64_t *seed, int limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)(*seed >> 33) % limit;
}

/* Mostly one of the last few, so that values form long paths. */
static int earlier(uint64_t *seed, int count)
{
    return count - 1 - below(seed, below(seed, 3) && count > 2 ? 2 : count);
}

static const char *random_step(uint64_t *seed, int index)
{
    static const char *const unary[] = {"neg", "neg?", "reshape", "reshape*", "context neg"};
    static const char *const binary[] = {"add", "add?", "sub", "sub?", "add|sub"};
    const int a = earlier(seed, index);
    const int b = earlier(seed, index);
    const int kind = below(seed, 7);
    const int op = below(seed, 5);
    if (kind == 0)
        return TEXT("v%d = neg(v%d) or v%d", index, a, b);
    if (kind < 4)
        return TEXT("v%d = %s(v%d)", index, unary[op], a);
    return TEXT("v%d = %s(v%d, v%d, op = _)", index, binary[op], a, b);
}

const char *random_rule(uint64_t *seed, const char *name)
{
    const int count = 4 + below(seed, 5);
    const char *body = "";
    const char *scalars = "";
    int open = 0;
    for (int i = 2; i < count; i++) {
        const bool opens = i > 2 && below(seed, 4) == 0;
        open += opens;
        body = TEXT("%s    %s%s\n", body, opens ? "optional { " : "", random_step(seed, i));
        if (below(seed, 12) == 0)
            body = TEXT("%s    where has(v%d) == has(v%d)\n", body, i, earlier(seed, i));
        for (; open > 0 && (i == count - 1 || below(seed, 2)); open--)
            body = TEXT("%s    }\n", body);
        scalars = TEXT("%s, s%d = has(v%d)", scalars, i, i);
    }
    return TEXT("rule %s {\n%s    emit %s(in v0, in v1%s)\n}\n", name, body, name, scalars);
}

solder_graph *random_graph(uint64_t *seed, const solder_dialect *dialect)
{
    static const char *const ops[] = {"neg", "reshape", "add", "sub"};
    enum { LEAVES = 2, TENSORS = 12, RESHAPE = 1 };
    static const int64_t ne[] = {4};
    solder_graph *graph = solder_graph_create(dialect, "random", 0, NULL);
    solder_id bases[TENSORS];
    for (int id = 0; id < TENSORS; id++) {
        const int op = below(seed, COUNT_OF(ops));
        solder_id src[2] = {0};
        solder_tensor_info info = {.size = sizeof info, .rank = 1, .ne = ne, .src = src};
        if (id >= LEAVES) {
            info.op = solder_dialect_find_op(dialect, ops[op]);
            for (; info.src_count < (op > RESHAPE ? 2U : 1U); info.src_count++)
                src[info.src_count] = earlier(seed, id);
            info.flags = op == RESHAPE ? SOLDER_VIEW : 0;
        }
        info.base = bases[id] = info.flags ? bases[src[0]] : id;
        ck_assert_int_eq(solder_graph_add(graph, &info, NULL), SOLDER_OK);
    }
    return graph;
}
