#include "chi_square.h"
#include "integrator/guides.h"
#include "math/strata.h"
#include "support.h"

static const bake_box everywhere = {{-9, -9, -9}, {9, 9, 9}};
static const bake_vec3 origin = {0.1F, -0.2F, 0.05F};

static bake_vec3 sample_mixture(const void *user, sample_point point) {
    return sample_guides(user, origin, point);
}

static double evaluate_mixture_pdf(const void *user, bake_vec3 direction) {
    return evaluate_guide_pdf(user, origin, direction);
}

static double evaluate_displaced_pdf(const void *user, bake_vec3 direction) {
    return evaluate_guide_pdf(user, make_gray(0), direction);
}

/* Two cones overlap, and the origin is inside the last sphere. */
TEST(guide_samples_match_their_pdf) {
    const guide_set guides = {4,
                              {{everywhere, {2, 0, 0}, 0.8F, 1, true},
                               {everywhere, {2, 1, 0.5F}, 0.9F, 9, false},
                               {everywhere, {0, -3, 1}, 0.7F, 30, true},
                               {everywhere, {-0.5F, 0, 0}, 0.7F, 0.1F, false}}};
    guide_mixture mixture;
    select_guides(&guides, make_gray(0), make_gray(0), false, &mixture);
    assert_int_equal(mixture.count, 4);
    assert_distribution_matches(
        compute_sampler_p_value(&(direction_sampler){sample_mixture, evaluate_mixture_pdf, &mixture}, 100000));
    assert_distribution_differs(
        compute_sampler_p_value(&(direction_sampler){sample_mixture, evaluate_displaced_pdf, &mixture}, 100000));
}

TEST(selection_keeps_the_strongest_guides_that_the_receiver_can_use) {
    guide_set guides = {.count = 20};
    for (uint32_t i = 0; i < 20; i++)
        guides.items[i] = (guide){everywhere, {0.01F * (float)i, 3, 0}, 0.1F, (float)(1 << i), true};
    guides.items[19].center.y = -3;
    guides.items[18].region.high.x = -8;
    guides.items[17].is_portal = false;
    guide_mixture mixture;
    select_guides(&guides, make_gray(0), bake_v3(0, 1, 0), true, &mixture);
    assert_int_equal(mixture.count, MAX_SELECTED_GUIDES);
    for (uint32_t i = 0; i < mixture.count; i++) assert_close(mixture.items[i].center.x, 0.125, 0.036);
}

static bake_vec3 sample_cosine(const void *, sample_point point) {
    return sample_concentric_cosine(point);
}

static double evaluate_cosine_pdf(const void *, bake_vec3 direction) {
    return fmax(direction.z, 0) / BAKE_PI;
}

static bake_vec3 sample_hemisphere(const void *, sample_point point) {
    return sample_concentric_cone(point, 1);
}

static double evaluate_hemisphere_pdf(const void *, bake_vec3 direction) {
    return (direction.z > 0) / (2 * BAKE_PI);
}

TEST(concentric_samples_match_their_pdfs) {
    assert_distribution_matches(
        compute_sampler_p_value(&(direction_sampler){sample_cosine, evaluate_cosine_pdf, nullptr}, 100000));
    assert_distribution_matches(
        compute_sampler_p_value(&(direction_sampler){sample_hemisphere, evaluate_hemisphere_pdf, nullptr}, 100000));
    assert_distribution_differs(
        compute_sampler_p_value(&(direction_sampler){sample_hemisphere, evaluate_cosine_pdf, nullptr}, 100000));
}

RUN_TESTS(T(guide_samples_match_their_pdf), T(selection_keeps_the_strongest_guides_that_the_receiver_can_use),
          T(concentric_samples_match_their_pdfs))
