#include "core/status.h"

#include <stdarg.h>

bake_status set_error(bake_error *error, bake_status status, const char *format, ...) {
    if (!error) return status;
    bake_error formatted; /* A format argument may alias error->message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    *error = formatted;
    return status;
}
