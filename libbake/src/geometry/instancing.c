#include "geometry/instancing.h"

#include "core/memory.h"

static int compare_u64(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool *select_shared_meshes(const bake_scene *scene, uint64_t mesh_limit) {
    /* The high half is the number of triangles that a mesh's copies add, and the low half is its index. */
    uint64_t *keys = allocate_array(scene->mesh_count, sizeof *keys), total = 0;
    bool *is_shared = keys ? allocate_array(scene->mesh_count, sizeof *is_shared) : nullptr;
    if (is_shared) {
        for (uint32_t i = 0; i < scene->instance_count; i++) keys[scene->instances[i].mesh]++;
        for (uint32_t i = 0; i < scene->mesh_count; i++)
            keys[i] = (keys[i] ? keys[i] - 1 : 0) * scene->meshes[i].triangle_count << 32 | i;
        qsort(keys, scene->mesh_count, sizeof *keys, compare_u64);
        for (uint32_t i = 0; i < scene->mesh_count; i++) {
            total += keys[i] >> 32;
            is_shared[(uint32_t)keys[i]] = keys[i] >> 32 > mesh_limit || total > MAX_TOTAL_COPIED_TRIANGLES;
        }
    }
    free(keys);
    return is_shared;
}
