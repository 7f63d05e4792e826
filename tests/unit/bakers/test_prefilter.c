#include <bake/prefilter.h>

#include "math/sampling.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static bake_texture prefilter_environment(const bake_environment *environment, bake_prefilter_options options,
                                          bake_run run) {
    bake_texture cube;
    assert_ok(bake_prefilter(environment, &options, &run, &cube, nullptr));
    assert_int_equal(cube.width, options.size);
    assert_int_equal(cube.level_count, options.level_count);
    return cube;
}

static bake_prefilter_options make_options(uint32_t size, uint32_t level_count) {
    bake_prefilter_options options = bake_prefilter_default_options();
    options.size = size;
    options.level_count = level_count;
    return options;
}

/* D(h) (n.l), from the cosine between n and l. */
static double compute_lobe_weight(const bake_prefilter_options *options, uint32_t level, double cosine) {
    const double alpha = pow(bake_level_roughness(options, level), 2);
    return cosine > 0 ? cosine * evaluate_reference_ndf(options->lobe, alpha, (1 + cosine) / 2) : 0;
}

TEST(constant_environment_stays_constant) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    bake_texture cube = prefilter_environment(&environment, make_options(37, 6), (bake_run){});
    for (size_t i = 0; i < bake_texture_texel_count(&cube); i++)
        assert_close_vec3(get_rgb_texels(&cube)[i], make_gray(1), 1e-6);
    bake_texture_free(&cube);
    bake_environment_free(&environment);
}

/* Convolution scales the linear term of an environment by the lobe's mean cosine. Every texel is checked, including
 * those at face seams. */
TEST(linear_environment_is_scaled_by_the_mean_cosine) {
    bake_environment environment = make_environment(256, evaluate_linear_radiance);
    const bake_prefilter_options options = make_options(100, 7);
    bake_texture cube = prefilter_environment(&environment, options, (bake_run){});
    for (uint32_t level_index = 1; level_index < options.level_count; level_index++) {
        double moment = 0, weight_sum = 0;
        for (int i = 0; i < 200000; i++) {
            const double cosine = (i + 0.5) / 200000;
            moment += cosine * compute_lobe_weight(&options, level_index, cosine);
            weight_sum += compute_lobe_weight(&options, level_index, cosine);
        }
        const bake_texture level = bake_texture_level(&cube, level_index);
        for (size_t i = 0; i < bake_texture_texel_count(&level); i++) {
            const bake_vec3 expected =
                bake_add_scaled(make_gray(1), compute_texel_direction(level.width, i), (float)(moment / weight_sum));
            assert_close_vec3(get_rgb_texels(&level)[i], expected, 0.005 * bake_largest(expected));
        }
    }
    bake_texture_free(&cube);
    bake_environment_free(&environment);
}

static bake_vec3 convolve_brute_force(const bake_environment *environment, const bake_vec3 *directions,
                                      const bake_prefilter_options *options, uint32_t level, bake_vec3 normal) {
    double sum[3] = {0, 0, 0}, weight_sum = 0;
    for (uint32_t y = 0, i = 0; y < environment->image.height; y++) {
        const double solid_angle = compute_pixel_solid_angle(environment, y);
        for (uint32_t x = 0; x < environment->image.width; x++, i++) {
            const double cosine = bake_dot(normal, directions[i]),
                         w = cosine > 0 ? compute_lobe_weight(options, level, cosine) * solid_angle : 0;
            for (uint32_t c = 0; c < 3; c++) sum[c] += w * environment->image.texels[3 * i + c];
            weight_sum += w;
        }
    }
    return bake_v3((float)(sum[0] / weight_sum), (float)(sum[1] / weight_sum), (float)(sum[2] / weight_sum));
}

static void assert_matches_brute_force(bake_prefilter_options options) {
    bake_environment environment = make_high_contrast_environment(256);
    environment.rotation = 2;
    bake_vec3 *directions = calloc((size_t)512 * 256, sizeof *directions);
    for (uint32_t i = 0; i < 512 * 256; i++) directions[i] = bake_environment_direction(&environment, i % 512, i / 512);
    bake_texture cube = prefilter_environment(&environment, options, (bake_run){});
    for (uint32_t level_index = 1; level_index < options.level_count; level_index++) {
        const bake_texture level = bake_texture_level(&cube, level_index);
        const size_t count = bake_texture_texel_count(&level);
        size_t max_red_index = 0;
        for (size_t i = 0; i < count; i++)
            max_red_index = get_rgb_texels(&level)[i].x > get_rgb_texels(&level)[max_red_index].x ? i : max_red_index;
        for (uint32_t sample = 0; sample < 60; sample++) {
            const size_t i = (sample < 8 ? max_red_index + sample : hash_pair(level_index, sample)) % count;
            const bake_vec3 expected = convolve_brute_force(&environment, directions, &options, level_index,
                                                            compute_texel_direction(level.width, i));
            assert_close_vec3(get_rgb_texels(&level)[i], expected, 0.01 * bake_largest(expected));
        }
    }
    free(directions);
    bake_texture_free(&cube);
    bake_environment_free(&environment);
}

TEST(ggx_matches_brute_force_convolution) {
    assert_matches_brute_force(make_options(128, 5));
}

TEST(interpolated_levels_match_brute_force_convolution) {
    assert_matches_brute_force(make_options(700, 3));
}

TEST(beckmann_gtr_and_charlie_match_brute_force_convolution) {
    const bake_lobe lobes[] = {{BAKE_LOBE_BECKMANN}, {BAKE_LOBE_GTR, 1}, {BAKE_LOBE_GTR, 3.5F}, {BAKE_LOBE_CHARLIE}};
    for (size_t i = 0; i < sizeof lobes / sizeof *lobes; i++) {
        bake_prefilter_options options = make_options(128, 4);
        options.lobe = lobes[i];
        assert_matches_brute_force(options);
    }
}

TEST(result_is_identical_across_threads_and_close_across_simd_targets) {
    bake_environment environment = make_high_contrast_environment(64);
    bake_texture reference = prefilter_environment(&environment, make_options(64, 5), (bake_run){.thread_count = 1});
    for (bake_simd simd = 0; simd <= BAKE_SIMD_BASELINE; simd++) {
        bake_texture actual =
            prefilter_environment(&environment, make_options(64, 5), (bake_run){.thread_count = 7, .simd_limit = simd});
        for (size_t i = 0; i < bake_texture_texel_count(&reference); i++)
            assert_close_vec3(get_rgb_texels(&actual)[i], get_rgb_texels(&reference)[i],
                              simd ? 3e-4 * bake_largest(get_rgb_texels(&reference)[i]) : 0);
        if (simd == BAKE_SIMD_BASELINE)
            assert_simd_rounding_differs(actual.texels, reference.texels,
                                         bake_texture_texel_count(&reference) * sizeof(bake_vec3));
        bake_texture_free(&actual);
    }
    bake_texture_free(&reference);
    bake_environment_free(&environment);
}

TEST(roughness_to_lod_inverts_level_to_roughness) {
    bake_prefilter_options options = make_options(256, 5);
    options.curve = BAKE_CURVE_QUADRATIC;
    assert_close(bake_level_roughness(&options, 3), 0.5, 1e-6);
    for (uint32_t level_index = 0; level_index < 5; level_index++)
        assert_close(bake_roughness_lod(&options, bake_level_roughness(&options, level_index)), level_index, 1e-5);
    options.curve = BAKE_CURVE_LOGARITHMIC;
    assert_close(bake_level_roughness(&options, 4), sqrt(32.0 / 256), 1e-6);
    assert_close(bake_roughness_lod(&options, bake_level_roughness(&options, 3)), 3, 1e-5);
}

static bool cancel_at_half_progress(void *, const char *stage, double fraction) {
    return strcmp(stage, "filtering") != 0 || fraction < 0.5;
}

TEST(cancellation_and_invalid_options_return_errors) {
    bake_environment environment = make_high_contrast_environment(16);
    bake_prefilter_options options = make_options(64, 4);
    bake_texture cube;
    bake_error error;
    assert_int_equal(
        bake_prefilter(&environment, &options, &(bake_run){.progress = cancel_at_half_progress}, &cube, &error),
        BAKE_CANCELLED);
    assert_null(cube.texels);
    options.level_count = 8;
    assert_int_equal(bake_prefilter(&environment, &options, nullptr, &cube, &error), BAKE_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "level_count must be in"));
    bake_environment_free(&environment);
}

RUN_TESTS(T(constant_environment_stays_constant), T(linear_environment_is_scaled_by_the_mean_cosine),
          T(ggx_matches_brute_force_convolution), T(interpolated_levels_match_brute_force_convolution),
          T(beckmann_gtr_and_charlie_match_brute_force_convolution),
          T(result_is_identical_across_threads_and_close_across_simd_targets),
          T(roughness_to_lod_inverts_level_to_roughness), T(cancellation_and_invalid_options_return_errors))
