/* The SH basis. With Q(l, m) the normalized associated Legendre function over sin^m, the functions of order +m and -m
 * are Q(l, m)(z) times the real and imaginary parts of (x + iy)^m. Q obeys a three-term recurrence in l whose terms
 * stay of moderate size, so no factorial appears and high bands are stable. */
#include "sh/sh_kernels.h"

#include <bake/sh.h>

#include "simd/vector.h"

#include <string.h>

/* Q(m, m) = first, and Q(l, m) = up[l] z Q(l - 1, m) - back[l] Q(l - 2, m). */
typedef struct legendre_recurrence {
    uint32_t m, band_count;
    float first, up[BAKE_SH_MAX_BANDS], back[BAKE_SH_MAX_BANDS];
} legendre_recurrence;

static void init_recurrence(legendre_recurrence *r, uint32_t m, uint32_t band_count) {
    r->m = m;
    r->band_count = band_count;
    double squared = (m ? 2 : 1) / (4 * BAKE_PI), previous_up = INFINITY;
    for (uint32_t k = 1; k <= m; k++) squared *= (2.0 * k + 1) / (2.0 * k);
    r->first = (float)sqrt(squared);
    for (uint32_t l = m + 1; l < band_count; l++) {
        const double up = sqrt((4.0 * l * l - 1) / (l * l - m * m));
        r->up[l] = (float)up;
        r->back[l] = (float)(up / previous_up);
        previous_up = up;
    }
}

/* The basis function of order +m in band l is legendre[l] * azimuthal[0], and that of order -m is legendre[l] *
 * azimuthal[1]. */
static inline void evaluate_order(const legendre_recurrence *r, const sphere_samples *samples, size_t first,
                                  vfloat *legendre, vfloat azimuthal[2]) {
    const size_t remaining = samples->count - first;
    const vfloat x = vload_partial(samples->x + first, remaining), y = vload_partial(samples->y + first, remaining);
    const vfloat z = vload_partial(samples->z + first, remaining);
    azimuthal[0] = vsplat(1);
    azimuthal[1] = vsplat(0);
    for (uint32_t k = 0; k < r->m; k++) {
        const vfloat real = azimuthal[0] * x - azimuthal[1] * y;
        azimuthal[1] = azimuthal[0] * y + azimuthal[1] * x;
        azimuthal[0] = real;
    }
    vfloat previous = vsplat(0);
    legendre[r->m] = vsplat(r->first);
    for (uint32_t l = r->m + 1; l < r->band_count; l++) {
        legendre[l] = r->up[l] * z * legendre[l - 1] - r->back[l] * previous;
        previous = legendre[l - 1];
    }
}

static void project_sh(const sphere_samples *samples, uint32_t band_count, bake_vec3 *coefficients) {
    for (uint32_t m = 0; m < band_count; m++) {
        legendre_recurrence r;
        init_recurrence(&r, m, band_count);
        vfloat sums[BAKE_SH_MAX_BANDS][2][3], legendre[BAKE_SH_MAX_BANDS], azimuthal[2];
        memset(sums, 0, band_count * sizeof sums[0]);
        for (size_t i = 0; i < samples->count; i += LANES) {
            evaluate_order(&r, samples, i, legendre, azimuthal);
            for (int c = 0; c < 3; c++) {
                const vfloat value = vload_partial(samples->rgb[c] + i, samples->count - i);
                const vfloat real = value * azimuthal[0], imaginary = value * azimuthal[1];
                for (uint32_t l = m; l < band_count; l++) {
                    sums[l][0][c] += legendre[l] * real;
                    sums[l][1][c] += legendre[l] * imaginary;
                }
            }
        }
        for (uint32_t l = m; l < band_count; l++) {
            coefficients[l * (l + 1) - m] = bake_v3(vsum(sums[l][1][0]), vsum(sums[l][1][1]), vsum(sums[l][1][2]));
            coefficients[l * (l + 1) + m] = bake_v3(vsum(sums[l][0][0]), vsum(sums[l][0][1]), vsum(sums[l][0][2]));
        }
    }
}

static void evaluate_sh(const bake_vec3 *coefficients, uint32_t band_count, const sphere_samples *samples) {
    for (uint32_t m = 0; m < band_count; m++) {
        legendre_recurrence r;
        init_recurrence(&r, m, band_count);
        for (size_t i = 0; i < samples->count; i += LANES) {
            const size_t remaining = samples->count - i;
            vfloat legendre[BAKE_SH_MAX_BANDS], azimuthal[2], sums[3];
            evaluate_order(&r, samples, i, legendre, azimuthal);
            for (int c = 0; c < 3; c++) sums[c] = m ? vload_partial(samples->rgb[c] + i, remaining) : vsplat(0);
            for (uint32_t l = m; l < band_count; l++) {
                const bake_vec3 plus = coefficients[l * (l + 1) + m], minus = coefficients[l * (l + 1) - m];
                sums[0] += legendre[l] * (plus.x * azimuthal[0] + minus.x * azimuthal[1]);
                sums[1] += legendre[l] * (plus.y * azimuthal[0] + minus.y * azimuthal[1]);
                sums[2] += legendre[l] * (plus.z * azimuthal[0] + minus.z * azimuthal[1]);
            }
            for (int c = 0; c < 3; c++) vstore_partial(samples->rgb[c] + i, remaining, sums[c]);
        }
    }
}

static void evaluate_basis(const sphere_samples *samples, uint32_t band_count, float *basis) {
    const size_t count = samples->count;
    for (uint32_t m = 0; m < band_count; m++) {
        legendre_recurrence r;
        init_recurrence(&r, m, band_count);
        for (size_t i = 0; i < count; i += LANES) {
            vfloat legendre[BAKE_SH_MAX_BANDS], azimuthal[2];
            evaluate_order(&r, samples, i, legendre, azimuthal);
            for (size_t l = m; l < band_count; l++) {
                vstore_partial(basis + (l * (l + 1) - m) * count + i, count - i, legendre[l] * azimuthal[1]);
                vstore_partial(basis + (l * (l + 1) + m) * count + i, count - i, legendre[l] * azimuthal[0]);
            }
        }
    }
}

static bake_vec3 dot_rgb(const float *pixels, const float *weights, size_t count) {
    /* Three vectors hold exactly LANES pixels, so each lane always sums the same channel. */
    const size_t stride = (size_t)3 * LANES, total = 3 * count;
    vfloat sums[3] = {vsplat(0), vsplat(0), vsplat(0)};
    size_t i = 0;
    for (; i + stride <= total; i += stride)
        for (size_t vector = 0; vector < 3; vector++)
            sums[vector] += vload(pixels + i + vector * LANES) * vload(weights + i + vector * LANES);
    float lanes[3 * LANES];
    memcpy(lanes, sums, sizeof lanes);
    for (size_t lane = 0; i + lane < total; lane++) lanes[lane] += pixels[i + lane] * weights[i + lane];
    bake_vec3 sum = {0, 0, 0};
    for (size_t lane = 0; lane < stride; lane += 3)
        sum = bake_add(sum, bake_v3(lanes[lane], lanes[lane + 1], lanes[lane + 2]));
    return sum;
}

const sh_kernels KERNEL_TABLE(sh_kernels) = {project_sh, evaluate_sh, evaluate_basis, dot_rgb};
