#include <bake/lighting.h>
#include <bake/prt.h>
#include <bake/wavelet.h>

#include "math/sampling.h"
#include "raytrace/ray_queries.h"
#include "raytrace/tracer.h"
#include "support.h"

#include <stdlib.h>

constexpr float PI = (float)BAKE_PI;

static bake_wavelet compute_wavelet(const bake_scene *scene, uint32_t size, float max_error, uint32_t bounce_limit,
                                    bake_simd simd) {
    bake_wavelet_options options = bake_wavelet_default_options();
    options.size = size;
    options.error = max_error;
    options.bounce_limit = bounce_limit;
    bake_wavelet wavelet;
    assert_ok(bake_wavelet_from_scene(scene, &options, &(bake_run){.simd_limit = simd}, &wavelet, nullptr));
    assert_true(wavelet.surface.vertex_count > 0);
    return wavelet;
}

static bake_vec3 *relight_with_environment(const bake_wavelet *wavelet, const bake_environment *environment,
                                           const bake_mat3 *rotation, uint32_t term_count) {
    bake_wavelet_sky *wavelet_environment;
    bake_wavelet_light light;
    bake_vec3 *colors = calloc(wavelet->surface.vertex_count, sizeof *colors);
    assert_ok(bake_wavelet_sky_create(environment, wavelet->size, nullptr, &wavelet_environment, nullptr));
    assert_ok(bake_wavelet_light_from_sky(wavelet_environment, rotation, term_count, &light, nullptr));
    assert_ok(bake_wavelet_relight(wavelet, &light, nullptr, colors, nullptr));
    bake_wavelet_sky_free(wavelet_environment);
    free(light.terms);
    return colors;
}

/* Relights with irradiance pi from the direction of texel (x, y) of `face`. The light's terms are computed from the
 * definition of the Haar basis. */
static bake_vec3 *relight_with_directional_light(const bake_wavelet *wavelet, uint32_t face, uint32_t x, uint32_t y) {
    const bake_vec3 d = compute_texel_direction(wavelet->size, ((size_t)face * wavelet->size + y) * wavelet->size + x);
    bake_light_term terms[32] = {
        {face, make_gray(PI), {make_gray(PI * d.x), make_gray(PI * d.y), make_gray(PI * d.z)}}};
    uint32_t term_count = 1;
    for (uint32_t n = 1, support_size = wavelet->size; support_size > 1; n *= 2, support_size /= 2)
        for (uint32_t k = 0; k < 3; k++) {
            const float sign_x = x % support_size < support_size / 2 ? 1 : -1,
                        sign_y = y % support_size < support_size / 2 ? 1 : -1;
            const float coefficient = PI * (k == 0 ? sign_x : k == 1 ? sign_y : sign_x * sign_y);
            terms[term_count++] = (bake_light_term){
                6 * n * n + 3 * ((face * n + y / support_size) * n + x / support_size) + k,
                make_gray(coefficient),
                {make_gray(coefficient * d.x), make_gray(coefficient * d.y), make_gray(coefficient * d.z)}};
        }
    bake_vec3 *colors = calloc(wavelet->surface.vertex_count, sizeof *colors);
    assert_ok(bake_wavelet_relight(wavelet, &(bake_wavelet_light){wavelet->size, term_count, terms}, nullptr, colors,
                                   nullptr));
    return colors;
}

/* Adds a small upward-facing quad at the origin, and makes every existing instance an occluder. */
static void add_sensor(bake_scene *scene) {
    for (uint32_t i = 0; i < scene->instance_count; i++) scene->instances[i].occluder = true;
    add_quad(scene, make_gray(0), bake_v3(0, 0, 1e-3F), bake_v3(1e-3F, 0, 0), 1, make_gray(0));
}

/* Returns irradiance / pi at the origin, and frees `scene`. */
static bake_vec3 measure_sensor_irradiance(bake_scene *scene, radiance_fn *radiance, uint32_t bounce_limit) {
    add_sensor(scene);
    bake_wavelet wavelet = compute_wavelet(scene, 64, 0.01F, bounce_limit, BAKE_SIMD_BEST);
    bake_environment environment = make_environment(64, radiance);
    bake_vec3 *colors = relight_with_environment(&wavelet, &environment, nullptr, UINT32_MAX);
    const bake_vec3 color = colors[0];
    free(colors);
    bake_environment_free(&environment);
    bake_wavelet_free(&wavelet);
    bake_scene_free(scene);
    return color;
}

TEST(convex_mesh_matches_rotated_environment_at_every_size) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, PI, 8, false, make_gray(0.8));
    bake_environment environment = make_environment(128, evaluate_linear_radiance);
    const bake_mat3 rotation = bake_turn_about_y(1), inverse_rotation = bake_turn_about_y(-1);
    for (uint32_t size = 16; size <= 128; size *= 2) {
        bake_wavelet wavelet = compute_wavelet(&scene, size, 0.01F, 0, BAKE_SIMD_BEST);
        bake_vec3 *all_term_colors = relight_with_environment(&wavelet, &environment, &rotation, UINT32_MAX),
                  *truncated_colors = relight_with_environment(&wavelet, &environment, &rotation, 200);
        for (uint32_t i = 0; i < wavelet.surface.vertex_count; i++) {
            const bake_vec3 expected =
                bake_add_scaled(make_gray(1), bake_apply(&inverse_rotation, wavelet.surface.normals[i]), 2.0F / 3);
            assert_close_vec3(all_term_colors[i], expected, 0.012);
            assert_close_vec3(truncated_colors[i], expected, 0.04);
        }
        free(all_term_colors);
        free(truncated_colors);
        bake_wavelet_free(&wavelet);
    }
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

static bake_scene make_occluded_scene(void) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, bake_v3(-2, 0, 2), bake_v3(4, 0, 0), bake_v3(0, 0, -4), 3, bake_v3(0.8F, 0.5F, 0.2F));
    for (uint32_t i = 0; i < 12; i++)
        add_sphere(&scene, bake_add(bake_v3(0, 1.5F, 0), sample_fibonacci_sphere(i, 12)), 0.1F + 0.02F * (float)i, PI,
                   12, false, make_gray(0.7))
            ->occluder = true;
    return scene;
}

TEST(visibility_matches_ray_tracing_on_every_simd_target) {
    bake_scene scene = make_occluded_scene();
    ray_tracer *tracer;
    assert_ok(create_tracer(&scene, (bake_box){make_gray(-0.5), make_gray(0.5)}, nullptr, &tracer, nullptr));
    for (bake_simd simd = BAKE_SIMD_BEST; simd <= BAKE_SIMD_BASELINE; simd++) {
        bake_wavelet wavelet = compute_wavelet(&scene, 16, 0, 0, simd);
        double error_sum = 0;
        for (uint32_t texel = 0; texel < 6 * 256; texel++) {
            bake_vec3 *colors = relight_with_directional_light(&wavelet, texel / 256, texel % 16, texel / 16 % 16);
            for (uint32_t v = 0; v < wavelet.surface.vertex_count; v++) {
                ray rays[16];
                ray_hit hits[16];
                for (size_t k = 0; k < 16; k++)
                    rays[k] = make_ray(bake_add(wavelet.surface.positions[v], bake_v3(0, 3e-5F, 0)),
                                       compute_texel_direction(64, ((size_t)texel / 16 * 4 + k / 4) * 64 +
                                                                       (size_t)texel % 16 * 4 + k % 4));
                trace_rays(tracer, rays, 16, false, true, hits);
                float visibility = 0;
                for (size_t k = 0; k < 16; k++) visibility += (float)(!hits[k].found && rays[k].direction.y > 0) / 16;
                const float expected = visibility * bake_maxf(compute_texel_direction(16, texel).y, 0);
                assert_close(colors[v].x, expected, 0.07);
                error_sum += fabsf(colors[v].x - expected);
            }
            free(colors);
        }
        assert_close(error_sum / (6 * 256 * 16), 0, 2e-5);
        bake_wavelet_free(&wavelet);
    }
    free_tracer(tracer);
    bake_scene_free(&scene);
}

/* Compares the error bounds, because quantization hides rounding differences in the coefficients. */
TEST(bake_uses_the_selected_simd_target) {
    bake_scene scene = make_occluded_scene();
    bake_wavelet best = compute_wavelet(&scene, 32, 0.01F, 1, BAKE_SIMD_BEST),
                 baseline = compute_wavelet(&scene, 32, 0.01F, 1, BAKE_SIMD_BASELINE);
    assert_simd_rounding_differs(baseline.errors, best.errors, best.surface.vertex_count * sizeof *best.errors);
    bake_wavelet_free(&baseline);
    bake_wavelet_free(&best);
    bake_scene_free(&scene);
}

TEST(relighting_is_close_across_simd_targets) {
    constexpr int VERTEX_COUNT = 16;
    bake_scene scene = make_occluded_scene();
    bake_environment environment = make_environment(64, evaluate_linear_radiance);
    bake_wavelet wavelet = compute_wavelet(&scene, 32, 0.01F, 1, BAKE_SIMD_BEST);
    assert_int_equal(wavelet.surface.vertex_count, VERTEX_COUNT);
    bake_wavelet_sky *wavelet_environment;
    bake_wavelet_light light;
    assert_ok(bake_wavelet_sky_create(&environment, 32, nullptr, &wavelet_environment, nullptr));
    assert_ok(bake_wavelet_light_from_sky(wavelet_environment, nullptr, UINT32_MAX, &light, nullptr));
    bake_vec3 colors[BAKE_SIMD_BASELINE + 1][VERTEX_COUNT];
    for (bake_simd simd = BAKE_SIMD_BEST; simd <= BAKE_SIMD_BASELINE; simd++)
        assert_ok(bake_wavelet_relight(&wavelet, &light, &(bake_run){.simd_limit = simd}, colors[simd], nullptr));
    for (bake_simd simd = BAKE_SIMD_AVX2; simd <= BAKE_SIMD_BASELINE; simd++)
        for (int i = 0; i < VERTEX_COUNT; i++) assert_close_vec3(colors[simd][i], colors[BAKE_SIMD_BEST][i], 1e-5);
    assert_simd_rounding_differs(colors[BAKE_SIMD_BASELINE], colors[BAKE_SIMD_BEST], sizeof *colors);
    free(light.terms);
    bake_wavelet_sky_free(wavelet_environment);
    bake_wavelet_free(&wavelet);
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

TEST(error_is_within_the_requested_bound) {
    bake_scene scene = make_occluded_scene();
    bake_wavelet exact = compute_wavelet(&scene, 32, 0, 0, BAKE_SIMD_BEST),
                 lossy = compute_wavelet(&scene, 32, 0.05F, 0, BAKE_SIMD_BEST);
    double differences[16] = {}, totals[16] = {};
    for (uint32_t texel = 0; texel < 6 * 1024; texel++) {
        bake_vec3 *exact_colors = relight_with_directional_light(&exact, texel / 1024, texel % 32, texel / 32 % 32),
                  *lossy_colors = relight_with_directional_light(&lossy, texel / 1024, texel % 32, texel / 32 % 32);
        const double solid_angle = pow(bake_largest(bake_abs(compute_texel_direction(32, texel))), 3);
        for (int v = 0; v < 16; v++) {
            differences[v] += fabsf(exact_colors[v].x - lossy_colors[v].x) * solid_angle;
            totals[v] += exact_colors[v].x * solid_angle;
        }
        free(exact_colors);
        free(lossy_colors);
    }
    for (int v = 0; v < 16; v++) assert_true(differences[v] <= lossy.errors[v] * totals[v] && lossy.errors[v] <= 0.05F);
    assert_true(lossy.blocks->starts[lossy.blocks->column_count] < exact.blocks->starts[exact.blocks->column_count]);
    bake_wavelet_free(&exact);
    bake_wavelet_free(&lossy);
    bake_scene_free(&scene);
}

/* A strip of half-width w at height 1 occludes w / sqrt(1 + w^2) of the irradiance. This one is a quarter of a texel
 * wide, and lies between texel centers. */
TEST(subtexel_strip_occludes_its_solid_angle) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, bake_v3(-50, 1, 0), bake_v3(100, 0, 0), bake_v3(0, 0, 1.0F / 128), 1, make_gray(0));
    assert_close_vec3(measure_sensor_irradiance(&scene, evaluate_white_radiance, 0), make_gray(1 - 1.0 / 256), 6e-4);
}

TEST(distant_dense_sphere_occludes_its_solid_angle) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, bake_v3(0, 3, 0), 1, PI, 120, false, make_gray(0));
    assert_close_vec3(measure_sensor_irradiance(&scene, evaluate_white_radiance, 0), make_gray(1 - 1.0 / 9), 6e-4);
}

/* Each rod is much thinner than the sample spacing. Its square section occludes 1 + tan(a) times its width at an angle
 * a from +Y, which is integrated with weight cos(a) / 2 over the array of rods. */
TEST(distant_subsample_rods_occlude_their_solid_angle) {
    bake_scene scene = make_empty_scene();
    const float width = 0.001F, pitch = 0.0173F;
    for (int i = -30; i < 30; i++)
        add_box(&scene, bake_v3((float)i * pitch, 1, -50), bake_v3((float)i * pitch + width, 1 + width, 50), 1, false,
                make_gray(0));
    const double max_angle = atan(30 * (double)pitch);
    assert_close_vec3(measure_sensor_irradiance(&scene, evaluate_white_radiance, 0),
                      make_gray(1 - width / pitch * (sin(max_angle) + 1 - cos(max_angle))), 3e-3);
}

static bake_vec3 measure_irradiance_under_tiles(uint32_t cell_count, bool is_double_sided) {
    bake_scene scene = make_empty_scene();
    const bake_vec3 edge_u = {0.3F, 0, 0}, edge_v = {0, 0, 0.3F};
    for (int x = -3; x < 3; x++)
        for (int z = -3; z < 3; z++) {
            add_quad(&scene, bake_v3((float)x, 2, (float)z), edge_u, edge_v, cell_count, make_gray(0));
            if (is_double_sided)
                add_quad(&scene, bake_v3((float)x, 2, (float)z), edge_v, edge_u, cell_count, make_gray(0));
        }
    return measure_sensor_irradiance(&scene, evaluate_white_radiance, 0);
}

TEST(lod_preserves_area_of_double_sided_tiles) {
    assert_close_vec3(measure_irradiance_under_tiles(6, true), measure_irradiance_under_tiles(1, false), 1e-4);
}

TEST(dense_double_sided_shell_does_not_leak) {
    bake_scene scene = make_empty_scene();
    for (int side = 0; side < 2; side++) add_box(&scene, bake_v3(-1, -0.5F, -1), make_gray(1), 40, side, make_gray(0));
    assert_close_vec3(measure_sensor_irradiance(&scene, evaluate_white_radiance, 0), make_gray(0), 0);
}

TEST(transmission_and_transparency_attenuate_light) {
    for (int is_glass = 0; is_glass < 2; is_glass++) {
        bake_scene scene = make_empty_scene();
        add_quad(&scene, bake_v3(-500, 1, -500), bake_v3(1000, 0, 0), bake_v3(0, 0, 1000), 1,
                 bake_v3(0.9F, 0.6F, 0.3F));
        *(is_glass ? &scene.meshes->material.transmission : &scene.meshes->material.transparency) = 0.5F;
        assert_close_vec3(measure_sensor_irradiance(&scene, evaluate_white_radiance, 0),
                          is_glass ? bake_v3(0.45F, 0.3F, 0.15F) : make_gray(0.5), 0.01);
    }
}

TEST(bounces_match_path_traced_transfer) {
    bake_scene scene = make_occluded_scene();
    add_quad(&scene, bake_v3(-2.2F, 0, -2.2F), bake_v3(4, 0, 0), bake_v3(0, 3, 0), 3, bake_v3(0.2F, 0.9F, 0.9F));
    bake_environment environment = make_environment(64, evaluate_linear_radiance);
    bake_sh light;
    assert_ok(bake_sh_project(&environment, 3, nullptr, &light, nullptr));
    for (uint32_t bounce_limit = 1; bounce_limit < 100; bounce_limit += 50) {
        bake_wavelet wavelet = compute_wavelet(&scene, 32, 0.005F, bounce_limit, BAKE_SIMD_BEST);
        bake_prt prt;
        assert_ok(bake_prt_from_scene(&scene, &(bake_prt_options){3, false, true, bounce_limit, 32768, 0}, nullptr,
                                      &prt, nullptr));
        bake_vec3 *colors = relight_with_environment(&wavelet, &environment, nullptr, UINT32_MAX);
        assert_int_equal(prt.surface.vertex_count, wavelet.surface.vertex_count);
        for (uint32_t i = 0; i < prt.surface.vertex_count; i++)
            assert_close_vec3(colors[i], bake_prt_relight(&prt, i, &light), 0.025);
        free(colors);
        bake_prt_free(&prt);
        bake_wavelet_free(&wavelet);
    }
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

TEST(closed_room_has_zero_irradiance) {
    bake_scene scene = make_empty_scene();
    add_box(&scene, bake_v3(-1, -0.5F, -1), make_gray(1), 7, true, make_gray(0.9));
    assert_close_vec3(measure_sensor_irradiance(&scene, evaluate_white_radiance, BAKE_BOUNCES_CONVERGED), make_gray(0),
                      0);
}

TEST(light_is_reconstructed_from_its_terms) {
    bake_environment environment = make_high_contrast_environment(128);
    bake_wavelet_sky *wavelet_environment;
    bake_wavelet_light light;
    bake_texture cube, reconstructed;
    assert_ok(bake_environment_to_cube(&environment, 32, nullptr, &cube, nullptr));
    assert_ok(bake_wavelet_sky_create(&environment, 32, nullptr, &wavelet_environment, nullptr));
    assert_ok(bake_wavelet_light_from_sky(wavelet_environment, nullptr, UINT32_MAX, &light, nullptr));
    assert_ok(bake_wavelet_light_to_cube(&light, &reconstructed, nullptr));
    for (size_t i = 0; i < (size_t)6 * 1024; i++)
        assert_close_vec3(get_rgb_texels(&reconstructed)[i], get_rgb_texels(&cube)[i],
                          0.02 * bake_largest(get_rgb_texels(&cube)[i]) + 2e-3);
    free(light.terms);
    bake_wavelet_sky_free(wavelet_environment);
    bake_texture_free(&cube);
    bake_texture_free(&reconstructed);
    bake_environment_free(&environment);
}

RUN_TESTS(T(convex_mesh_matches_rotated_environment_at_every_size),
          T(visibility_matches_ray_tracing_on_every_simd_target), T(bake_uses_the_selected_simd_target),
          T(relighting_is_close_across_simd_targets), T(error_is_within_the_requested_bound),
          T(subtexel_strip_occludes_its_solid_angle), T(lod_preserves_area_of_double_sided_tiles),
          T(distant_dense_sphere_occludes_its_solid_angle), T(distant_subsample_rods_occlude_their_solid_angle),
          T(dense_double_sided_shell_does_not_leak), T(transmission_and_transparency_attenuate_light),
          T(bounces_match_path_traced_transfer), T(closed_room_has_zero_irradiance),
          T(light_is_reconstructed_from_its_terms))
