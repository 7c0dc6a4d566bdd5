#include "gen/text/names.h"

#include <ctype.h>
#include <string.h>

/* Each stands between spaces. */
static const char reserved_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float"
    " for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator"
    " or or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast struct switch template this thread_local throw"
    " true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void"
    " volatile while xor xor_eq complex errno i386 imaginary linux main math_errhandling noreturn"
    " std stderr stdin stdout unix BUFSIZ EOF I INFINITY MAXFLOAT NAN NULL SNAN SNANF SNANL ";

static const char **find_slot(const Names *names, const char *name)
{
    size_t hash = 0;
    for (const char *c = name; *c; c++)
        hash = hash * 131 + (unsigned char)*c;
    for (;; hash++) {
        const char **slot = &names->slots[hash % names->capacity];
        if (!*slot || strcmp(*slot, name) == 0)
            return slot;
    }
}

static void grow(Names *names)
{
    const Names old = *names;
    names->capacity = 4 * old.capacity + 31;
    names->slots = arena_alloc(names->arena, names->capacity, sizeof *names->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            *find_slot(names, old.slots[i]) = old.slots[i];
}

bool names_contain(const Names *names, const char *name)
{
    return names->count > 0 && *find_slot(names, name);
}

const char *names_claim(Names *names, const char *wish)
{
    const char *name = wish;
    for (unsigned number = 2; names_contain(names, name); number++)
        name = arena_format(names->arena, "%s_%u", wish, number);
    if (2 * ++names->count > names->capacity)
        grow(names);
    return *find_slot(names, name) = name;
}

static bool is_reserved_word(const char *name, size_t length)
{
    for (const char *at = strstr(reserved_words, name); at; at = strstr(at + 1, name))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* INT32_MAX and M_PIf, but not W or W_gate. */
static bool looks_like_macro(const char *name)
{
    const char *underscore = strchr(name, '_');
    return underscore && isupper((unsigned char)name[0]) && !islower((unsigned char)underscore[1]);
}

const char *c_identifier(Arena *arena, const char *name)
{
    const size_t length = strlen(name);
    if (name[0] == '_')
        return arena_format(arena, "v%s", name);
    const bool is_type = length > 4 && strcmp(name + length - 2, "_t") == 0;
    if (is_reserved_word(name, length) || is_type || looks_like_macro(name) ||
        strncmp(name, "solder_", strlen("solder_")) == 0)
        return arena_format(arena, "%s_", name);
    return name;
}

const char *upper_case(Arena *arena, const char *name)
{
    char *upper = arena_text(arena, name, strlen(name));
    for (char *c = upper; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return upper;
}
