/* Error reporting and argument validation. */
#pragma once
#include <bake/base.h>

#include <stdio.h>

/* Formats a message into `error`, which may be nullptr, and returns `status`. */
[[gnu::format(printf, 3, 4)]] bake_status set_error(bake_error *error, bake_status status, const char *format, ...);

static inline bake_status set_memory_error(bake_error *error) {
    set_error(error, BAKE_ERROR_MEMORY, "out of memory");
    return BAKE_ERROR_MEMORY;
}

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const bake_status try_status = (call);                                                                         \
        if (try_status != BAKE_OK) return try_status;                                                                  \
    } while (0)

static inline bake_status check_range(const char *name, uint32_t value, uint32_t low, uint32_t high,
                                      bake_error *error) {
    if (value >= low && value <= high) return BAKE_OK;
    set_error(error, BAKE_ERROR_ARGUMENT, "%s must be in [%u, %u], got %u", name, low, high, value);
    return BAKE_ERROR_ARGUMENT;
}

static inline bake_status check_float_range(const char *name, float value, float low, float high, bake_error *error) {
    if (value >= low && value <= high) return BAKE_OK;
    return set_error(error, BAKE_ERROR_ARGUMENT, "%s must be in [%g, %g], got %g", name, low, high, value);
}
