#include "chi_square.h"
#include "integrator/environment_light.h"
#include "support.h"

typedef struct environment_fixture {
    environment_light sampled, evaluated;
} environment_fixture;

static bake_vec3 sample_direction(const void *user, sample_point point) {
    return sample_environment_light(&((const environment_fixture *)user)->sampled, point).direction;
}

static double evaluate_pdf(const void *user, bake_vec3 direction) {
    return evaluate_environment_light(&((const environment_fixture *)user)->evaluated, direction).pdf;
}

/* Bright around the +Y pole, and around -X, where the image's left and right edges meet. */
static bake_vec3 evaluate_lobes(bake_vec3 direction) {
    return bake_v3(20 * powf(fmaxf(direction.y, 0), 12), 30 * powf(fmaxf(-direction.x, 0), 8), 0.1F);
}

/* The pdf is that of the environment rotated by a further `pdf_rotation`. */
static double compute_p_value(uint32_t height, float rotation, float pdf_rotation, uint32_t expected_cell_size) {
    bake_environment environment = make_environment(height, evaluate_lobes);
    environment.rotation = rotation;
    bake_environment rotated = environment;
    rotated.rotation += pdf_rotation;
    environment_fixture fixture;
    assert_true(build_environment_light(&environment, &fixture.sampled));
    assert_true(build_environment_light(&rotated, &fixture.evaluated));
    assert_int_equal(1U << fixture.sampled.cell_size_log2, expected_cell_size);
    const double p_value =
        compute_sampler_p_value(&(direction_sampler){sample_direction, evaluate_pdf, &fixture}, 200000);
    free_environment_light(&fixture.sampled);
    free_environment_light(&fixture.evaluated);
    bake_environment_free(&environment);
    return p_value;
}

TEST(environment_matches_its_pdf) {
    assert_distribution_matches(compute_p_value(5, 0, 0, 1));
    assert_distribution_matches(compute_p_value(64, 0, 0, 1));
}

TEST(rotated_environment_matches_its_pdf) {
    assert_distribution_matches(compute_p_value(16, 2.1F, 0, 1));
    assert_distribution_matches(compute_p_value(16, -8, 0, 1));
    assert_distribution_differs(compute_p_value(16, 2.1F, 0.02F, 1));
}

/* The last row and column of cells are incomplete. */
TEST(cells_of_several_pixels_match_their_pdf) {
    assert_distribution_matches(compute_p_value(1025, 0.7F, 0, 4));
}

/* The histogram above cannot resolve a cell, so count the samples in each pixel of the only bright one. */
TEST(samples_within_a_cell_are_uniform_in_solid_angle) {
    constexpr uint32_t SAMPLE_COUNT = 100000;
    bake_environment environment = make_environment(1025, evaluate_white_radiance);
    environment.rotation = 1;
    double observed[16] = {}, expected[16];
    for (size_t i = 0; i < 16; i++)
        get_rgb_texels(&environment.image)[(4 + i / 4) * 2050 + 800 + i % 4] = bake_v3(1000, (float)i, 0);
    environment_light light;
    assert_true(build_environment_light(&environment, &light));
    uint32_t mismatch_count = 0;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const light_sample sample = sample_environment_light(&light, get_independent_point(i));
        const uint32_t pixel = (uint32_t)sample.value.y;
        observed[pixel]++;
        expected[pixel] = SAMPLE_COUNT * compute_pixel_solid_angle(&environment, 4 + pixel / 4) * sample.pdf;
        mismatch_count += evaluate_environment_light(&light, sample.direction).value.y != sample.value.y;
    }
    assert_distribution_matches(compute_histogram_p_value(observed, expected, 16));
    assert_true(mismatch_count < SAMPLE_COUNT / 500); /* Rounding errors at the edges of pixels. */
    free_environment_light(&light);
    bake_environment_free(&environment);
}

RUN_TESTS(T(environment_matches_its_pdf), T(rotated_environment_matches_its_pdf),
          T(cells_of_several_pixels_match_their_pdf), T(samples_within_a_cell_are_uniform_in_solid_angle))
