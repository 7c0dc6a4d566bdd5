/* One arena holds everything that a compilation allocates. */
#ifndef GRAMMAR_ARENA_H
#define GRAMMAR_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

typedef struct ArenaBlock ArenaBlock;

/* Zero it and set `exhausted`, which is called when memory runs out and must not return. */
typedef struct {
    void (*exhausted)(void);
    ArenaBlock *blocks;
} Arena;

void arena_release(Arena *arena);

/* Returns count * size zeroed bytes, aligned for any type and valid until arena_release(). */
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));

char *arena_text(Arena *arena, const char *text, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vformat(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#define NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))

/* A growing array in an arena. All zeros is an empty one. Appending may move the elements. */
#define LIST(Type)                                                 \
    struct {                                                       \
        Type *at; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                              \
    }

/* The element must not itself append to this list. */
#define APPEND(arena, list, ...)                                                    \
    ((list)->at = arena_room(arena, (list)->at, (list)->count, sizeof *(list)->at), \
     (list)->at[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

/* Lists grow in place, so a copy that may grow needs elements of its own. */
#define APPEND_ALL(arena, to, from)            \
    for (size_t n = 0; n < (from)->count; n++) \
    APPEND(arena, to, (from)->at[n])

/* Returns a list's elements, with room for one more. */
void *arena_room(Arena *arena, void *elements, size_t count, size_t size)
    __attribute__((returns_nonnull));

#endif
