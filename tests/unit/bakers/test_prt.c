#include <bake/lighting.h>
#include <bake/prt.h>

#include "support.h"

constexpr float PI = (float)BAKE_PI;

static bake_sh project_radiance(radiance_fn *radiance) {
    bake_environment environment = make_environment(128, radiance);
    bake_sh light;
    assert_ok(bake_sh_project(&environment, 3, nullptr, &light, nullptr));
    bake_environment_free(&environment);
    return light;
}

static bake_prt compute_prt(const bake_scene *scene, uint32_t bounce_limit, uint32_t sample_count) {
    bake_prt_options options = bake_prt_default_options();
    options.bounce_limit = bounce_limit;
    options.sample_count = sample_count;
    bake_prt prt;
    assert_ok(bake_prt_from_scene(scene, &options, nullptr, &prt, nullptr));
    assert_true(prt.surface.vertex_count > 0);
    return prt;
}

TEST(convex_mesh_is_exact_with_or_without_shadows) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, PI, 8, false, make_gray(0.8));
    const bake_sh light = project_radiance(evaluate_linear_radiance);
    bake_prt_options options = bake_prt_default_options();
    options.band_count = 16;
    options.sample_count = 16;
    for (int shadowed = 0; shadowed < 2; shadowed++) {
        bake_prt prt;
        options.shadowed = shadowed;
        assert_ok(bake_prt_from_scene(&scene, &options, nullptr, &prt, nullptr));
        assert_int_equal(prt.surface.vertex_count, 7 * 16 + 2);
        for (uint32_t i = 0; i < prt.surface.vertex_count; i++)
            assert_close_vec3(bake_prt_relight(&prt, i, &light),
                              bake_add_scaled(make_gray(1), prt.surface.normals[i], 2.0F / 3), 2e-4);
        bake_prt_free(&prt);
    }
    bake_scene_free(&scene);
}

/* A sphere of radius r, whose center is h above a plane and d from a point on it, occludes r^2 h / d^3 of that point's
 * irradiance. Directly below it, where its cone has cosine c, radiance 1 + y gives c^2 + 2 c^3 / 3. */
static void check_sphere_over_plane(bake_scene *scene, float scale, bake_vec3 translation) {
    add_quad(scene, bake_v3(-3, 0, 3), bake_v3(6, 0, 0), bake_v3(0, 0, -6), 6, make_gray(0.5));
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        bake_instance *instance = &scene->instances[i];
        instance->axes = (bake_mat3){bake_scale(instance->axes.x, scale), {0, scale, 0}, {0, 0, scale}};
        instance->origin = bake_add_scaled(translation, instance->origin, scale);
    }
    const bake_sh white = project_radiance(evaluate_white_radiance),
                  linear = project_radiance(evaluate_linear_radiance);
    bake_prt prt = compute_prt(scene, 0, 20000);
    assert_int_equal(prt.surface.vertex_count, 49);
    for (uint32_t i = 0; i < 49; i++) {
        const bake_vec3 p = bake_scale(bake_sub(prt.surface.positions[i], translation), 1 / scale);
        assert_close_vec3(bake_prt_relight(&prt, i, &white),
                          make_gray(1 - 2 / pow(bake_length(bake_v3(p.x, 2, p.z)), 3)), 2e-3);
    }
    assert_close(bake_prt_relight(&prt, 24, &linear).y, 0.75 + 2 * pow(0.75, 1.5) / 3, 3e-3);
    bake_prt_free(&prt);
    bake_scene_free(scene);
}

TEST(sphere_shadow_is_invariant_to_scale_and_translation) {
    const float scales[] = {1, 1e-6F, 1e6F, 1};
    for (int i = 0; i < 4; i++) {
        bake_scene scene = make_empty_scene();
        add_sphere(&scene, bake_v3(0, 2, 0), 1, PI, 64, false, make_gray(0.5))->occluder = true;
        check_sphere_over_plane(&scene, scales[i], make_gray(i == 3 ? 20000 : 0));
    }
}

/* The mesh is large enough to be instanced instead of flattened. Its first instance is below the plane. */
TEST(mirrored_instance_of_a_shared_mesh_casts_the_same_shadow) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, bake_v3(5, -2, 0), 1, PI, 170, false, make_gray(0.5))->occluder = true;
    bake_instance *mirrored = add_instance(&scene, 0);
    *mirrored = (bake_instance){nullptr, 0, {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {5, 4, 0}, true};
    check_sphere_over_plane(&scene, 2, make_gray(1));
}

/* World coordinates are rounded to 1 mm there, whereas the instances are traced in object space. */
TEST(shared_instances_far_from_the_origin_do_not_shadow_themselves) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 0.5F, PI, 24, false, make_gray(0.5))->origin = bake_v3(10000.37F, 0.11F, 10000.7F);
    for (int i = 1; i < 50; i++) {
        bake_instance *instance = add_instance(&scene, 0);
        instance->origin = bake_v3(10000.37F + 30.3F * (float)i, 0.11F, 10000.7F);
        instance->occluder = i > 2;
    }
    bake_prt prt = compute_prt(&scene, 0, 256);
    for (uint32_t i = 0; i < prt.surface.vertex_count; i++) assert_close(prt.occlusions[i], 1, 0.01);
    bake_prt_free(&prt);
    bake_scene_free(&scene);
}

/* Inside a sphere, the form factor to a patch is proportional to its area. With a fraction f open to a white
 * environment, irradiance / pi after n bounces is f (1 + q + ... + q^n), where q = albedo (1 - f). The 72-ring mesh is
 * large enough to use the pre-pass. */
TEST(spherical_cavity_matches_the_geometric_series_per_channel) {
    const bake_sh white = project_radiance(evaluate_white_radiance);
    const bake_vec3 albedo = {0.95F, 0.5F, 0.1F}, q = bake_scale(albedo, 0.75F);
    const uint32_t bounce_limits[] = {0, 1, 3, BAKE_BOUNCES_CONVERGED};
    for (uint32_t ring_count = 32; ring_count <= 72; ring_count += 40)
        for (int i = 0; i < 4; i++) {
            bake_scene scene = make_empty_scene();
            add_sphere(&scene, make_gray(0), 1, 2 * PI / 3, ring_count, true, albedo);
            bake_prt prt = compute_prt(&scene, bounce_limits[i], 64);
            bake_vec3 mean = {0, 0, 0}, expected = {0, 0, 0}, term = make_gray(0.25);
            const uint32_t interior_vertex_count =
                prt.surface.vertex_count - 2 * ring_count; /* Boundary normals are biased. */
            for (uint32_t v = 0; v < interior_vertex_count; v++)
                mean = bake_add_scaled(mean, bake_prt_relight(&prt, v, &white), 1 / (float)interior_vertex_count);
            for (uint32_t n = 0; n <= bounce_limits[i] && n < 100; n++, term = bake_mul(term, q))
                expected = bake_add(expected, term);
            assert_close_vec3(mean, expected, 5e-3);
            bake_prt_free(&prt);
            bake_scene_free(&scene);
        }
}

TEST(white_furnace_conserves_energy) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, bake_v3(0, 1.2F, 0), 1, PI, 8, false, make_gray(1));
    add_sphere(&scene, bake_v3(0, 2, 0), 2, PI / 2, 8, true, make_gray(1));
    const bake_sh white = project_radiance(evaluate_white_radiance);
    bake_prt prt = compute_prt(&scene, BAKE_BOUNCES_CONVERGED, 2048);
    for (uint32_t i = 0; i < prt.surface.vertex_count; i++)
        assert_close_vec3(bake_prt_relight(&prt, i, &white), make_gray(1), 5e-3);
    bake_prt_free(&prt);
    bake_scene_free(&scene);
}

TEST(closed_room_has_zero_transfer_at_every_vertex) {
    bake_scene scene = make_empty_scene();
    add_box(&scene, make_gray(-1), bake_v3(1, 2, 3), 2, true, make_gray(0.9));
    bake_prt prt = compute_prt(&scene, BAKE_BOUNCES_CONVERGED, 1024);
    for (size_t i = 0; i < (size_t)9 * prt.surface.vertex_count; i++)
        assert_close_vec3(prt.transfer[i], make_gray(0), 0);
    bake_prt_free(&prt);
    bake_scene_free(&scene);
}

TEST(result_depends_on_seed_and_not_on_thread_count) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, 2, 72, true, make_gray(0.8));
    bake_prt_options options = bake_prt_default_options();
    options.sample_count = 21;
    bake_prt results[3];
    for (uint32_t i = 0; i < 3; i++) {
        options.seed = i / 2;
        assert_ok(bake_prt_from_scene(&scene, &options, &(bake_run){.thread_count = i ? 7 : 1}, &results[i], nullptr));
    }
    const size_t size = results[0].surface.vertex_count * sizeof(bake_vec3) * 9;
    assert_memory_equal(results[0].transfer, results[1].transfer, size);
    assert_memory_not_equal(results[0].transfer, results[2].transfer, size);
    for (int i = 0; i < 3; i++) bake_prt_free(&results[i]);
    bake_scene_free(&scene);
}

RUN_TESTS(T(convex_mesh_is_exact_with_or_without_shadows), T(sphere_shadow_is_invariant_to_scale_and_translation),
          T(mirrored_instance_of_a_shared_mesh_casts_the_same_shadow),
          T(shared_instances_far_from_the_origin_do_not_shadow_themselves),
          T(spherical_cavity_matches_the_geometric_series_per_channel), T(white_furnace_conserves_energy),
          T(closed_room_has_zero_transfer_at_every_vertex), T(result_depends_on_seed_and_not_on_thread_count))
