/* PRETEND in the environment names what is to go wrong with the pretended GPU. */
#ifndef TESTS_GEN_TOOLS_PRELOAD_GPU_PRETEND_PRETEND_H
#define TESTS_GEN_TOOLS_PRELOAD_GPU_PRETEND_PRETEND_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool pretends(const char *fault)
{
    const char *asked = getenv("PRETEND");
    return asked && strcmp(asked, fault) == 0;
}

#endif
