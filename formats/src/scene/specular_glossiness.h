/* Converts KHR_materials_pbrSpecularGlossiness to base color, metalness and roughness. */
#pragma once
#include <bake/scene.h>

#include <cjson/cJSON.h>

#define GLTF_SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

/* `material` has the diffuse factor and texture as its base color. If a new color texture is needed, it goes to
 * `storage`. Roughness and metalness become the means over the textures. */
bake_status convert_specular_glossiness(const cJSON *extension, const bake_map *specular_map, bake_material *material,
                                        bake_bitmap *storage, bake_error *error);
