#include <bake/surface.h>

#include "geometry/triangle.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

/* Frees `scene`. */
static bake_surface convert_to_surface(bake_scene *scene) {
    bake_surface surface;
    assert_ok(bake_surface_from_scene(scene, &surface, nullptr));
    bake_scene_free(scene);
    return surface;
}

TEST(sphere_is_welded_and_smooth_at_any_scale) {
    for (int exponent = -20; exponent <= 20; exponent += 20) {
        const float radius = powf(10, (float)exponent);
        bake_scene scene = make_empty_scene();
        add_sphere(&scene, make_gray(0), radius, (float)BAKE_PI, 16, false, make_gray(1));
        bake_surface surface = convert_to_surface(&scene);
        assert_int_equal(surface.vertex_count, 15 * 32 + 2);
        assert_int_equal(surface.triangle_count, 15 * 32 * 2);
        for (uint32_t i = 0; i < surface.vertex_count; i++)
            assert_close_vec3(surface.normals[i], bake_scale(surface.positions[i], 1 / radius), 0.01);
        bake_surface_free(&surface);
    }
}

/* Two quads in separate instances share an edge. */
TEST(normals_split_at_creases_above_sixty_degrees) {
    for (int degrees = 58; degrees <= 62; degrees += 4) {
        const float angle = (float)(degrees * BAKE_PI / 180), expected = degrees < 60 ? angle / 2 : 0;
        bake_scene scene = make_empty_scene();
        add_quad(&scene, make_gray(0), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1));
        add_quad(&scene, make_gray(0), bake_v3(0, 1, 0), bake_v3(-cosf(angle), 0, -sinf(angle)), 1, make_gray(1));
        bake_surface surface = convert_to_surface(&scene);
        assert_close_vec3(surface.positions[0], make_gray(0), 0);
        assert_close_vec3(surface.normals[0], bake_v3(-sinf(expected), 0, cosf(expected)), 1e-5);
        bake_surface_free(&surface);
    }
}

TEST(mirrored_nonuniform_scale_preserves_orientation) {
    bake_scene scene = make_empty_scene();
    bake_instance *instance = add_sphere(&scene, make_gray(0), 1, (float)BAKE_PI, 24, false, make_gray(1));
    bake_mesh *mesh = &scene.meshes[0];
    mesh->normals = calloc(mesh->vertex_count, sizeof(bake_vec3));
    memcpy(mesh->normals, mesh->positions, mesh->vertex_count * sizeof(bake_vec3));
    instance->axes.x = bake_v3(-2, 0, 0);
    instance->origin = bake_v3(0, 5, 0);
    bake_surface surface = convert_to_surface(&scene);
    assert_int_equal(surface.triangle_count, 23 * 48 * 2);
    for (size_t i = 0; i < surface.triangle_count; i++) {
        const uint32_t *corners = surface.indices + 3 * i;
        const bake_vec3 p = surface.positions[corners[0]], normal = surface.normals[corners[0]];
        assert_close_vec3(normal, bake_normalize(bake_v3(p.x / 4, p.y - 5, p.z)), 1e-5);
        assert_true(bake_dot(normal, compute_triangle_normal(p, surface.positions[corners[1]],
                                                             surface.positions[corners[2]])) > 0.9);
    }
    bake_surface_free(&surface);
}

static void assert_rejected(const bake_scene *scene, const char *expected_message) {
    bake_surface surface;
    bake_error error;
    assert_int_equal(bake_surface_from_scene(scene, &surface, &error), BAKE_ERROR_DATA);
    assert_non_null(strstr(error.message, expected_message));
    assert_null(surface.positions);
}

TEST(invalid_scenes_are_rejected) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(0), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1))->occluder = true;
    assert_rejected(&scene, "no triangles");
    scene.meshes[0].positions[1].y = NAN;
    assert_rejected(&scene, "NaN");
    scene.meshes[0].indices[0] = 4;
    assert_rejected(&scene, "vertex index 4 is out of range (vertex_count is 4)");
    bake_scene_free(&scene);
}

RUN_TESTS(T(sphere_is_welded_and_smooth_at_any_scale), T(normals_split_at_creases_above_sixty_degrees),
          T(mirrored_nonuniform_scale_preserves_orientation), T(invalid_scenes_are_rejected))
