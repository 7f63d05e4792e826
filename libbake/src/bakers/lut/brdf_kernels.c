/* The directional albedo of a microfacet BRDF, with one n.v per SIMD lane.
 *
 * With f = D G F / (4 mu mu_l) and d(omega_l) = 4 (v.h) d(omega_h), the albedo is the integral of D F (v.h) G / mu over
 * half vectors. At polar angle theta, mu_l = 2 (v.h) cos(theta) - mu is positive for azimuths up to a closed-form
 * limit, so the quadrature never crosses the horizon. The azimuth is parameterized by t = tan(phi / 4), which needs no
 * trigonometric functions. */
#include "bakers/lut/brdf_kernels.h"

#include "simd/vector.h"

/* mu (1 + 2 Lambda(mu)). */
static inline vfloat compute_projected_area(const brdf_quadrature *quadrature, vfloat mu) {
    const float alpha = quadrature->alpha;
    if (!quadrature->has_back_areas) return vsqrt(alpha * alpha + (1 - alpha * alpha) * mu * mu);
    const vfloat position = vmin(mu * ((1 + alpha) * AREA_STEPS) / (mu + alpha), vsplat(AREA_STEPS - 0.001F));
    const vint step = __builtin_convertvector(position, vint);
    vfloat before = {}, after = {};
    for (int lane = 0; lane < LANES; lane++) {
        before[lane] = quadrature->back_area[step[lane]];
        after[lane] = quadrature->back_area[step[lane] + 1];
    }
    return mu + 2 * (before + (after - before) * (position - __builtin_convertvector(step, vfloat)));
}

/* G / (2 mu) */
static inline vfloat evaluate_masking(const brdf_quadrature *quadrature, vfloat view_cosine, vfloat view_area,
                                      vfloat light_cosine) {
    const float k = quadrature->alpha / 2;
    switch (quadrature->masking) {
    case BAKE_MASKING_CORRELATED:
        return light_cosine /
               (view_cosine * compute_projected_area(quadrature, light_cosine) + light_cosine * view_area);
    case BAKE_MASKING_SEPARABLE:
        return 2 * light_cosine /
               ((view_cosine + view_area) * (light_cosine + compute_projected_area(quadrature, light_cosine)));
    case BAKE_MASKING_SCHLICK:
        return light_cosine / (2 * (view_cosine * (1 - k) + k) * (light_cosine * (1 - k) + k));
    default: /* Neubelt and Pettineo 2013. */
        return light_cosine / (2 * (light_cosine + view_cosine - light_cosine * view_cosine));
    }
}

static void integrate_brdf(const brdf_quadrature *quadrature, const float *mu, size_t count, float *scale,
                           float *bias) {
    for (size_t i = 0; i < count; i += LANES) {
        const vfloat view_cosine = vmax(vload_partial(mu + i, count - i), vsplat(1e-6F));
        const vfloat view_sine = vsqrt(1 - view_cosine * view_cosine),
                     view_area = compute_projected_area(quadrature, view_cosine);
        vfloat albedo = vsplat(0), fresnel_integral = vsplat(0);
        for (uint32_t polar = 0; polar < quadrature->polar_count; polar++) {
            const float cosine = quadrature->cosine[polar];
            /* v.h = along + across cos(phi) */
            const vfloat along = view_cosine * cosine, across = view_sine * quadrature->sine[polar];
            const vfloat limit = (view_cosine * (0.5F / cosine) - along) / (across + 1e-30F);
            const vfloat half_cosine = vsqrt(vmin(vmax(0.5F + 0.5F * limit, vsplat(0)), vsplat(1)));
            const vfloat t_end = vsqrt((1 - half_cosine) / (1 + half_cosine));
            vfloat ring = vsplat(0), ring_fresnel = vsplat(0);
            for (uint32_t azimuth = 0; azimuth < quadrature->azimuth_count; azimuth++) {
                const vfloat t = t_end * quadrature->azimuth_node[azimuth], jacobian = 1 / (1 + t * t);
                const vfloat half_angle = 2 * jacobian - 1;
                const vfloat view_dot_half = along + across * (2 * half_angle * half_angle - 1);
                const vfloat light_cosine = vmax(2 * cosine * view_dot_half - view_cosine, vsplat(0));
                const vfloat masking = evaluate_masking(quadrature, view_cosine, view_area, light_cosine);
                const vfloat term = quadrature->azimuth_weight[azimuth] * jacobian * view_dot_half * masking;
                const vfloat grazing = 1 - view_dot_half, squared = grazing * grazing;
                ring += term;
                ring_fresnel += term * squared * squared * grazing;
            }
            /* 2 for the mirrored azimuths, 4 from d(phi) = 4 dt / (1 + t^2), and 2 from G / mu = 2 masking. */
            const vfloat weight = 16 * quadrature->weight[polar] * t_end;
            albedo += weight * ring;
            fresnel_integral += weight * ring_fresnel;
        }
        vstore_partial(scale + i, count - i, albedo - fresnel_integral);
        vstore_partial(bias + i, count - i, fresnel_integral);
    }
}

const brdf_kernels KERNEL_TABLE(brdf_kernels) = {integrate_brdf};
