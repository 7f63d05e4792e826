/* Compares baked fields with analytic distance functions. */
#pragma once
#include <bake/sdf.h>

#include "math/sampling.h"
#include "support.h"

/* Returns the exact signed distance, or NaN where it is not checked. */
typedef float distance_fn(bake_vec3 p);

static inline float compute_aabb_distance(bake_vec3 p, bake_vec3 min_corner, bake_vec3 max_corner) {
    const bake_vec3 excess = bake_max(bake_sub(min_corner, p), bake_sub(p, max_corner));
    return bake_length(bake_max(excess, make_gray(0))) + fminf(bake_largest(excess), 0);
}

static const bake_vec3 box_min = {-1, -0.5F, -0.75F}, box_max = {1, 0.5F, 0.75F};

static inline float compute_box_distance(bake_vec3 p) {
    return compute_aabb_distance(p, box_min, box_max);
}

static inline bake_sdf compute_sdf(bake_scene *scene, bake_sdf_options options, bake_run run) {
    bake_sdf sdf;
    assert_ok(bake_sdf_from_scene(scene, &options, &run, &sdf, nullptr));
    assert_true(bake_texture_texel_count(&sdf.distances) > 0);
    return sdf;
}

/* Rotates, scales and translates the scene, bakes it, checks every voxel and frees the scene. `extra_tolerance`, in
 * voxels, allows for the distance error that mesh defects cause. */
static inline bake_sdf_report check_transformed_sdf(bake_scene *scene, bake_sdf_options options,
                                                    distance_fn *expected_distance, float extra_tolerance, float scale,
                                                    float translation) {
    const bake_mat3 rotation = build_orthonormal_frame(bake_normalize(bake_v3(0.3F, 0.5F, 1)));
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        scene->instances[i].axes =
            (bake_mat3){bake_scale(rotation.x, scale), bake_scale(rotation.y, scale), bake_scale(rotation.z, scale)};
        scene->instances[i].origin = make_gray(translation);
    }
    bake_sdf sdf = compute_sdf(scene, options, (bake_run){});
    const bake_texture *volume = &sdf.distances;
    const double voxel_size = sdf.voxel_size / scale;
    size_t checked_count = 0;
    for (size_t i = 0; i < bake_texture_texel_count(volume); i++) {
        const size_t coordinates[3] = {i % volume->width, i / volume->width % volume->height,
                                       i / volume->width / volume->height};
        float world[3];
        for (int axis = 0; axis < 3; axis++)
            world[axis] =
                (float)((sdf.low[axis] - translation) / scale + ((double)coordinates[axis] + 0.5) * voxel_size);
        const bake_vec3 p = {world[0], world[1], world[2]};
        const double expected =
            expected_distance(bake_v3(bake_dot(p, rotation.x), bake_dot(p, rotation.y), bake_dot(p, rotation.z))) /
            voxel_size;
        if (isnan(expected)) continue;
        checked_count++;
        assert_close(volume->texels[i] / sdf.voxel_size, expected,
                     extra_tolerance + (fabs(expected) < 3 ? 0.002 : 0.1));
    }
    assert_true(checked_count > bake_texture_texel_count(volume) / 2);
    const bake_sdf_report report = sdf.report;
    bake_sdf_free(&sdf);
    bake_scene_free(scene);
    return report;
}

static inline bake_sdf_report check_sdf(bake_scene *scene, distance_fn *expected_distance, float extra_tolerance) {
    return check_transformed_sdf(scene, bake_sdf_default_options(), expected_distance, extra_tolerance, 1, 0);
}

static inline bake_scene make_box_scene(uint32_t cell_count, bool faces_inward) {
    bake_scene scene = make_empty_scene();
    add_box(&scene, box_min, box_max, cell_count, faces_inward, make_gray(1));
    return scene;
}

static inline void flip_triangle(const bake_mesh *mesh, size_t triangle) {
    uint32_t *corners = mesh->indices + 3 * triangle;
    const uint32_t first = corners[0];
    corners[0] = corners[1];
    corners[1] = first;
}
