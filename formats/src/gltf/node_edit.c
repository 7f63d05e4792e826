#include "gltf/node_edit.h"

#include "gltf/node_tree.h"

#include <string.h>

/* A channel without a target node is valid, and is ignored. */
static void retarget_channels(cJSON *channels, uint32_t node, uint32_t first_heir, uint32_t heir_count) {
    for (const cJSON *channel = json_get_first(channels); channel; channel = channel->next) {
        cJSON *target = json_get(channel, "target");
        if (json_get_number(target, "node", -1) != node || strcmp(json_get_string(target, "path"), "weights") != 0)
            continue;
        for (uint32_t i = 1; i < heir_count; i++) {
            cJSON *copy = cJSON_Duplicate(channel, true);
            json_set_number(json_get(copy, "target"), "node", first_heir + i);
            cJSON_AddItemToArray(channels, copy);
        }
        json_set(target, "node", heir_count ? cJSON_CreateNumber(first_heir) : nullptr);
    }
}

void detach_mesh(const gltf_document *document, uint32_t node, uint32_t first_heir, uint32_t heir_count) {
    cJSON *json = document->items[GLTF_NODES][node];
    const cJSON *mesh = gltf_get_item(document, GLTF_MESHES, json_get(json, "mesh"));
    const bool has_targets = json_get(json_get_first(json_get(mesh, "primitives")), "targets") != nullptr;
    for (const cJSON *animation = json_get_first(json_get(document->json, "animations")); has_targets && animation;
         animation = animation->next)
        retarget_channels(json_get(animation, "channels"), node, first_heir, heir_count);
    json_set(json, "mesh", nullptr);
    json_set(json, "skin", nullptr);
    json_set(json, "weights", nullptr);
    gltf_remove_extension(json, GLTF_INSTANCING);
}

void drop_unused_instancing(const gltf_document *document) {
    for (uint32_t i = 0; i < document->counts[GLTF_NODES]; i++)
        if (gltf_get_extension(document->items[GLTF_NODES][i], GLTF_INSTANCING)) return;
    cJSON *required = json_get(document->json, "extensionsRequired"), *entry = json_get_first(required);
    while (entry && !(cJSON_IsString(entry) && strcmp(entry->valuestring, GLTF_INSTANCING) == 0)) entry = entry->next;
    if (!entry) return;
    cJSON_Delete(cJSON_DetachItemViaPointer(required, entry));
    if (!json_get_first(required)) json_set(document->json, "extensionsRequired", nullptr);
}
