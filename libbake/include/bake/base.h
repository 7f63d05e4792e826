/* Types that all bakers share: status codes, errors, threads, shards and progress. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define BAKE_API extern "C" __attribute__((visibility("default")))
#else
#define BAKE_API __attribute__((visibility("default")))
#endif

#define BAKE_PI 3.14159265358979323846

/* On any status but BAKE_OK a function's result is zeroed and owns nothing. */
typedef enum bake_status {
    BAKE_OK,
    BAKE_ERROR_ARGUMENT, /* An option is out of range. */
    BAKE_ERROR_DATA,     /* The input cannot be baked, read or stored. */
    BAKE_ERROR_MEMORY,
    BAKE_ERROR_INSTALLATION, /* A component of the bake installation is missing. */
    BAKE_CANCELLED,
} bake_status;

/* Receives the error message. Every bake_error parameter may be NULL. */
typedef struct bake_error {
    char message[1024];
} bake_error;

/* Instruction sets differ in rounding only. */
typedef enum bake_simd { BAKE_SIMD_BEST, BAKE_SIMD_AVX2, BAKE_SIMD_BASELINE } bake_simd;

/* Runs on the calling thread, with `fraction` rising to 1 within each stage. Return false to cancel. */
typedef bool bake_progress_fn(void *user, const char *stage, double fraction);

typedef struct bake_bytes {
    uint8_t *data; /* Release with free(). */
    size_t size;
} bake_bytes;

/* One shard of a PRT, wavelet, SDF or probe bake. Elements that belong to other shards are left zero, so a bitwise OR
 * of all shards' arrays gives the complete result. */
typedef struct bake_shard {
    uint32_t number,
        count; /* `number` is in [1, count], or 0 to run only the pre-pass. A count of 0 disables sharding. */
    /* Optional: the results of the pre-passes that all shards need. The bake reads those that it has, and appends the
     * others with realloc(). */
    bake_bytes *preparation;
} bake_shard;

/* Sums over the receivers (probes, vertices or pixels) of a traced bake. They are integers, so they do not depend on
 * the thread count, and the sums of shards can be added. */
typedef struct bake_noise_stats {
    uint64_t receiver_count, sample_count;
    uint64_t capped_count; /* The receivers whose estimated error stayed above the noise target. */
    uint64_t variance_sum; /* Of the estimated relative variances, in units of 1 / BAKE_VARIANCE_SCALE. */
} bake_noise_stats;

#define BAKE_VARIANCE_SCALE 4294967296.0

/* Execution settings. NULL or a zeroed struct means all cores, the widest SIMD instructions and no progress callback.
 */
typedef struct bake_run {
    uint32_t thread_count; /* 0: all cores. Never changes the result. */
    bake_simd simd_limit;  /* The widest vector instructions to use, where the processor has them. */
    bake_progress_fn *progress;
    void *progress_user;
    bake_shard shard;
    uint64_t *ray_count;           /* Optional; the rays that are traced are added to it. */
    bake_noise_stats *noise_stats; /* Optional; the receivers of a traced bake are added to it. */
} bake_run;

BAKE_API const char *bake_version(void);

/* The root mean square of the receivers' estimated relative standard errors. */
BAKE_API double bake_noise_rms(const bake_noise_stats *stats);
