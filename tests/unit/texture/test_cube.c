#include <bake/cube.h>

#include "math/sampling.h"
#include "support.h"

static void assert_same_energy(bake_vec3 actual, bake_vec3 expected, double tolerance) {
    assert_close_vec3(bake_v3(actual.x / expected.x, actual.y / expected.y, actual.z / expected.z), make_gray(1),
                      tolerance);
}

TEST(resampling_conserves_energy_of_single_pixel_lights) {
    static const uint32_t sizes[] = {1, 2, 5, 32, 101, 256};
    bake_environment environment = make_high_contrast_environment(150);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        bake_texture cube;
        bake_environment round_trip;
        environment.rotation = (float)i * 1.3F;
        assert_ok(bake_environment_to_cube(&environment, sizes[i], nullptr, &cube, nullptr));
        assert_same_energy(integrate_cube(&cube), integrate_environment(&environment), 2e-4);
        assert_ok(bake_environment_from_cube(&cube, 2 * sizes[i] + 1, nullptr, &round_trip, nullptr));
        assert_same_energy(integrate_environment(&round_trip), integrate_environment(&environment), 2e-4);
        bake_environment_free(&round_trip);
        bake_texture_free(&cube);
    }
    bake_environment_free(&environment);
}

TEST(texels_and_lookups_match_rotated_directions) {
    bake_environment environment = make_environment(512, evaluate_linear_radiance), round_trip;
    environment.rotation = (float)BAKE_PI / 2;
    bake_texture cube;
    assert_ok(bake_environment_to_cube(&environment, 33, nullptr, &cube, nullptr));
    assert_int_equal(bake_texture_texel_count(&cube), 6 * 33 * 33);
    for (size_t i = 0; i < bake_texture_texel_count(&cube); i++) {
        const bake_vec3 d = compute_texel_direction(33, i);
        assert_close_vec3(get_rgb_texels(&cube)[i], evaluate_linear_radiance(bake_v3(-d.z, d.y, d.x)), 1e-3);
    }
    for (uint32_t i = 0; i < 20000; i++) {
        const bake_vec3 d = sample_fibonacci_sphere(i, 20000);
        assert_close_vec3(bake_cube_sample(&cube, d, 0), evaluate_linear_radiance(bake_v3(-d.z, d.y, d.x)), 6e-3);
    }
    assert_ok(bake_environment_from_cube(&cube, 33, nullptr, &round_trip, nullptr));
    for (uint32_t i = 0; i < 66 * 33; i++) {
        const bake_vec3 d = bake_environment_direction(&round_trip, i % 66, i / 66);
        assert_close_vec3(get_rgb_texels(&round_trip.image)[i], evaluate_linear_radiance(bake_v3(-d.z, d.y, d.x)),
                          0.03);
    }
    bake_environment_free(&round_trip);
    bake_texture_free(&cube);
    bake_environment_free(&environment);
}

TEST(highlight_spreading_crosses_faces_and_conserves_energy) {
    bake_texture cube;
    assert_ok(bake_texture_create(bake_cube_shape(64, 1), &cube, nullptr));
    for (size_t i = 0; i < bake_texture_texel_count(&cube); i++) get_rgb_texels(&cube)[i] = make_gray(1);
    get_rgb_texels(&cube)[0] = bake_v3(3e6F, 2e6F, 1e6F);
    get_rgb_texels(&cube)[5000] = get_rgb_texels(&cube)[5001] = bake_v3(0, 5e4F, 10);
    const bake_vec3 initial_energy = integrate_cube(&cube);
    assert_ok(bake_cube_spread_highlights(&cube, 10000, nullptr));
    assert_same_energy(integrate_cube(&cube), initial_energy, 2e-4);
    for (size_t i = 0; i < bake_texture_texel_count(&cube); i++) {
        const bake_vec3 texel = get_rgb_texels(&cube)[i];
        assert_true(bake_largest(texel) <= 10000);
        if (texel.x <= 1) continue;
        assert_true(bake_dot(compute_texel_direction(64, i), compute_texel_direction(64, 0)) > 0.96);
        assert_close(texel.x / texel.z, 3, 0.1);
    }
    assert_int_equal(bake_cube_spread_highlights(&cube, 2, nullptr), BAKE_ERROR_DATA);
    bake_texture_free(&cube);
}

TEST(invalid_pixels_are_repaired_from_neighbors) {
    bake_environment environment = make_environment(8, evaluate_white_radiance);
    bake_vec3 *pixels = get_rgb_texels(&environment.image);
    pixels[16 + 15] = make_gray(9); /* A neighbor across the longitude seam. */
    pixels[16].x = NAN;
    pixels[16].y = INFINITY;
    pixels[16].z = -INFINITY;
    for (int i = 0; i < 9; i++) pixels[(4 + i / 3) * 16 + 5 + i % 3] = make_gray(INFINITY);
    bake_repairs repairs;
    assert_ok(bake_image_repair(&environment.image, nullptr, &repairs, nullptr));
    assert_close_vec3(pixels[16], bake_v3(2, 9, 0), 0);
    assert_close_vec3(pixels[5 * 16 + 6], make_gray(1), 0);
    assert_true(repairs.nan_count == 1 && repairs.infinite_count == 10 && repairs.negative_count == 1);
    for (int i = 0; i < 128; i++) pixels[i].y = NAN;
    assert_int_equal(bake_image_repair(&environment.image, nullptr, &repairs, nullptr), BAKE_ERROR_DATA);
    bake_environment_free(&environment);
}

RUN_TESTS(T(resampling_conserves_energy_of_single_pixel_lights), T(texels_and_lookups_match_rotated_directions),
          T(highlight_spreading_crosses_faces_and_conserves_energy), T(invalid_pixels_are_repaired_from_neighbors))
