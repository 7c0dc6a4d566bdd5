/* What was left in memory changes no plan. The sanitizers cannot see a read just before one of a
 * pool's arrays, since the block's header lies there. */
#include "tests/runtime/plan/fixture.h"

#include <stdlib.h>

enum { PIECES = 40, SMALL_WORDS = 8 };

/* One new block is full of a small word, and all others of one that is no valid index. */
typedef struct {
    size_t blocks, chosen;
    uint32_t word;
} Litter;

static void *resize_with_litter(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)old_size;
    Litter *litter = context;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    if (block)
        return realloc(block, new_size);
    uint32_t *words = malloc(new_size);
    const uint32_t word = ++litter->blocks == litter->chosen ? litter->word : INT32_MAX;
    for (size_t i = 0; words && i < new_size / sizeof *words; i++)
        words[i] = word;
    return words;
}

/* The output is written in so many pieces that the planner tracks its read coarsely. */
static void plan_a_patched_output(Litter *litter)
{
    const solder_allocator allocator = {
        .size = sizeof allocator, .resize = resize_with_litter, .context = litter};
    solder_graph *graph = solder_graph_create(&toy_dialect, "toy", 0, &allocator);
    const solder_id x = toy_input(graph, 8, PIECES + 1), row = toy_input(graph, 8, 1);
    const solder_id n = toy_output(graph, toy_node(graph, TOY_RMS_NORM, x));
    toy_output(graph, toy_node(graph, TOY_MUL, n, x));
    for (int i = 0; i < PIECES; i++)
        toy_cpy(graph, row, toy_rows(graph, n, i, 1));
    const Outcome outcome = plan_toy(graph);
    assert_refused(outcome, SOLDER_GUARD_OUTSIDE_READER, n, SOLDER_NONE);
    finish(outcome);
}

TEST(an_output_in_many_pieces_is_read_by_the_world_whatever_memory_held)
{
    Litter counted = {0};
    plan_a_patched_output(&counted);
    for (size_t chosen = 1; chosen <= counted.blocks; chosen++)
        for (uint32_t word = 0; word < SMALL_WORDS; word++)
            plan_a_patched_output(&(Litter){.chosen = chosen, .word = word});
}
END_TEST
