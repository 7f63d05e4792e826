#pragma once
#include <bake/scene.h>

/* Whether there is a punctual light or an emissive material. `sun` is optional. */
static inline bool has_light_sources(const bake_scene *scene, const bake_light *sun) {
    bool found = sun || scene->light_count > 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++) found |= bake_largest(scene->meshes[i].material.emission) > 0;
    return found;
}
