/* Prints the loop IR as GLSL, in terms of solder.glsl. */
#ifndef GEN_TARGET_VULKAN_SYNTAX_H
#define GEN_TARGET_VULKAN_SYNTAX_H

#include "gen/target/vulkan/shader.h"

#define GLSL_LIBRARY_NAME "solder.glsl"

/* The build makes it from the file of that name. */
extern const unsigned char GLSL_LIBRARY[];

/* A whole .comp file. */
const char *glsl_source(Arena *arena, const Shader *shader);

#endif
