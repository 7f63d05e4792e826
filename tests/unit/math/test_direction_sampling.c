#include "chi_square.h"
#include "math/distribution.h"
#include "math/ggx.h"
#include "support.h"

constexpr uint32_t SAMPLE_COUNT = 200000;

typedef struct cosine_lobe {
    bake_vec3 normal;
    double pdf_exponent, pdf_scale; /* Both are 1 for the correct pdf. */
} cosine_lobe;

static bake_vec3 sample_cosine_lobe(const void *user, sample_point point) {
    const bake_mat3 frame = build_orthonormal_frame(((const cosine_lobe *)user)->normal);
    return bake_apply(&frame, sample_cosine_hemisphere(point));
}

static double evaluate_cosine_pdf(const void *user, bake_vec3 direction) {
    const cosine_lobe *lobe = user;
    return lobe->pdf_scale * (lobe->pdf_exponent + 1) / (2 * BAKE_PI) *
           pow(fmax(bake_dot(lobe->normal, direction), 0), lobe->pdf_exponent);
}

static double compute_cosine_p_value(cosine_lobe lobe) {
    return compute_sampler_p_value(&(direction_sampler){sample_cosine_lobe, evaluate_cosine_pdf, &lobe}, SAMPLE_COUNT);
}

TEST(cosine_hemisphere_matches_its_pdf) {
    assert_distribution_matches(compute_cosine_p_value((cosine_lobe){{0, 0, -1}, 1, 1}));
    assert_distribution_matches(compute_cosine_p_value((cosine_lobe){{0.48F, -0.6F, 0.64F}, 1, 1}));
}

TEST(wrong_shape_or_normalization_is_rejected) {
    assert_distribution_differs(compute_cosine_p_value((cosine_lobe){{0, 1, 0}, 1.1, 1}));
    assert_distribution_differs(compute_cosine_p_value((cosine_lobe){{0, 1, 0}, 1, 1.015}));
}

/* The 5% critical value of chi-square with 3 degrees of freedom is 7.815. */
TEST(p_value_matches_the_published_critical_value) {
    const double deviation = sqrt(7.815 * 100 / 2);
    const double observed[] = {100 + deviation, 100 - deviation, 100, 100}, expected[] = {100, 100, 100, 100};
    assert_close(compute_histogram_p_value(observed, expected, 4), 0.05, 0.002);
}

static bake_vec3 sample_sphere(const void *, sample_point point) {
    return sample_uniform_sphere(point.u, point.v);
}

static double evaluate_sphere_pdf(const void *, bake_vec3) {
    return 1 / (4 * BAKE_PI);
}

TEST(uniform_sphere_matches_its_pdf) {
    assert_distribution_matches(
        compute_sampler_p_value(&(direction_sampler){sample_sphere, evaluate_sphere_pdf, nullptr}, SAMPLE_COUNT));
}

typedef struct ggx_lobe {
    bake_mat3 frame;
    bake_vec3 view;
    float alpha, pdf_alpha;
} ggx_lobe;

static bake_vec3 sample_ggx_lobe(const void *user, sample_point point) {
    const ggx_lobe *lobe = user;
    return sample_ggx_reflection(&lobe->frame, lobe->view, lobe->alpha, point);
}

/* G1(v) D(h) / (4 n.v), from Heitz 2018. */
static double evaluate_ggx_pdf(const void *user, bake_vec3 direction) {
    const ggx_lobe *lobe = user;
    const double half_cosine = bake_dot(bake_normalize(bake_add(direction, lobe->view)), lobe->frame.z),
                 view_cosine = bake_dot(lobe->view, lobe->frame.z);
    if (half_cosine <= 0) return 0;
    const double masking = 2 / (1 + hypot(1, lobe->pdf_alpha * tan(acos(fmin(view_cosine, 1)))));
    return masking / (4 * view_cosine) *
           evaluate_reference_ndf((bake_lobe){BAKE_LOBE_GGX}, lobe->pdf_alpha, half_cosine * half_cosine);
}

static double compute_ggx_p_value(float view_angle, float alpha, float pdf_alpha) {
    const bake_mat3 frame = build_orthonormal_frame(bake_v3(0.6F, 0.64F, -0.48F));
    const ggx_lobe lobe = {frame, bake_apply(&frame, bake_v3(sinf(view_angle), 0, cosf(view_angle))), alpha, pdf_alpha};
    return compute_sampler_p_value(&(direction_sampler){sample_ggx_lobe, evaluate_ggx_pdf, &lobe}, SAMPLE_COUNT);
}

TEST(ggx_visible_normals_match_their_pdf) {
    assert_distribution_matches(compute_ggx_p_value(0, 0.3F, 0.3F));
    assert_distribution_matches(compute_ggx_p_value(0.8F, 0.05F, 0.05F));
    assert_distribution_matches(compute_ggx_p_value(1.45F, 0.4F, 0.4F));
    assert_distribution_matches(compute_ggx_p_value(1, 1, 1));
    assert_distribution_differs(compute_ggx_p_value(0.8F, 0.3F, 0.32F));
}

/* Each entry has 4 bins for the remapped random number, which must be uniform. */
TEST(discrete_distribution_matches_its_weights) {
    constexpr uint32_t ENTRY_COUNT = 200;
    constexpr uint32_t BIN_COUNT = 4 * ENTRY_COUNT;
    double weights[ENTRY_COUNT], observed[BIN_COUNT] = {}, expected[BIN_COUNT];
    discrete_distribution distribution;
    assert_true(init_distribution(&distribution, ENTRY_COUNT));
    for (uint32_t i = 0; i < ENTRY_COUNT; i++) {
        weights[i] = exp(8.0 * convert_to_unit_float(hash_pair(7, i)));
        add_distribution_entry(&distribution, weights[i]);
    }
    const double total = finalize_distribution(&distribution);
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        float u = get_independent_point(i).u;
        const uint32_t entry = sample_distribution(&distribution, &u);
        observed[4 * entry + (uint32_t)(4 * u)]++;
    }
    for (uint32_t bin = 0; bin < BIN_COUNT; bin++) expected[bin] = SAMPLE_COUNT * weights[bin / 4] / total / 4;
    assert_distribution_matches(compute_histogram_p_value(observed, expected, BIN_COUNT));
    for (uint32_t bin = 0; bin < BIN_COUNT; bin++) expected[bin] *= bin % 2 ? 1.05 : 0.95;
    assert_distribution_differs(compute_histogram_p_value(observed, expected, BIN_COUNT));
    free_distribution(&distribution);
}

RUN_TESTS(T(cosine_hemisphere_matches_its_pdf), T(wrong_shape_or_normalization_is_rejected),
          T(p_value_matches_the_published_critical_value), T(uniform_sphere_matches_its_pdf),
          T(ggx_visible_normals_match_their_pdf), T(discrete_distribution_matches_its_weights))
