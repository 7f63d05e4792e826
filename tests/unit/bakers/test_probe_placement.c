#include <bake/probes.h>

#include "bakers/probes/grid.h"
#include "bakers/probes/placement.h"
#include "math/sampling.h"
#include "support.h"

typedef struct room {
    bake_vec3 center, half_size; /* Of its interior. */
    float thickness, angle;
} room;

static bake_vec3 transform_from_room(const room *target, bake_vec3 point) {
    const bake_mat3 rotation = bake_turn_about_y(target->angle);
    return bake_add(target->center, bake_apply(&rotation, point));
}

static void add_room(bake_scene *scene, const room *target) {
    const uint32_t first = scene->instance_count;
    const bake_vec3 outer = bake_add(target->half_size, make_gray(target->thickness));
    add_box(scene, bake_scale(target->half_size, -1), target->half_size, 1, true, make_gray(0.5));
    if (target->thickness > 0) add_box(scene, bake_scale(outer, -1), outer, 1, false, make_gray(0.5));
    for (uint32_t i = first; i < scene->instance_count; i++) {
        scene->instances[i].axes = bake_turn_about_y(target->angle);
        scene->instances[i].origin = target->center;
    }
}

static void add_ground(bake_scene *scene, float half_size, uint32_t cell_count) {
    add_quad(scene, bake_v3(-half_size, 0, half_size), bake_v3(2 * half_size, 0, 0), bake_v3(0, 0, -2 * half_size),
             cell_count, make_gray(0.5));
}

static probe_grids compute_grids(const bake_scene *scene, bake_box bounds, bool is_single_grid) {
    traced_scene traced;
    probe_grids grids;
    assert_ok(init_traced_scene(&traced, scene, bounds, nullptr, nullptr));
    assert_ok(place_grids(&traced, bounds, &(bake_probes_options){.is_single_grid = is_single_grid}, nullptr, &grids,
                          nullptr));
    free_tracer(traced.tracer);
    return grids;
}

/* Returns the longest cell side of the last grid that contains `point`, or infinity. */
static float get_spacing_at(const probe_grids *grids, bake_vec3 point) {
    float spacing = INFINITY;
    for (const bake_probe_grid *grid = grids->grids; grid < grids->grids + grids->count; grid++)
        if (bake_largest(bake_max(bake_sub(grid->bounds.low, point), bake_sub(point, grid->bounds.high))) <= 0)
            spacing = bake_largest(make_probe_grid(grid->grid, grid->bounds, 0).cell_size);
    return spacing;
}

static void assert_room_is_resolved(const probe_grids *grids, const room *target) {
    for (uint32_t corner = 0; corner < 8; corner++) {
        const bake_vec3 signs = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        assert_close(get_spacing_at(grids, transform_from_room(target, bake_mul(signs, target->half_size))), 0,
                     0.7 * target->half_size.y);
    }
}

/* With a plain ground, a finely tessellated one, and a skybox. */
TEST(separate_buildings_get_fine_grids_at_any_scale) {
    const float scales[] = {1, 1e-4F, 1e5F};
    for (uint32_t variant = 0; variant < 3; variant++) {
        const float scale = scales[variant], extent = (variant == 2 ? 5000.0F : 300.0F) * scale;
        bake_scene scene = make_empty_scene();
        room rooms[5];
        for (uint32_t i = 0; i < 5; i++) {
            const float angle = 1.3F * (float)i;
            rooms[i] = (room){bake_scale(bake_v3(200 * cosf(angle), 1.7F, 200 * sinf(angle)), scale),
                              bake_scale(bake_v3(3, 1.5F, 2 + (float)i), scale), 0.2F * scale, angle};
            add_room(&scene, &rooms[i]);
        }
        add_ground(&scene, 300 * scale, variant == 1 ? 150 : 1);
        if (variant == 2) add_sphere(&scene, make_gray(0), extent, (float)BAKE_PI, 24, true, make_gray(0));
        const probe_grids grids = compute_grids(&scene,
                                                (bake_box){{-extent, variant == 2 ? -extent : 0, -extent},
                                                           {extent, variant == 2 ? extent : extent / 8, extent}},
                                                false);
        uint32_t count = 0;
        for (uint32_t i = 0; i < grids.count; i++)
            count += make_probe_grid(grids.grids[i].grid, grids.grids[i].bounds, 0).count;
        assert_close(count, 0, 16384);
        for (uint32_t i = 0; i < 5; i++) assert_room_is_resolved(&grids, &rooms[i]);
        assert_true(get_spacing_at(&grids, bake_v3(0, scale, 0)) > 10 * scale);
        bake_scene_free(&scene);
    }
}

TEST(single_grid_covers_the_building_and_not_the_ground) {
    bake_scene scene = make_empty_scene();
    const room house = {{50, 1.7F, -20}, {3, 1.5F, 4}, 0.2F, 0};
    add_room(&scene, &house);
    add_ground(&scene, 200, 1);
    const probe_grids grids = compute_grids(&scene, (bake_box){{-200, 0, -200}, {200, 25, 200}}, true);
    assert_int_equal(grids.count, 1);
    assert_room_is_resolved(&grids, &house);
    bake_scene_free(&scene);
}

/* Returns the brightest lookup on the room's walls and 5 cm from them, with points concentrated near its corners. */
static float measure_leak(const bake_probes *probes, const room *target) {
    const bake_mat3 rotation = bake_turn_about_y(target->angle);
    float max_light = 0;
    for (uint32_t i = 0; i < 12000; i++) {
        float coordinates[3], normal[3] = {};
        for (uint32_t axis = 0; axis < 3; axis++) {
            const float u = 2 * convert_to_unit_float(hash_pair(axis, i)) - 1;
            coordinates[axis] = copysignf(cbrtf(fabsf(u)), u) * (get_component(target->half_size, axis) - 0.05F);
        }
        normal[i % 3] = i % 2 ? 1 : -1;
        if (i < 6000) coordinates[i % 3] = -normal[i % 3] * get_component(target->half_size, i % 3);
        const bake_vec3 point = transform_from_room(target, bake_v3(coordinates[0], coordinates[1], coordinates[2]));
        max_light = bake_maxf(
            max_light,
            bake_probes_irradiance(probes, point, bake_apply(&rotation, bake_v3(normal[0], normal[1], normal[2]))).x);
    }
    return max_light;
}

/* At a spacing of 1, some corners of a rotated room are in cells without a probe inside it. */
TEST(sealed_rooms_do_not_leak) {
    bake_environment environment = make_environment(1, evaluate_white_radiance);
    const room rooms[] = {{{0, 1.61F, 0}, {3, 1.5F, 2.5F}, 0.1F, 0.58F},
                          {{0.3F, 1.32F, 0}, {2, 1.3F, 3.5F}, 0.02F, 0.2F},
                          {{0, 1.45F, 0.2F}, {2.2F, 1.5F, 1.9F}, 0, 0.9F}};
    for (uint32_t i = 0; i < 3; i++) {
        bake_scene scene = make_empty_scene();
        add_room(&scene, &rooms[i]);
        add_ground(&scene, 5, 1);
        bake_probes_options options = bake_probes_default_options();
        options.spacing = i == 0 ? 1 : 0.5F;
        options.sample_count = 1;
        options.lighting = (bake_lighting){.sky = &environment};
        bake_probes probes;
        assert_ok(bake_probes_from_scene(&scene, &options, nullptr, &probes, nullptr));
        assert_close(measure_leak(&probes, &rooms[i]), 0, 0.01);
        assert_close(bake_probes_irradiance(&probes, bake_v3(4.9F, 2.5F, 4.9F), bake_v3(0, 1, 0)).x, 1, 0.05);
        bake_probes_free(&probes);
        bake_scene_free(&scene);
    }
    bake_environment_free(&environment);
}

/* The walk starts in the sun's shadow of the room, which only its nested grid resolves, and ends on open ground.
 * The light goes from 0 to 1 over one cell of at least 10 cm, so a step of 2 mm changes it by at most 0.03. */
TEST(nested_grids_are_continuous_and_keep_coarse_light_out_of_a_room) {
    bake_scene scene = make_empty_scene();
    const room house = {{7, 1.6F, -3}, {3, 1.5F, 2}, 0.1F, 0};
    add_room(&scene, &house);
    add_ground(&scene, 200, 1);
    bake_probes_options options = bake_probes_default_options();
    options.sample_count = 1;
    options.lighting =
        (bake_lighting){.sun = &(bake_light){.direction = {0.96F, -0.28F, 0}, .intensity = make_gray(BAKE_PI / 0.28)}};
    bake_probes probes;
    assert_ok(bake_probes_from_scene(&scene, &options, nullptr, &probes, nullptr));
    assert_true(probes.nested_count > 0);
    assert_close(measure_leak(&probes, &house), 0, 0.01);
    float previous = 0;
    for (uint32_t step = 0; step < 20000; step++) {
        const float light =
            bake_probes_irradiance(&probes, bake_v3(10.15F + 0.002F * (float)step, 0, -3), bake_v3(0, 1, 0)).x;
        assert_close(light, previous, 0.05);
        previous = light;
    }
    assert_close(previous, 1, 0.01);
    bake_probes_free(&probes);
    bake_scene_free(&scene);
}

/* The emitter covers 0.01% of the walls. With black walls, the center gets radiance x area / (pi distance^2). */
TEST(small_emitter_lights_a_room_whose_walls_face_outward) {
    bake_scene scene = make_empty_scene();
    add_box(&scene, make_gray(-2), make_gray(2), 1, false, make_gray(0));
    add_quad(&scene, bake_v3(-0.04F, 1.9F, -0.04F), bake_v3(0.08F, 0, 0), bake_v3(0, 0, 0.08F), 1, make_gray(0));
    scene.meshes[scene.mesh_count - 1].material.emission = make_gray(3000);
    bake_probes_options options = bake_probes_default_options();
    options.grid[0] = options.grid[1] = options.grid[2] = 3;
    bake_probes probes;
    assert_ok(bake_probes_from_scene(&scene, &options, nullptr, &probes, nullptr));
    for (uint32_t i = 0; i < 27; i++) assert_true(bake_probe_is_valid(&probes, i));
    assert_close(bake_probe_irradiance(&probes, 13, bake_v3(0, 1, 0)).x, 3000 * 0.0064 / (BAKE_PI * 1.9 * 1.9), 0.03);
    bake_probes_free(&probes);
    bake_scene_free(&scene);
}

TEST(bounds_without_surfaces_get_a_full_grid_and_ignore_distant_geometry) {
    bake_scene scene = make_empty_scene();
    add_box(&scene, make_gray(-2), make_gray(2), 1, true, make_gray(0.5));
    add_quad(&scene, bake_v3(1e19F, 0, 0), bake_v3(0, 1, 0), bake_v3(0, 0, 1), 1, make_gray(0.5));
    const bake_probes_options options = {.has_bounds = true, .bounds = {make_gray(-1.9), make_gray(1.9)}};
    traced_scene traced;
    probe_grids grids;
    assert_ok(init_traced_scene(&traced, &scene, options.bounds, nullptr, nullptr));
    assert_ok(place_grids(&traced, options.bounds, &options, nullptr, &grids, nullptr));
    assert_int_equal(grids.grids[0].grid[0] * grids.grids[0].grid[1] * grids.grids[0].grid[2], 4096);
    free_tracer(traced.tracer);
    bake_scene_free(&scene);
}

RUN_TESTS(T(small_emitter_lights_a_room_whose_walls_face_outward),
          T(bounds_without_surfaces_get_a_full_grid_and_ignore_distant_geometry),
          T(separate_buildings_get_fine_grids_at_any_scale), T(single_grid_covers_the_building_and_not_the_ground),
          T(sealed_rooms_do_not_leak), T(nested_grids_are_continuous_and_keep_coarse_light_out_of_a_room))
