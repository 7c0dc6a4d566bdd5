/* FNV-1a, for keys whose collisions need only be unlikely. */
#ifndef GEN_TEXT_DIGEST_H
#define GEN_TEXT_DIGEST_H

#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t hash;
} Digest;

#define EMPTY_DIGEST ((Digest){0xcbf29ce484222325})

static inline void digest_add(Digest *digest, const void *data, size_t length)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < length; i++)
        digest->hash = (digest->hash ^ bytes[i]) * 0x100000001b3;
}

static inline void digest_add_text(Digest *digest, const char *text)
{
    digest_add(digest, text, strlen(text) + 1);
}

#endif
