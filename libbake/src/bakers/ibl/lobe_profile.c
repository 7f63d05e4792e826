#include "bakers/ibl/lobe_profile.h"

#include "math/quadrature.h"
#include "microfacet/ndf_kernels.h"

constexpr int NODE_COUNT = 16; /* Quadrature nodes per bin. A low-roughness sheen lobe rises from 0 within one bin. */

static float get_peak_distance(const ndf_parameters *ndf) {
    return ndf->lobe.kind == BAKE_LOBE_CHARLIE ? HORIZON : 0;
}

static double get_bin_start(uint32_t bin) {
    const uint32_t bits = (bin + PROFILE_FIRST_BIN) << PROFILE_BIN_SHIFT;
    float distance;
    memcpy(&distance, &bits, sizeof distance);
    return distance;
}

static double evaluate_ndf(simd_target simd, const ndf_parameters *ndf, double distance) {
    const float sine_squared = (float)(distance * distance / 4);
    float value;
    get_ndf_kernels(simd)->evaluate_ndf_array(ndf, &sine_squared, 1, &value);
    return value;
}

static derivative_bounds estimate_derivatives(simd_target simd, const ndf_parameters *ndf, double distance) {
    /* Central differences, with a step long enough for floats to resolve. */
    const double step = 0.05 * fmin(fmax(fabs(distance - get_peak_distance(ndf)), get_equivalent_alpha(ndf)), 0.5);
    const double before = evaluate_ndf(simd, ndf, distance - step), center = evaluate_ndf(simd, ndf, distance);
    const double after = evaluate_ndf(simd, ndf, distance + step), cosine = 1 - distance * distance / 2;
    const double first = (after - before) / (2 * step), second = (after - 2 * center + before) / (step * step);
    const double curvature = fmax(fabs(second), fabs(first) / fmax(distance, step)),
                 peak = fmax(center, fmax(before, after));
    return (derivative_bounds){(float)fabs(first * cosine - center * distance),
                               (float)(curvature * cosine + 2 * fabs(first) * distance + center * cosine),
                               peak > 0 ? (float)fmin(peak * pow(curvature / peak + 1, 4), 1e37) : 0};
}

static derivative_bounds merge_bounds(derivative_bounds a, derivative_bounds b) {
    return (derivative_bounds){bake_maxf(a.slope, b.slope), bake_maxf(a.curvature, b.curvature),
                               bake_maxf(a.eighth_derivative, b.eighth_derivative)};
}

/* The ring at chord d has solid angle 2 pi d dd. */
static double integrate_interval(simd_target simd, const ndf_parameters *ndf, const double *nodes,
                                 const double *weights, double from, double to) {
    double sum = 0;
    for (int i = 0; i < NODE_COUNT; i++) {
        const double distance = from + (to - from) * nodes[i];
        sum += weights[i] * evaluate_ndf(simd, ndf, distance) * (1 - distance * distance / 2) * distance;
    }
    return 2 * BAKE_PI * (to - from) * sum;
}

void build_lobe_profile(simd_target simd, const ndf_parameters *ndf, lobe_profile *out) {
    *out = (lobe_profile){.peak = get_peak_distance(ndf), .horizon_slope = (float)evaluate_ndf(simd, ndf, HORIZON)};
    double nodes[NODE_COUNT], weights[NODE_COUNT];
    compute_gauss_legendre(NODE_COUNT, nodes, weights);
    double integral = integrate_interval(simd, ndf, nodes, weights, 0, get_bin_start(0));
    for (uint32_t bin = 0; bin < PROFILE_BIN_COUNT; bin++) {
        const double from = get_bin_start(bin), to = fmin(get_bin_start(bin + 1), HORIZON);
        if (from < HORIZON) {
            out->suffix_max[bin] =
                merge_bounds(estimate_derivatives(simd, ndf, from), estimate_derivatives(simd, ndf, to));
            integral += integrate_interval(simd, ndf, nodes, weights, from, to);
        }
        out->prefix_max[bin] = merge_bounds(out->suffix_max[bin], out->prefix_max[bin ? bin - 1 : 0]);
    }
    for (uint32_t bin = PROFILE_BIN_COUNT - 1; bin-- > 0;)
        out->suffix_max[bin] = merge_bounds(out->suffix_max[bin], out->suffix_max[bin + 1]);
    out->integral = (float)integral;
}
