#include <bake/render.h>

#include "math/sampling.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

constexpr float PI = (float)BAKE_PI;

/* Returns the radiance that arrives at `eye`, from a camera along `view_direction` with a very narrow field of view. */
static bake_vec3 render_radiance(const bake_scene *scene, bake_render_options options, bake_vec3 eye,
                                 bake_vec3 view_direction) {
    options.width = options.height = 2;
    options.sample_count = 16384;
    options.camera = (bake_camera){eye, build_orthonormal_frame(bake_normalize(bake_scale(view_direction, -1))), 1e-4F};
    bake_texture image;
    assert_ok(bake_render(scene, &options, nullptr, &image, nullptr));
    const bake_vec3 *p = get_rgb_texels(&image),
                    mean = bake_scale(bake_add(bake_add(p[0], p[1]), bake_add(p[2], p[3])), 0.25F);
    bake_texture_free(&image);
    return mean;
}

/* Returns the radiance of the white floor at the origin, which equals its irradiance / pi. */
static bake_vec3 render_floor_radiance(const bake_scene *scene, bake_lighting lighting) {
    return render_radiance(scene, (bake_render_options){.lighting = lighting}, bake_v3(0, 0.01F, 0), bake_v3(0, -1, 0));
}

static bake_scene make_floor_scene(void) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, bake_v3(-9, 0, 8), bake_v3(20, 0, 0), bake_v3(0, 0, -20), 1, make_gray(1));
    return scene;
}

/* A square of side 2, 1 above the floor, facing down. */
static bake_material *add_ceiling(bake_scene *scene, bake_vec3 albedo) {
    add_quad(scene, bake_v3(-1, 1, -1), bake_v3(2, 0, 0), bake_v3(0, 0, 2), 2, albedo);
    return &scene->meshes[scene->mesh_count - 1].material;
}

TEST(emissive_box_radiance_is_emission_over_one_minus_albedo) {
    const bake_vec3 albedo = {0.8F, 0.5F, 0.2F};
    bake_scene scene = make_empty_scene();
    add_box(&scene, make_gray(-1), bake_v3(1, 2, 3), 2, true, albedo);
    for (uint32_t i = 0; i < 6; i++) scene.meshes[i].material.emission = make_gray(1);
    bake_render_options options = bake_render_default_options();
    assert_close_vec3(render_radiance(&scene, options, make_gray(0), bake_v3(1, 0.3F, 0.2F)), bake_v3(5, 2, 1.25F),
                      0.015);
    options.lighting.bounce_limit = 0;
    assert_close_vec3(render_radiance(&scene, options, make_gray(0), bake_v3(1, 0.3F, 0.2F)),
                      bake_add(make_gray(1), albedo), 0.003);
    bake_scene_free(&scene);
}

TEST(area_light_matches_its_form_factor_and_sidedness) {
    bake_scene scene = make_floor_scene();
    bake_material *emitter = add_ceiling(&scene, make_gray(0));
    emitter->emission = bake_v3(1, 2, 0);
    assert_close_vec3(render_floor_radiance(&scene, (bake_lighting){}), bake_scale(emitter->emission, 0.55413F), 0.002);
    scene.instances[1].axes.y.y = -1;
    scene.instances[1].origin.y = 2;
    assert_close_vec3(render_floor_radiance(&scene, (bake_lighting){}), make_gray(0), 0);
    emitter->double_sided = true;
    assert_close_vec3(render_floor_radiance(&scene, (bake_lighting){}), bake_scale(emitter->emission, 0.55413F), 0.002);
    bake_scene_free(&scene);
}

TEST(punctual_lights_match_the_gltf_specification) {
    bake_scene scene = make_floor_scene();
    scene.lights = calloc(3, sizeof(bake_light));
    const float cone_attenuation = (0.8F - cosf(0.9F)) / (cosf(0.2F) - cosf(0.9F));
    const bake_light punctual_lights[] = {{BAKE_DIRECTIONAL_LIGHT, .direction = {0, -3, 4}, .intensity = {PI, 0, 0}},
                                          {BAKE_POINT_LIGHT, {3, 4, 0}, .intensity = {0, 25 * PI, 0}, .range = 10},
                                          {BAKE_SPOT_LIGHT, {0, 4, 3}, {0, -1, 0}, {0, 0, 25 * PI}, 0, 0.2F, 0.9F}};
    memcpy(scene.lights, punctual_lights, sizeof punctual_lights);
    scene.light_count = 3;
    assert_close_vec3(render_floor_radiance(&scene, (bake_lighting){}),
                      bake_v3(0.6F, 0.8F * 15 / 16, 0.8F * cone_attenuation * cone_attenuation), 5e-4);
    bake_scene_free(&scene);
}

TEST(environment_light_matches_brute_force_integral) {
    bake_scene scene = make_floor_scene();
    bake_environment environment = make_high_contrast_environment(600);
    environment.rotation = 1;
    add_quad(&scene, bake_v3(0.001F, 0, 99), bake_v3(0, 0, -198), bake_v3(0, 99, 0), 1, make_gray(0))->occluder = true;
    double sum[3] = {0, 0, 0};
    for (uint32_t i = 0; i < 1200 * 300; i++) {
        const bake_vec3 d = bake_environment_direction(&environment, i % 1200, i / 1200);
        for (uint32_t c = 0; c < 3 && d.x < 0; c++)
            sum[c] +=
                environment.image.texels[3 * i + c] * d.y * compute_pixel_solid_angle(&environment, i / 1200) / PI;
    }
    const bake_vec3 expected = {(float)sum[0], (float)sum[1], (float)sum[2]};
    assert_true(bake_largest(expected) > 0.03);
    assert_close_vec3(render_floor_radiance(&scene, (bake_lighting){.sky = &environment}), expected,
                      0.01 * bake_largest(expected));
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

TEST(alpha_and_transmission_attenuate_shadow_rays) {
    const bake_light sun = {.direction = {0, -1, 0}, .intensity = {PI, PI, PI}};
    const bake_lighting lighting = {.sun = &sun};
    bake_scene scene = make_floor_scene();
    bake_material *material = add_ceiling(&scene, bake_v3(1, 0.5F, 0));
    assert_close_vec3(render_floor_radiance(&scene, lighting), make_gray(0), 0);
    material->transparency = 0.3F;
    assert_close_vec3(render_floor_radiance(&scene, lighting), make_gray(0.3), 0.008);
    material->alpha_cutoff = 0.8F;
    assert_close_vec3(render_floor_radiance(&scene, lighting), make_gray(1), 1e-5);
    material->alpha_cutoff = 0.5F;
    material->transmission = 0.5F;
    assert_close_vec3(render_floor_radiance(&scene, lighting), bake_v3(0.5F, 0.25F, 0), 0.008);
    bake_scene_free(&scene);
}

TEST(glossy_bsdf_conserves_energy_in_a_white_furnace) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    bake_scene scene = make_floor_scene();
    const bake_render_options options = {.is_glossy = true, .lighting.sky = &environment};
    for (int i = 0; i < 12; i++) {
        scene.meshes[0].material.roughness = (float)(i % 3) / 2;
        scene.meshes[0].material.metalness = i % 6 < 3 ? 1 : 0;
        const bake_vec3 eye = {i < 6 ? 0.1F : 3, 1, 0};
        assert_close_vec3(render_radiance(&scene, options, eye, bake_scale(eye, -1)), make_gray(1), 0.004);
    }
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

TEST(panorama_matches_environment_layout_at_any_thread_count) {
    bake_environment environment = make_environment(64, evaluate_linear_radiance);
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(900), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1));
    bake_render_options options = {.width = 128, .height = 64, .sample_count = 4, .is_panorama = true};
    bake_texture images[2];
    assert_int_equal(bake_render(&scene, &options, nullptr, images, nullptr), BAKE_ERROR_DATA);
    options.lighting.sky = &environment;
    for (uint32_t i = 0; i < 2; i++)
        assert_ok(bake_render(&scene, &options, &(bake_run){.thread_count = 1 + 6 * i}, &images[i], nullptr));
    for (int i = 0; i < 128 * 64; i++)
        assert_close_vec3(get_rgb_texels(images)[i], get_rgb_texels(&environment.image)[i], 0.015);
    assert_memory_equal(images[0].texels, images[1].texels, sizeof(bake_vec3) * 128 * 64);
    for (int i = 0; i < 2; i++) bake_texture_free(&images[i]);
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

typedef struct seed_statistics {
    double mean, noise; /* `noise` is the RMS over pixels of the relative standard deviation over seeds. */
    bake_noise_stats reported;
} seed_statistics;

/* Renders a gray scene from above with several seeds. */
static seed_statistics measure_over_seeds(const bake_scene *scene, bake_render_options options, float eye_height) {
    constexpr uint32_t seed_count = 8;
    options.width = 20;
    options.height = 13;
    options.camera = (bake_camera){{0, eye_height, 0}, {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, 1};
    seed_statistics result = {};
    double sums[20 * 13] = {}, square_sums[20 * 13] = {};
    constexpr size_t pixel_count = sizeof sums / sizeof *sums;
    for (options.lighting.seed = 0; options.lighting.seed < seed_count; options.lighting.seed++) {
        bake_texture image;
        assert_ok(bake_render(scene, &options, &(bake_run){.noise_stats = &result.reported}, &image, nullptr));
        for (size_t i = 0; i < pixel_count; i++) {
            sums[i] += image.texels[3 * i];
            square_sums[i] += pow(image.texels[3 * i], 2);
        }
        bake_texture_free(&image);
    }
    for (size_t i = 0; i < pixel_count; i++) {
        const double mean = sums[i] / seed_count;
        result.mean += mean / pixel_count;
        result.noise += (square_sums[i] - sums[i] * mean) / (seed_count - 1) / (mean * mean) / pixel_count;
    }
    result.noise = sqrt(result.noise);
    assert_int_equal(result.reported.receiver_count, seed_count * pixel_count);
    return result;
}

/* One path in 50 hits the emitter, which gives half of the radiance. Most pixels miss it in their first round and seem
 * to have converged, so a stopping rule that keeps such a mean is a third too dark. */
TEST(adaptive_sampling_is_unbiased_with_rare_bright_paths) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    bake_scene scene = make_floor_scene();
    scene.meshes[0].material = (bake_material){.emission = make_gray(51), .transparency = 0.98F};
    bake_render_options options = bake_render_default_options();
    options.lighting.sky = &environment;
    options.noise = 0.25F;
    assert_close(measure_over_seeds(&scene, options, 1).mean, 0.98 + 0.02 * 51, 0.04);
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

TEST(reported_noise_matches_the_spread_over_seeds) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    bake_scene scene = make_floor_scene();
    add_sphere(&scene, bake_v3(0, 0.5F, 0), 0.5F, PI, 8, false, make_gray(0.5));
    add_box(&scene, bake_v3(0.7F, 0, -1), bake_v3(0.8F, 1, 1), 1, false, make_gray(0.2));
    const bake_render_options cases[] = {{.noise = 0.06F, .max_sample_count = 4096},
                                         {.noise = 0.02F, .max_sample_count = 4096},
                                         {.noise = 0.002F, .max_sample_count = 50},
                                         {.sample_count = 37}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bake_render_options options = cases[i];
        options.lighting = (bake_lighting){.sky = &environment, .bounce_limit = 1};
        const seed_statistics result = measure_over_seeds(&scene, options, 3);
        const bake_noise_stats *reported = &result.reported;
        assert_close(bake_noise_rms(reported) / result.noise, 1, 0.12);
        if (i < 2) {
            assert_close(result.noise / options.noise, 0.8, 0.25);
            assert_true(reported->capped_count < reported->receiver_count / 100);
        } else {
            assert_int_equal(reported->sample_count, reported->receiver_count * (i == 2 ? 50 : 37));
            assert_close((double)reported->capped_count / (double)reported->receiver_count, i == 2, 0.05);
        }
    }
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

TEST(adaptive_sampling_does_not_depend_on_the_thread_count) {
    bake_scene scene = make_floor_scene();
    add_ceiling(&scene, make_gray(0.5))->emission = make_gray(1);
    bake_render_options options = bake_render_default_options();
    options.width = options.height = 19;
    options.camera.eye = bake_v3(0, 0.5F, 3);
    bake_texture images[2];
    bake_noise_stats stats[2] = {};
    for (uint32_t i = 0; i < 2; i++)
        assert_ok(bake_render(&scene, &options, &(bake_run){.thread_count = 1 + 2 * i, .noise_stats = &stats[i]},
                              &images[i], nullptr));
    assert_memory_equal(images[0].texels, images[1].texels, sizeof(bake_vec3) * 19 * 19);
    assert_memory_equal(&stats[0], &stats[1], sizeof *stats);
    assert_true(stats[0].variance_sum > 0);
    for (int i = 0; i < 2; i++) bake_texture_free(&images[i]);
    bake_scene_free(&scene);
}

RUN_TESTS(T(adaptive_sampling_is_unbiased_with_rare_bright_paths), T(reported_noise_matches_the_spread_over_seeds),
          T(adaptive_sampling_does_not_depend_on_the_thread_count),
          T(emissive_box_radiance_is_emission_over_one_minus_albedo),
          T(area_light_matches_its_form_factor_and_sidedness), T(punctual_lights_match_the_gltf_specification),
          T(environment_light_matches_brute_force_integral), T(alpha_and_transmission_attenuate_shadow_rays),
          T(glossy_bsdf_conserves_energy_in_a_white_furnace),
          T(panorama_matches_environment_layout_at_any_thread_count))
