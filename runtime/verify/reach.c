#include "runtime/verify/reach.h"

/* ---- Building ---- */

static bool allocate(Direction *direction, Pool *pool, size_t commands, size_t deps)
{
    *direction = (Direction){
        .first = solder_pool_zeroed(pool, commands + 2, sizeof *direction->first),
        .next = solder_pool_alloc(pool, deps, sizeof *direction->next),
        .label = solder_pool_alloc(pool, commands, sizeof *direction->label),
        .size = solder_pool_alloc(pool, commands, sizeof *direction->size),
        .seen = solder_pool_zeroed(pool, commands, sizeof *direction->seen),
        .queue = solder_pool_alloc(pool, commands, sizeof *direction->queue),
    };
    return direction->first && direction->next && direction->label && direction->size &&
           direction->seen && direction->queue;
}

static void list_deps(Direction *back, const solder_plan *plan)
{
    uint32_t count = 0;
    for (uint32_t command = 0; command < plan->commands.count; command++) {
        const Range deps = plan->commands.at[command].deps;
        for (uint32_t i = deps.first; i < deps.first + deps.count; i++)
            if (plan->deps.at[i] < command)
                back->next[count++] = plan->deps.at[i];
        back->first[command + 1] = count;
    }
}

/* A counting sort, so each command's dependants come out ascending. */
static void list_dependants(Direction *ahead, const Direction *back, uint32_t commands)
{
    for (uint32_t i = 0; i < back->first[commands]; i++)
        ahead->first[back->next[i] + 2]++;
    for (uint32_t command = 0; command < commands; command++)
        ahead->first[command + 2] += ahead->first[command + 1];
    for (uint32_t command = 0; command < commands; command++)
        for (uint32_t i = back->first[command]; i < back->first[command + 1]; i++)
            ahead->next[ahead->first[back->next[i] + 1]++] = command;
}

/* Counts commands so that neighbours always come first. */
static uint32_t nth(uint32_t n, uint32_t commands, bool mirrored)
{
    return mirrored ? commands - 1 - n : n;
}

/* A root is its own parent. */
static void choose_parents(const Direction *direction, uint32_t commands, bool mirrored,
                           uint32_t *parent, uint32_t *depth)
{
    for (uint32_t n = 0; n < commands; n++) {
        const uint32_t command = nth(n, commands, mirrored);
        parent[command] = command;
        depth[command] = 0;
        for (uint32_t i = direction->first[command]; i < direction->first[command + 1]; i++) {
            if (depth[direction->next[i]] >= depth[command]) {
                parent[command] = direction->next[i];
                depth[command] = depth[direction->next[i]] + 1;
            }
        }
    }
}

static void label_forest(Direction *direction, uint32_t commands, bool mirrored, uint32_t *spare)
{
    uint32_t *parent = direction->queue;
    choose_parents(direction, commands, mirrored, parent, spare);
    for (uint32_t command = 0; command < commands; command++)
        direction->size[command] = 1;
    for (uint32_t n = commands; n-- > 0;) {
        const uint32_t command = nth(n, commands, mirrored);
        if (parent[command] != command)
            direction->size[parent[command]] += direction->size[command];
    }
    uint32_t next_root = 0;
    uint32_t *next_child = spare;
    for (uint32_t n = 0; n < commands; n++) {
        const uint32_t command = nth(n, commands, mirrored);
        uint32_t *next = parent[command] == command ? &next_root : &next_child[parent[command]];
        direction->label[command] = *next;
        *next += direction->size[command];
        next_child[command] = direction->label[command] + 1;
    }
}

bool solder_reach_build(Reach *reach, Pool *pool, const solder_plan *plan)
{
    const uint32_t commands = plan->commands.count;
    size_t deps = 0;
    for (uint32_t command = 0; command < commands; command++)
        deps += plan->commands.at[command].deps.count;
    uint32_t *spare = solder_pool_alloc(pool, commands, sizeof *spare);
    if (!spare || !allocate(&reach->back, pool, commands, deps) ||
        !allocate(&reach->ahead, pool, commands, deps))
        return false;
    list_deps(&reach->back, plan);
    list_dependants(&reach->ahead, &reach->back, commands);
    label_forest(&reach->back, commands, false, spare);
    label_forest(&reach->ahead, commands, true, spare);
    solder_pool_free(pool, spare);
    return true;
}

/* ---- Asking ---- */

static bool hangs_from(const Direction *direction, uint32_t command, uint32_t ancestor)
{
    return direction->label[command] - direction->label[ancestor] < direction->size[ancestor];
}

static bool joined_in_a_forest(const Reach *reach, uint32_t earlier, uint32_t later)
{
    return hangs_from(&reach->back, later, earlier) || hangs_from(&reach->ahead, earlier, later);
}

static bool waits_directly(const Direction *ahead, uint32_t earlier, uint32_t later)
{
    uint32_t low = ahead->first[earlier], high = ahead->first[earlier + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (ahead->next[middle] == later)
            return true;
        if (ahead->next[middle] < later)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* A breadth-first search that moves one dep at a time, so that a command with very many of them
 * does not hold up the search from the other end. */
typedef struct {
    Direction *direction;
    uint32_t head, tail, edge;
} Front;

static Front start_front(Direction *direction, uint32_t command)
{
    direction->queue[0] = command;
    return (Front){direction, 0, 1, direction->first[command]};
}

/* False if the front has nowhere left to go. */
static bool next_neighbour(Front *front, uint32_t *neighbour)
{
    const Direction *direction = front->direction;
    while (front->edge == direction->first[direction->queue[front->head] + 1]) {
        if (++front->head == front->tail)
            return false;
        front->edge = direction->first[direction->queue[front->head]];
    }
    *neighbour = direction->next[front->edge++];
    return true;
}

static bool search(Reach *reach, uint32_t earlier, uint32_t later, size_t effort)
{
    Front fronts[] = {start_front(&reach->back, later), start_front(&reach->ahead, earlier)};
    const uint64_t mark = ++reach->searches;
    uint32_t command;
    for (size_t step = 0; step < effort && next_neighbour(&fronts[step % 2], &command); step++) {
        Front *front = &fronts[step % 2];
        if (command < earlier || command > later || front->direction->seen[command] == mark)
            continue;
        if (fronts[1 - step % 2].direction->seen[command] == mark ||
            (front == fronts ? joined_in_a_forest(reach, earlier, command)
                             : joined_in_a_forest(reach, command, later)))
            return true;
        front->direction->seen[command] = mark;
        front->direction->queue[front->tail++] = command;
    }
    return false;
}

bool solder_reach_waits(Reach *reach, uint32_t earlier, uint32_t later, size_t effort)
{
    return earlier <= later &&
           (joined_in_a_forest(reach, earlier, later) ||
            waits_directly(&reach->ahead, earlier, later) || search(reach, earlier, later, effort));
}
