/* What every part of libsolder shares: the version, errors and memory. */
#ifndef SOLDER_BASE_H
#define SOLDER_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SOLDER_VERSION "0.1.0"

typedef enum solder_status {
    SOLDER_OK,
    SOLDER_INVALID,   /* the input has a fault */
    SOLDER_TOO_LARGE, /* the input is past a stated limit */
    SOLDER_NO_MEMORY,
    SOLDER_MISMATCH, /* generated code, graph and runtime do not belong together */
    SOLDER_FAILED,   /* a kernel or the operating system reported an error */
    SOLDER_CANCELLED
} solder_status;

/* Filled in by a call that fails; any call accepts NULL in its place. Its layout never changes. */
typedef struct solder_error {
    solder_status status;
    char message[508];
} solder_error;

/* A host's own memory. Any call that takes one accepts NULL for the C library's.
 * `resize` behaves as realloc() does, and frees the block when `new_size` is 0. */
typedef struct solder_allocator {
    size_t size; /* sizeof(solder_allocator) */
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
    void *context;
} solder_allocator;

#ifdef __cplusplus
}
#endif

#endif
