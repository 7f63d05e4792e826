#include "scene/extensions.h"

#include "core/status.h"
#include "gltf/glb_layout.h"
#include "gltf/node_tree.h"
#include "gltf/primitive.h"

#include <string.h>

static const char *const read_extensions[] = {GLB_EXTENSION,
                                              GLTF_DRACO,
                                              GLTF_INSTANCING,
                                              GLTF_PUNCTUAL_LIGHTS,
                                              "EXT_meshopt_compression",
                                              "KHR_meshopt_compression",
                                              "KHR_mesh_quantization",
                                              "KHR_node_visibility",
                                              "KHR_texture_transform",
                                              "KHR_texture_basisu",
                                              "EXT_texture_webp",
                                              "EXT_texture_avif",
                                              "KHR_materials_emissive_strength",
                                              "KHR_materials_pbrSpecularGlossiness",
                                              "KHR_materials_transmission",
                                              "KHR_materials_unlit",
                                              nullptr};

/* These change neither the geometry nor the diffuse light in the default pose. Each stands for all names that start
 * with it. */
static const char *const irrelevant_extensions[] = {"KHR_materials_specular",
                                                    "KHR_materials_clearcoat",
                                                    "KHR_materials_sheen",
                                                    "KHR_materials_anisotropy",
                                                    "KHR_materials_iridescence",
                                                    "KHR_materials_ior",
                                                    "KHR_materials_dispersion",
                                                    "KHR_materials_variants",
                                                    "KHR_xmp",
                                                    "KHR_animation_pointer",
                                                    "KHR_interactivity",
                                                    "KHR_node_selectability",
                                                    "KHR_node_hoverability",
                                                    "KHR_audio",
                                                    "KHR_physics",
                                                    "KHR_implicit_shapes",
                                                    "MSFT_lod",
                                                    "EXT_mesh_features",
                                                    "EXT_instance_features",
                                                    "EXT_structural_metadata",
                                                    nullptr};

static bool is_listed(const char *name, const char *const *list, bool matches_prefix) {
    while (*list && strncmp(name, *list, strlen(*list) + !matches_prefix) != 0) list++;
    return *list != nullptr;
}

/* cJSON limits the depth of the recursion. */
static bool uses_extension(const cJSON *item, const char *name) {
    if (cJSON_IsObject(item) && gltf_get_extension(item, name)) return true;
    for (const cJSON *child = json_get_first(item); child; child = child->next)
        if (uses_extension(child, name)) return true;
    return false;
}

/* An extension that no object carries may relax any rule, as KHR_mesh_quantization does. */
static bool can_change_bake(const cJSON *root, const char *name, scene_detail detail) {
    static const char *const unread_lists[] = {"asset", "cameras", "animations", nullptr}, *const material_lists[] = {
                                                                                               "materials", "textures",
                                                                                               "images", "samplers",
                                                                                               nullptr};
    if (is_listed(name, read_extensions, false) || is_listed(name, irrelevant_extensions, true)) return false;
    if (detail < DETAIL_EMISSION && strstr(name, "_lights_")) return false;
    bool is_used = false;
    for (const cJSON *list = root->child; list; list = list->next) {
        if (!uses_extension(list, name)) continue;
        if (!is_listed(list->string, unread_lists, false) &&
            !(detail == DETAIL_GEOMETRY && is_listed(list->string, material_lists, false)))
            return true;
        is_used = true;
    }
    return !is_used;
}

bake_status check_extensions(const gltf_document *document, scene_detail detail, bake_error *error) {
    constexpr int MAX_EXTENSION_COUNT = 256;
    for (int is_required = 1; is_required >= 0; is_required--) {
        const cJSON *names = json_get(document->json, is_required ? "extensionsRequired" : "extensionsUsed"), *entry;
        if (cJSON_GetArraySize(names) > MAX_EXTENSION_COUNT)
            return set_error(error, BAKE_ERROR_DATA, "it lists more than %d extensions", MAX_EXTENSION_COUNT);
        cJSON_ArrayForEach(entry, names) {
            if (!cJSON_IsString(entry) || !can_change_bake(document->json, entry->valuestring, detail)) continue;
            /* Glass is thin in every bake, whether or not the file insists on its volume. */
            if (is_required && strcmp(entry->valuestring, "KHR_materials_volume") != 0)
                return set_error(error, BAKE_ERROR_DATA, "it needs %s, which bake cannot read; export it without that",
                                 entry->valuestring);
            if (!is_required)
                report_warning(document->context, "%s: %s is not read, so the bake is as without it", document->path,
                               entry->valuestring);
        }
    }
    return BAKE_OK;
}
