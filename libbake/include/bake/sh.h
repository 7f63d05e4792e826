/* Spherical harmonics: real, orthonormal, polar axis Z, no Condon-Shortley phase, index l (l + 1) + m. */
#pragma once
#include <bake/environment.h>

#define BAKE_SH_MAX_BANDS 32U

typedef struct bake_sh {
    uint32_t band_count;                                           /* [1, 32]. */
    bake_vec3 coefficients[BAKE_SH_MAX_BANDS * BAKE_SH_MAX_BANDS]; /* RGB; band_count^2 are in use. */
} bake_sh;

/* Integrates the basis over the solid angle of every pixel. */
BAKE_API bake_status bake_sh_project(const bake_environment *environment, uint32_t band_count, const bake_run *run,
                                     bake_sh *out, bake_error *error);

/* `direction` has unit length. The value is not clamped, so it may be negative. */
BAKE_API bake_vec3 bake_sh_evaluate(const bake_sh *sh, bake_vec3 direction);

/* The mean over all directions. */
BAKE_API bake_vec3 bake_sh_mean(const bake_sh *sh);

/* Moves the value at direction d to rotation * d. The matrix is orthonormal and may mirror. */
BAKE_API void bake_sh_rotate(bake_sh *sh, const bake_mat3 *rotation);

/* The factor by which the clamped cosine over pi scales a band: 1, 2/3, 1/4, 0, -1/24, ... */
BAKE_API double bake_sh_cosine_factor(uint32_t band);

/* Converts radiance to irradiance / pi. */
BAKE_API void bake_sh_convolve_cosine(bake_sh *sh);

/* Reduces ringing by scaling band l by sinc(l * strength)^4. Strength 0 changes nothing, and 1 keeps only the mean. */
BAKE_API void bake_sh_window(bake_sh *sh, float strength);

/* The minimum strength for bake_sh_window that makes every channel non-negative in all directions. */
BAKE_API float bake_sh_least_window(const bake_sh *sh);

/* Luminance errors over all normals, relative to the mean irradiance. */
typedef struct bake_sh_error {
    float rms, worst;
} bake_sh_error;

/* How far the irradiance from `radiance`, clamped at 0, is from the environment's own. */
BAKE_API bake_status bake_sh_irradiance_error(const bake_sh *radiance, const bake_environment *environment,
                                              const bake_run *run, bake_sh_error *out, bake_error *error);
