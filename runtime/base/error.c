#include "runtime/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void solder_tame_text(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '\x7f')
            *text = '?';
}

solder_status solder_fail(solder_error *error, solder_status status, const char *format, ...)
{
    if (!error)
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    solder_tame_text(error->message);
    error->status = status;
    return status;
}
