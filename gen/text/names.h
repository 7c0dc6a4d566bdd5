/* Names for generated code: the author's own wherever C and C++ allow. */
#ifndef GEN_TEXT_NAMES_H
#define GEN_TEXT_NAMES_H

#include "grammar/arena.h"

/* A set of names that are taken. Zero it and set `arena`. */
typedef struct {
    Arena *arena;
    const char **slots;
    size_t count, capacity;
} Names;

bool names_contain(const Names *names, const char *name);

/* Takes `wish`, or else the first free one of wish_2, wish_3, … */
const char *names_claim(Names *names, const char *wish);

/* The name itself, unless it is a keyword of C or C++, or one that their headers or Solder's may
 * define; then a spelling that is not. */
const char *c_identifier(Arena *arena, const char *name);

const char *upper_case(Arena *arena, const char *name);

#endif
