#include <bake/surface.h>

#include "geometry/instancing.h"
#include "geometry/shading_normals.h"
#include "geometry/transform.h"
#include "support.h"

/* Compares the normals of the first `instance_count` instances with those of their flattened surface. */
static void assert_normals_match_surface(const bake_scene *scene, uint32_t instance_count, double tolerance) {
    shading_normals normals;
    assert_ok(init_shading_normals(&normals, scene, nullptr));
    bake_scene prefix = *scene;
    prefix.instance_count = instance_count;
    bake_surface surface;
    assert_ok(bake_surface_from_scene(&prefix, &surface, nullptr));
    assert_int_equal(surface.part_count, instance_count);
    for (const bake_part *part = surface.parts; part < surface.parts + surface.part_count; part++) {
        const bake_vec3 weights =
            is_mirrored(&scene->instances[part->instance]) ? bake_v3(0.1F, 0.6F, 0.3F) : bake_v3(0.1F, 0.3F, 0.6F);
        for (size_t i = part->first_triangle; i < part->first_triangle + part->triangle_count; i++) {
            const uint32_t *indices = surface.indices + 3 * i;
            const bake_mat3 corners = {surface.normals[indices[0]], surface.normals[indices[1]],
                                       surface.normals[indices[2]]};
            assert_close_vec3(
                interpolate_shading_normal(&normals, part->instance, surface.source_triangles[i], 0.3F, 0.6F),
                bake_normalize(bake_apply(&corners, weights)), tolerance);
        }
    }
    bake_surface_free(&surface);
    free_shading_normals(&normals);
}

TEST(copied_instances_match_the_surface_across_edges_and_under_shear) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(0), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1));
    add_quad(&scene, make_gray(0), bake_v3(0, 1, 0), bake_v3(-1, 0, -1), 1, make_gray(1));
    for (uint32_t mesh = 2; mesh < 4; mesh++) {
        add_sphere(&scene, make_gray(5 * mesh), 1, (float)BAKE_PI, 4, false, make_gray(1));
        add_instance(&scene, mesh)->axes.x = bake_v3(-3, 1, 0);
    }
    bake_mesh *mesh = &scene.meshes[3];
    mesh->normals = calloc(mesh->vertex_count, sizeof(bake_vec3));
    for (uint32_t i = 0; i < mesh->vertex_count; i += 2) mesh->normals[i] = bake_v3(1, (float)i, i % 4 ? 2 : NAN);
    assert_normals_match_surface(&scene, scene.instance_count, 1e-6);
    bake_scene_free(&scene);
}

TEST(shared_instances_match_the_surface_under_rotation_and_mirroring) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, (float)BAKE_PI, 20, false, make_gray(1));
    for (uint32_t i = 1; i < 400; i++) {
        bake_instance *instance = add_instance(&scene, 0);
        instance->axes = bake_turn_about_y((float)i);
        instance->axes.y.y = i % 2 ? -1 : 1;
        instance->origin.x = 3 * (float)i;
    }
    bool *is_shared = select_shared_meshes(&scene, MAX_TOTAL_COPIED_TRIANGLES);
    assert_true(is_shared[0]);
    free(is_shared);
    assert_normals_match_surface(&scene, 3, 1e-4);
    bake_scene_free(&scene);
}

TEST(copies_of_many_meshes_share_one_limit) {
    bake_mesh meshes[20] = {};
    bake_instance instances[40] = {};
    for (uint32_t i = 0; i < 40; i++) instances[i].mesh = i / 2;
    for (uint32_t i = 0; i < 20; i++) meshes[i].triangle_count = 99000 - i;
    instances[1].mesh = 1; /* Mesh 0 has one instance, and mesh 1 has three. */
    bool *is_shared = select_shared_meshes(
        &(bake_scene){.mesh_count = 20, .instance_count = 40, .meshes = meshes, .instances = instances}, 100000);
    for (uint32_t i = 0; i < 20; i++)
        assert_int_equal(is_shared[i], i > 0 && i < 20 - MAX_TOTAL_COPIED_TRIANGLES / 99000);
    free(is_shared);
}

RUN_TESTS(T(copied_instances_match_the_surface_across_edges_and_under_shear),
          T(shared_instances_match_the_surface_under_rotation_and_mirroring), T(copies_of_many_meshes_share_one_limit))
