/* Assertions and fixtures for the unit tests. */
#pragma once
#include <bake/environment.h>
#include <bake/lobe.h>
#include <bake/scene.h>

#include "simd/dispatch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h> /* It needs setjmp.h, stdarg.h and stddef.h first. */

#define TEST(name) static void name(void **)
#define RUN_TESTS(...)                                                                                                 \
    int main(void) {                                                                                                   \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                                               \
        return cmocka_run_group_tests(tests, nullptr, nullptr);                                                        \
    }
#define T cmocka_unit_test

/* Fails if |actual - expected| exceeds `tolerance`, or is NaN. */
void check_close(double actual, double expected, double tolerance, const char *file, int line);
void check_close_vec3(bake_vec3 actual, bake_vec3 expected, double tolerance, const char *file, int line);
#define assert_close(actual, expected, tolerance) check_close(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_close_vec3(actual, expected, tolerance) check_close_vec3(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_ok(call) assert_int_equal(call, BAKE_OK)

/* The target that `limit` must select on this processor, determined independently of the library. */
simd_target get_expected_simd_target(bake_simd limit);

/* Asserts that two results of `size` bytes, from the baseline kernels and from the best kernels, are not bit-identical.
 * Only the AVX2 and AVX-512 kernels use FMA, so equal bits mean that simd_limit was ignored. Does nothing on a
 * processor without AVX2, or in an unoptimized build, where the compiler emits no FMA. */
void assert_simd_rounding_differs(const void *baseline_result, const void *best_result, size_t size);

/* Copies `size` bytes, at most one page, to just before an inaccessible page, so that reading past their end faults.
 * The copy is valid until the next call. */
bake_bytes copy_to_guarded_buffer(const void *data, size_t size);

static inline bake_vec3 make_gray(double actual) {
    return bake_v3((float)actual, (float)actual, (float)actual);
}

static inline bake_vec3 *get_rgb_texels(const bake_texture *texture) {
    return (bake_vec3 *)texture->texels;
}

typedef bake_vec3 radiance_fn(bake_vec3 direction);
bake_vec3 evaluate_white_radiance(bake_vec3 direction);
bake_vec3 evaluate_linear_radiance(bake_vec3 direction); /* (1 + x, 1 + y, 1 + z) */
bake_environment make_environment(uint32_t height, radiance_fn *radiance);

/* A dim, non-uniform environment with four very bright pixels of different colors, two of them 3 pixels apart. */
bake_environment make_high_contrast_environment(uint32_t height);

double compute_pixel_solid_angle(const bake_environment *environment, uint32_t row);
bake_vec3 integrate_environment(const bake_environment *environment); /* Radiance over solid angle. */
bake_vec3 compute_texel_direction(uint32_t size, size_t index);
bake_vec3 integrate_cube(const bake_texture *level);

/* The NDF D(h) as published, where `cosine_squared` is (n.h)^2. */
double evaluate_reference_ndf(bake_lobe lobe, double alpha, double cosine_squared);

/* The scene has capacity for 512 meshes and instances; release it with bake_scene_free. add_quad and add_sphere add a
 * mesh with one instance, and return the instance. */
bake_scene make_empty_scene(void);
bake_instance *add_instance(bake_scene *scene, uint32_t mesh);

/* A grid of cell_count x cell_count quads from `corner`, with normal edge_u x edge_v. */
bake_instance *add_quad(bake_scene *scene, bake_vec3 corner, bake_vec3 edge_u, bake_vec3 edge_v, uint32_t cell_count,
                        bake_vec3 albedo);

/* Six quads whose edge vertices coincide. */
void add_box(bake_scene *scene, bake_vec3 min_corner, bake_vec3 max_corner, uint32_t cell_count, bool faces_inward,
             bake_vec3 albedo);

/* A spherical cap from the -Y pole to `max_polar_angle` radians, without normals. */
bake_instance *add_sphere(bake_scene *scene, bake_vec3 center, float radius, float max_polar_angle, uint32_t ring_count,
                          bool faces_inward, bake_vec3 albedo);
