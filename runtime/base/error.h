#ifndef SOLDER_BASE_ERROR_H
#define SOLDER_BASE_ERROR_H

#include <solder/base.h>

#ifdef __GNUC__
#define SOLDER_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define SOLDER_PRINTF(text, first)
#endif

/* Fills in `error`, which may be NULL, and returns `status`. */
solder_status solder_fail(solder_error *error, solder_status status, const char *format, ...)
    SOLDER_PRINTF(3, 4);

/* Replaces control characters, so that a message that quotes a name stays one line of text. */
void solder_tame_text(char *text);

static inline solder_status solder_fail_memory(solder_error *error)
{
    solder_fail(error, SOLDER_NO_MEMORY, "out of memory");
    return SOLDER_NO_MEMORY;
}

#endif
