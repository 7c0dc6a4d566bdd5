#include "runtime/base/error.h"

#include <stdarg.h>
#include <stdio.h>

solder_status solder_fail(solder_error *error, solder_status status, const char *format, ...)
{
    if (!error)
        return status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return status;
}
