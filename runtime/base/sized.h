/* Public structs that start with their `size`. A caller that was compiled against an earlier
 * release gives a shorter one, and the fields that it lacks count as zero. */
#ifndef SOLDER_BASE_SIZED_H
#define SOLDER_BASE_SIZED_H

#include <stddef.h>
#include <string.h>

/* Returns `given` if it has every field; or else `*spare`, filled from it; or NULL if it does not
 * even reach through `last`, the last field that the struct had in its first release. A new field
 * must not lie in the padding at the end of a release's struct, which callers need not zero. */
#define SOLDER_WIDEN(type, given, last, spare)                                              \
    ((const type *)solder_widen(given, offsetof(type, last) + sizeof((given)->last), spare, \
                                sizeof(type)))

static inline const void *solder_widen(const void *given, size_t least, void *spare, size_t whole)
{
    const size_t size = *(const size_t *)given;
    if (size >= whole)
        return given;
    if (size < least)
        return NULL;
    memset(spare, 0, whole);
    return memcpy(spare, given, size);
}

#endif
