#include "grammar/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks start small, since some arenas serve one question or one command. */
enum { FEWEST_CELLS = 128, MOST_CELLS = 4096 };

struct ArenaBlock {
    ArenaBlock *next;
    size_t used, capacity; /* in cells */
    max_align_t cells[];
};

_Noreturn static void give_up(const Arena *arena)
{
    arena->exhausted();
    abort();
}

void arena_release(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    if (size > 0 && count > SIZE_MAX / 2 / size)
        give_up(arena);
    const size_t cells = (count * size + sizeof(max_align_t) - 1) / sizeof(max_align_t);

    ArenaBlock *block = arena->blocks;
    if (!block || cells > block->capacity - block->used) {
        const size_t doubled = block ? 2 * block->capacity : FEWEST_CELLS;
        const size_t usual = doubled < MOST_CELLS ? doubled : MOST_CELLS;
        const size_t capacity = cells > usual ? cells : usual;
        block = calloc(1, sizeof *block + capacity * sizeof(max_align_t));
        if (!block)
            give_up(arena);
        block->capacity = capacity;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used += cells;
    return &block->cells[block->used - cells];
}

/* A list's capacity is its count rounded up to a power of two, so it need not be stored. */
void *arena_room(Arena *arena, void *elements, size_t count, size_t size)
{
    if (count == 0)
        return arena_alloc(arena, 1, size);
    if (count & (count - 1))
        return elements;
    return memcpy(arena_alloc(arena, count * 2, size), elements, count * size);
}

char *arena_text(Arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1, 1), text, length);
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    if (length < 0)
        give_up(arena);
    if ((size_t)length < sizeof small)
        return arena_text(arena, small, (size_t)length);

    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
