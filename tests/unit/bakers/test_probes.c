#include <bake/probes.h>
#include <bake/sh.h>

#include "bakers/probes/records.h"
#include "math/sampling.h"
#include "support.h"

static bake_probes_options make_grid_options(bake_box bounds, uint32_t resolution,
                                             const bake_environment *environment) {
    bake_probes_options options = bake_probes_default_options();
    options.grid[0] = options.grid[1] = options.grid[2] = resolution;
    options.has_bounds = true;
    options.bounds = bounds;
    options.sample_count = 1024;
    options.lighting.sky = environment;
    return options;
}

static bake_probes compute_probes(const bake_scene *scene, bake_probes_options options) {
    bake_probes probes;
    assert_ok(bake_probes_from_scene(scene, &options, nullptr, &probes, nullptr));
    return probes;
}

static const bake_box unit_box = {{-1, -1, -1}, {1, 1, 1}};

TEST(unoccluded_probes_match_environment_and_sun_irradiance) {
    bake_environment environment = make_environment(128, evaluate_linear_radiance);
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(900), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1));
    bake_probes_options options = make_grid_options(unit_box, 2, &environment);
    options.sample_count = 4096;
    options.lighting.sun = &(bake_light){.direction = {0, -1, 0}, .intensity = {(float)BAKE_PI, 0, 0}};
    for (options.light = BAKE_LIGHT_ALL; options.light <= BAKE_LIGHT_BOUNCED; options.light++) {
        bake_probes probes = compute_probes(&scene, options);
        for (uint32_t i = 0; i < 50; i++) {
            const bake_vec3 n = sample_fibonacci_sphere(i, 50);
            bake_vec3 expected =
                bake_scale(bake_add_scaled(make_gray(1), n, 2.0F / 3), (float)(options.light != BAKE_LIGHT_BOUNCED));
            if (options.light == BAKE_LIGHT_ALL) expected.x += bake_maxf(n.y, 0);
            assert_close_vec3(bake_probes_irradiance(&probes, sample_fibonacci_sphere(i * 7 % 50, 50), n), expected,
                              0.01);
        }
        bake_probes_free(&probes);
    }
    bake_scene_free(&scene);
    bake_environment_free(&environment);
}

/* 11^3 probes are enough for the baker to use the irradiance cache. */
TEST(emissive_box_matches_the_geometric_series) {
    const bake_vec3 albedo = {0.8F, 0.5F, 0.2F};
    bake_scene scene = make_empty_scene();
    add_box(&scene, make_gray(-1), make_gray(1), 1, true, albedo);
    for (uint32_t i = 0; i < 6; i++) scene.meshes[i].material.emission = make_gray(1);
    const uint32_t bounce_limits[] = {0, 2, BAKE_BOUNCES_CONVERGED};
    const bake_vec3 expected[] = {{1, 1, 1}, {2.44F, 1.75F, 1.24F}, {5, 2, 1.25F}};
    for (int i = 0; i < 3; i++) {
        bake_probes_options options = make_grid_options(unit_box, 11, nullptr);
        options.lighting.bounce_limit = bounce_limits[i];
        bake_probes probes = compute_probes(&scene, options);
        for (uint32_t k = 0; k < 50; k++)
            assert_close_vec3(bake_probes_irradiance(&probes, bake_scale(sample_fibonacci_sphere(k, 50), 0.7F),
                                                     sample_fibonacci_sphere(k * 7 % 50, 50)),
                              expected[i], 0.03 * expected[i].x);
        bake_probes_free(&probes);
    }
    bake_scene_free(&scene);
}

/* The walls have zero thickness, and stand on a lit floor that extends beyond them. */
TEST(single_sided_room_does_not_leak_with_either_winding) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    for (int faces_inward = 0; faces_inward < 2; faces_inward++) {
        bake_scene scene = make_empty_scene();
        add_box(&scene, bake_v3(-1, -1.1F, -1), make_gray(1), 1, faces_inward, make_gray(0.5));
        add_quad(&scene, bake_v3(-3, -1, 3), bake_v3(6, 0, 0), bake_v3(0, 0, -6), 1, make_gray(0.5));
        bake_probes probes = compute_probes(
            &scene, make_grid_options((bake_box){{-1.9F, -1, -2.05F}, {2.1F, 3, 1.95F}}, 11, &environment));
        double face_leakage = 0, edge_leakage = 0;
        for (uint32_t i = 0; i < 600; i++) {
            const bake_vec3 d = sample_fibonacci_sphere(i, 600), p = bake_scale(d, 1 / bake_largest(bake_abs(d)));
            const bake_vec3 face_normal = {truncf(p.x * 1.00001F), truncf(p.y * 1.00001F), truncf(p.z * 1.00001F)};
            const float irradiance = bake_probes_irradiance(&probes, p, bake_normalize(bake_scale(face_normal, -1))).x;
            const bake_vec3 face_offset = bake_abs(bake_sub(p, face_normal));
            /* Near an edge, the lookup cannot resolve which side of the adjacent wall a point is on. */
            *(bake_largest(face_offset) > 0.92F ? &edge_leakage : &face_leakage) += irradiance / 600;
            if (face_normal.y > 0)
                assert_close_vec3(bake_probes_irradiance(&probes, p, bake_v3(0, 1, 0)), make_gray(1), 0.05);
        }
        assert_close(face_leakage, 0, 0.0005);
        assert_close(edge_leakage, 0, 0.01);
        bake_probes_free(&probes);
        bake_scene_free(&scene);
    }
    bake_environment_free(&environment);
}

TEST(point_lit_room_is_independent_of_winding) {
    bake_probes probes[2];
    for (int faces_inward = 0; faces_inward < 2; faces_inward++) {
        bake_scene scene = make_empty_scene();
        add_box(&scene, make_gray(-1), make_gray(1), 1, faces_inward, make_gray(0.5));
        bake_probes_options options = make_grid_options(unit_box, 4, nullptr);
        options.lighting.sun = &(bake_light){BAKE_POINT_LIGHT, {0.1F, 0.5F, 0}, .intensity = {1, 1, 1}};
        probes[faces_inward] = compute_probes(&scene, options);
        bake_scene_free(&scene);
    }
    for (uint32_t i = 0; i < 64; i++) {
        const bake_vec3 expected = *bake_probe_coefficients(&probes[1], i);
        assert_true(bake_probe_is_valid(&probes[0], i) && bake_probe_is_valid(&probes[1], i));
        assert_close_vec3(*bake_probe_coefficients(&probes[0], i), expected, 0.05 * expected.x);
    }
    for (int i = 0; i < 2; i++) bake_probes_free(&probes[i]);
}

/* A white furnace: every valid probe has irradiance / pi = 1, so any weight on an invalid probe darkens the result.
 * Probe 62 is the grid's center, inside the wall. */
TEST(probes_are_relocated_from_thin_walls_and_invalid_in_thick_walls) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    for (int variant = 0; variant < 3; variant++) {
        const float half_thickness = variant == 2 ? 0.35F : 0.05F;
        bake_scene scene = make_empty_scene();
        add_box(&scene, bake_v3(-half_thickness, -2, -2), bake_v3(half_thickness, 2, 2), 1, variant == 1, make_gray(1));
        bake_probes probes = compute_probes(&scene, make_grid_options(unit_box, 5, &environment));
        assert_int_equal(bake_probe_is_valid(&probes, 62), variant < 2);
        assert_int_equal(fabsf(bake_probe_offset(&probes, 62)->x) > half_thickness, variant < 2);
        for (uint32_t i = 0; i < 100; i++) {
            const bake_vec3 d = sample_fibonacci_sphere(i, 100);
            assert_close_vec3(bake_probes_irradiance(&probes, bake_v3(copysignf(half_thickness, d.x), d.y, d.z),
                                                     bake_v3(copysignf(1, d.x), 0, 0)),
                              make_gray(1), 0.02);
        }
        assert_ok(bake_probes_fill(&probes, nullptr));
        assert_close_vec3(bake_probe_irradiance(&probes, 62, bake_v3(0, 1, 0)), make_gray(1), 0.02);
        bake_probes_free(&probes);
        bake_scene_free(&scene);
    }
    bake_environment_free(&environment);
}

TEST(only_the_light_depends_on_seed_and_nothing_on_thread_count) {
    bake_environment environment = make_high_contrast_environment(16);
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 0.9F, 2, 12, true, make_gray(0.7));
    bake_probes_options options = make_grid_options(unit_box, 8, &environment);
    bake_probes results[3];
    for (uint32_t i = 0; i < 3; i++) {
        options.lighting.seed = i / 2;
        assert_ok(
            bake_probes_from_scene(&scene, &options, &(bake_run){.thread_count = i ? 7 : 1}, &results[i], nullptr));
    }
    const size_t size = bake_texture_texel_count(&results[0].records) * sizeof(bake_vec3);
    assert_memory_equal(results[0].records.texels, results[1].records.texels, size);
    assert_memory_not_equal(results[0].records.texels, results[2].records.texels, size);
    for (uint32_t probe = 0; probe < bake_probe_count(&results[0]); probe++)
        assert_memory_equal(bake_probe_offset(&results[0], probe), bake_probe_offset(&results[2], probe),
                            2 * sizeof(bake_vec3));
    assert_memory_equal(results[0].planes.texels, results[2].planes.texels,
                        bake_texture_texel_count(&results[0].planes) * sizeof(bake_vec3));
    for (int i = 0; i < 3; i++) bake_probes_free(&results[i]);
    bake_scene_free(&scene);
    bake_environment_free(&environment);
}

static bake_vec3 evaluate_coefficients(const bake_probes *probes, bake_vec3 normal) {
    bake_sh sh = {.band_count = probes->band_count};
    memcpy(sh.coefficients, bake_probe_coefficients(probes, 0), sizeof(bake_vec3) * sh.band_count * sh.band_count);
    bake_sh_convolve_cosine(&sh);
    return bake_sh_evaluate(&sh, normal);
}

/* The sun's irradiance is pi, so lookups give the clamped cosine. The coefficients alone give its SH projection. */
TEST(sun_does_not_ring_in_lookups_or_in_softened_coefficients) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(900), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(0));
    for (uint32_t band_count = 2; band_count <= 3; band_count++) {
        bake_probes_options options = make_grid_options(unit_box, 1, nullptr);
        options.band_count = band_count;
        options.lighting.sun = &(bake_light){.direction = {0.6F, -0.8F, 0}, .intensity = make_gray(BAKE_PI)};
        bake_probes probes = compute_probes(&scene, options), softened = compute_probes(&scene, options);
        soften_dominant_lights(&softened);
        for (uint32_t i = 0; i < 100; i++) {
            const bake_vec3 normal = sample_fibonacci_sphere(i, 100);
            const double cosine = bake_dot(normal, bake_v3(-0.6F, 0.8F, 0));
            assert_close_vec3(bake_probe_irradiance(&probes, 0, normal), make_gray(fmax(cosine, 0)), 1e-3);
            assert_close(evaluate_coefficients(&probes, normal).x,
                         cosine / 2 + (band_count == 2 ? 0.25 : (3 + 15 * cosine * cosine) / 32), 1e-3);
            assert_close(evaluate_coefficients(&softened, normal).x,
                         band_count == 2 ? (1 + cosine) / 4 : 3 * pow(1 + cosine, 2) / 16, 1e-3);
        }
        bake_probes_free(&probes);
        bake_probes_free(&softened);
    }
    bake_scene_free(&scene);
}

/* No cell center is in the gap, and every probe beside it starts in a solid. From the middle of a long gap of width w,
 * d below its top, the cosine-weighted sky is w / sqrt(w^2 + 4 d^2). */
TEST(gap_between_buried_probes_gets_its_own_probes) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    bake_scene scene = make_empty_scene();
    add_box(&scene, bake_v3(-1.6F, -9, -20), bake_v3(-0.4F, 2, 20), 1, false, make_gray(0));
    add_box(&scene, bake_v3(0.4F, -9, -20), bake_v3(0.6F, 2, 20), 1, false, make_gray(0));
    bake_probes probes =
        compute_probes(&scene, make_grid_options((bake_box){{-3, -3, -3}, {3, 3, 3}}, 6, &environment));
    assert_close(bake_probes_irradiance(&probes, bake_v3(0, 0.5F, 0), bake_v3(0, 1, 0)).x, 0.8 / sqrt(0.64 + 9), 0.04);
    bake_probes_free(&probes);
    bake_scene_free(&scene);
    bake_environment_free(&environment);
}

RUN_TESTS(T(sun_does_not_ring_in_lookups_or_in_softened_coefficients), T(gap_between_buried_probes_gets_its_own_probes),
          T(unoccluded_probes_match_environment_and_sun_irradiance), T(emissive_box_matches_the_geometric_series),
          T(single_sided_room_does_not_leak_with_either_winding), T(point_lit_room_is_independent_of_winding),
          T(probes_are_relocated_from_thin_walls_and_invalid_in_thick_walls),
          T(only_the_light_depends_on_seed_and_nothing_on_thread_count))
