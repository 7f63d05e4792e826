/* The connected components of a mesh, in which triangles that share a position are connected. */
#pragma once
#include <bake/scene.h>

#include "geometry/topology.h"

typedef struct mesh_components {
    uint32_t count;
    uint32_t *ids;            /* For each triangle. */
    bake_box *bounds;         /* For each component, in object space. */
    vertex_adjacency members; /* Lists the triangles of each component. */
} mesh_components;

/* Returns the components of each mesh that has an instance, or nullptr if allocation fails. */
mesh_components *find_scene_components(const bake_scene *scene);
void free_scene_components(const bake_scene *scene, mesh_components *components);

/* Whether no edge that is baked exceeds `fraction` of the smallest component's extent. */
bool is_finely_tessellated(const bake_scene *scene, const mesh_components *components, float fraction);

/* The longest side of an object-space box's bounds in world space. */
float compute_world_extent(const bake_instance *instance, bake_box box);
