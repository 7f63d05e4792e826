/* The state that the steps of importing a document share. */
#pragma once
#include "core/memory.h"
#include "gltf/document.h"
#include "gltf/node_tree.h"
#include "io/json.h"
#include "math/scalar.h"
#include "scene/import_options.h"
#include "scene/texture_cache.h"

typedef enum node_role { ROLE_BAKED, ROLE_OCCLUDER, ROLE_EXCLUDED, ROLE_COUNT } node_role;

/* Where an instance comes from. */
typedef struct instance_source {
    uint32_t node, primitive, gpu_instance;
} instance_source;

typedef struct imported_material {
    bake_material material;
    uint32_t uv_sets[2]; /* The TEXCOORD sets that become a mesh's uvs and second_uvs. */
    bool is_used, uses_alpha;
    bake_map specular; /* Of KHR_materials_pbrSpecularGlossiness. */
} imported_material;

typedef struct scene_import {
    gltf_document *document;
    const scene_options *options;
    uint32_t file_node_count; /* Later nodes only convert the axes and the unit, and match no pattern. */
    bake_scene *scene;
    node_tree tree;
    node_role *roles;               /* By node index. */
    uint32_t source_accessor_count; /* Later accessors hold the data of an earlier bake. */
    texture_cache textures;
    imported_material *materials; /* By material index, and then one for primitives without a material. */
    dynamic_array sources;        /* Of instance_source, for each of the scene's instances. */
    dynamic_array primitives;     /* Of cJSON pointers, for each of the scene's meshes. */
} scene_import;

static inline const cJSON *get_mesh_primitive(const scene_import *import, uint32_t mesh) {
    return ((const cJSON **)import->primitives.items)[mesh];
}

/* Returns an index into import->materials. */
static inline uint32_t get_material_slot(const scene_import *import, const cJSON *primitive) {
    return min_u32(gltf_get_index(import->document, GLTF_MATERIALS, json_get(primitive, "material")),
                   import->document->counts[GLTF_MATERIALS]);
}
