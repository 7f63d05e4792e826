/* Decides which meshes are copied for each of their instances, and which are shared. */
#pragma once
#include <bake/scene.h>

/* The limit on the triangles that the copies of all meshes add to a scene. */
constexpr uint64_t MAX_TOTAL_COPIED_TRIANGLES = 500000;

/* Returns a flag for each mesh that is true if its instances must share it, or nullptr if allocation fails. The copies
 * of any other mesh add at most `mesh_limit` triangles. Release the flags with free(). */
bool *select_shared_meshes(const bake_scene *scene, uint64_t mesh_limit);
