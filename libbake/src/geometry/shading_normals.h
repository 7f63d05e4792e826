/* The vertex normals of bake_surface_from_scene, interpolated over a scene that is not flattened. */
#pragma once
#include <bake/scene.h>

typedef struct instance_normals instance_normals;

typedef struct shading_normals {
    const bake_scene *scene;
    instance_normals *instances;
} shading_normals;

/* Generates the normals that meshes lack. Those of a mesh with too many instances to copy (see select_shared_meshes)
 * are generated once, in object space, so they are not smoothed across instances, and a non-uniform scale does not move
 * their creases. `scene` has passed compute_scene_bounds. Call free_shading_normals even on failure. */
bake_status init_shading_normals(shading_normals *normals, const bake_scene *scene, bake_error *error);
void free_shading_normals(shading_normals *normals);

/* Returns a unit vector in world space, or zero for an occluder. `u` and `v` weight the second and third corner. */
bake_vec3 interpolate_shading_normal(const shading_normals *normals, uint32_t instance_index, uint32_t triangle,
                                     float u, float v);
