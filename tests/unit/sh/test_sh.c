#include <bake/sh.h>

#include "math/sampling.h"
#include "support.h"

static bake_sh make_basis_function(uint32_t band_count, uint32_t index) {
    bake_sh sh = {.band_count = band_count};
    sh.coefficients[index] = make_gray(1);
    return sh;
}

static bake_sh make_random_sh(uint32_t band_count) {
    bake_sh sh = {.band_count = band_count};
    for (uint32_t i = 0; i < band_count * band_count; i++)
        sh.coefficients[i] = bake_v3(convert_to_unit_float(hash_pair(1, i)) - 0.5F,
                                     convert_to_unit_float(hash_pair(2, i)) - 0.5F, 0.25F);
    return sh;
}

TEST(first_nine_basis_functions_match_closed_forms) {
    const double x = 2.0 / 7, y = 3.0 / 7, z = 6.0 / 7;
    const double expected[9] = {0.282095,
                                0.488603 * y,
                                0.488603 * z,
                                0.488603 * x,
                                1.092548 * x * y,
                                1.092548 * y * z,
                                0.315392 * (3 * z * z - 1),
                                1.092548 * x * z,
                                0.546274 * (x * x - y * y)};
    for (uint32_t i = 0; i < 9; i++) {
        const bake_sh sh = make_basis_function(3, i);
        assert_close_vec3(bake_sh_evaluate(&sh, bake_v3((float)x, (float)y, (float)z)), make_gray(expected[i]), 1e-6);
    }
}

TEST(basis_is_orthonormal_up_to_the_max_band) {
    constexpr int FUNCTION_COUNT = 7;
    constexpr int DIRECTION_COUNT = 20000;
    static const uint32_t indices[FUNCTION_COUNT] = {0, 6, 20, 961, 992, 1007, 1023};
    static float values[FUNCTION_COUNT][DIRECTION_COUNT];
    for (int k = 0; k < FUNCTION_COUNT; k++) {
        const bake_sh sh = make_basis_function(32, indices[k]);
        for (uint32_t i = 0; i < DIRECTION_COUNT; i++)
            values[k][i] = bake_sh_evaluate(&sh, sample_fibonacci_sphere(i, DIRECTION_COUNT)).x;
    }
    for (int pair = 0; pair < FUNCTION_COUNT * FUNCTION_COUNT; pair++) {
        double sum = 0;
        for (int i = 0; i < DIRECTION_COUNT; i++)
            sum += values[pair / FUNCTION_COUNT][i] * values[pair % FUNCTION_COUNT][i];
        assert_close(sum * 4 * BAKE_PI / DIRECTION_COUNT, pair / FUNCTION_COUNT == pair % FUNCTION_COUNT, 1e-3);
    }
}

TEST(rotated_sh_matches_original_at_rotated_directions) {
    const bake_mat3 rotation = build_orthonormal_frame(bake_normalize(bake_v3(1, -2, 0.5F))),
                    reflection = {rotation.y, rotation.x, rotation.z};
    for (uint32_t band_count = 1; band_count <= 32; band_count += band_count < 4 ? 1 : 14) {
        const bake_sh original = make_random_sh(band_count);
        bake_sh rotated = original, reflected = original;
        bake_sh_rotate(&rotated, &rotation);
        bake_sh_rotate(&reflected, &reflection);
        for (uint32_t i = 0; i < 50; i++) {
            const bake_vec3 d = sample_fibonacci_sphere(i, 50), expected = bake_sh_evaluate(&original, d);
            assert_close_vec3(bake_sh_evaluate(&rotated, bake_apply(&rotation, d)), expected, 1e-5 * band_count);
            assert_close_vec3(bake_sh_evaluate(&reflected, bake_apply(&reflection, d)), expected, 1e-5 * band_count);
        }
    }
}

static double evaluate_legendre(uint32_t degree, double x) {
    double value = 1, previous = 0;
    for (uint32_t l = 1; l <= degree; l++) {
        const double next = ((2.0 * l - 1) * x * value - (l - 1.0) * previous) / l;
        previous = value;
        value = next;
    }
    return value;
}

/* In a 2 x 1 image the right pixel is the half with z > 0, whose zonal coefficients are known in closed form. */
TEST(two_pixels_project_exactly_in_all_bands) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    get_rgb_texels(&environment.image)[0] = make_gray(0);
    bake_sh sh;
    assert_ok(bake_sh_project(&environment, 32, nullptr, &sh, nullptr));
    for (uint32_t l = 0; l < 32; l++) {
        const double integral = l ? (evaluate_legendre(l - 1, 0) - evaluate_legendre(l + 1, 0)) / (2 * l + 1) : 1;
        for (uint32_t i = l * l; i < (l + 1) * (l + 1); i++)
            assert_close_vec3(sh.coefficients[i],
                              make_gray(i == l * (l + 1) ? sqrt(BAKE_PI * (2 * l + 1)) * integral : 0), 5e-6);
    }
    bake_environment_free(&environment);
}

TEST(irradiance_of_rotated_linear_environment_is_exact_on_every_simd_target) {
    bake_environment environment = make_environment(200, evaluate_linear_radiance);
    environment.rotation = 0.7F;
    const bake_mat3 rotation = bake_turn_about_y(environment.rotation);
    bake_sh projections[BAKE_SIMD_BASELINE + 1];
    for (bake_simd simd = 0; simd <= BAKE_SIMD_BASELINE; simd++) {
        assert_ok(bake_sh_project(&environment, 6, &(bake_run){.simd_limit = simd}, &projections[simd], nullptr));
        bake_sh sh = projections[simd];
        bake_sh_convolve_cosine(&sh);
        for (uint32_t i = 0; i < 20; i++) {
            const bake_vec3 n = sample_fibonacci_sphere(i, 20);
            assert_close_vec3(bake_sh_evaluate(&sh, bake_apply(&rotation, n)),
                              bake_add_scaled(make_gray(1), n, 2.0F / 3), 1e-4);
        }
    }
    assert_simd_rounding_differs(projections[BAKE_SIMD_BASELINE].coefficients, projections[BAKE_SIMD_BEST].coefficients,
                                 sizeof(bake_vec3) * 6 * 6);
    bake_environment_free(&environment);
}

TEST(cosine_factors_match_their_integrals) {
    for (uint32_t l = 0; l < 32; l++) {
        double sum = 0;
        for (int i = 0; i < 20000; i++) sum += 2 * evaluate_legendre(l, (i + 0.5) / 20000) * (i + 0.5) / 20000 / 20000;
        assert_close(bake_sh_cosine_factor(l), sum, 1e-6);
    }
}

static float compute_windowed_minimum(bake_sh sh, float strength) {
    bake_sh_window(&sh, strength);
    float minimum = INFINITY;
    for (uint32_t i = 0; i < 30000; i++)
        minimum =
            fminf(minimum, -bake_largest(bake_scale(bake_sh_evaluate(&sh, sample_fibonacci_sphere(i, 30000)), -1)));
    return minimum;
}

TEST(least_window_is_the_minimum_that_removes_negative_lobes) {
    bake_environment high_contrast = make_high_contrast_environment(64),
                     white = make_environment(4, evaluate_white_radiance);
    bake_sh sh;
    for (uint32_t band_count = 2; band_count <= 8; band_count += 3) {
        assert_ok(bake_sh_project(&high_contrast, band_count, nullptr, &sh, nullptr));
        const float strength = bake_sh_least_window(&sh);
        assert_true(compute_windowed_minimum(sh, strength) > -1e-4 * sh.coefficients[0].x);
        assert_true(compute_windowed_minimum(sh, 0.98F * strength) < 0);
    }
    assert_ok(bake_sh_project(&white, 3, nullptr, &sh, nullptr));
    assert_close(bake_sh_least_window(&sh), 0, 0);
    bake_environment_free(&high_contrast);
    bake_environment_free(&white);
}

RUN_TESTS(T(first_nine_basis_functions_match_closed_forms), T(basis_is_orthonormal_up_to_the_max_band),
          T(rotated_sh_matches_original_at_rotated_directions), T(two_pixels_project_exactly_in_all_bands),
          T(irradiance_of_rotated_linear_environment_is_exact_on_every_simd_target),
          T(cosine_factors_match_their_integrals), T(least_window_is_the_minimum_that_removes_negative_lobes))
