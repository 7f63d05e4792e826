/* Embree's builder constructs the BVHs, and owns their memory. */
#include "bakers/wavelet/occluder_bvh.h"

#include "bakers/wavelet/occluder_lod.h"
#include "core/memory.h"
#include "core/status.h"
#include "geometry/triangle.h"
#include "raytrace/bvh_build.h"

#include <stdlib.h>
#include <string.h>

struct occluder_storage {
    RTCDevice device;
    RTCBVH bvhs[2];
};

static void *allocate_node(RTCThreadLocalAllocator allocator, size_t size) {
    return memset(rtcThreadLocalAlloc(allocator, size, alignof(occluder_node)), 0, size);
}

static void *create_node(RTCThreadLocalAllocator allocator, unsigned child_count, void *) {
    occluder_node *node = allocate_node(allocator, sizeof *node);
    node->count = (int32_t)child_count;
    return node;
}

static void set_children(void *node, void **children, unsigned count, void *) {
    for (unsigned i = 0; i < count; i++) ((occluder_node *)node)->children[i] = children[i];
}

static void set_bounds(void *memory, const struct RTCBounds **bounds, unsigned count, void *) {
    occluder_node *node = memory;
    for (unsigned i = 0; i < count; i++) {
        set_lane(node->low, i, bake_v3(bounds[i]->lower_x, bounds[i]->lower_y, bounds[i]->lower_z));
        set_lane(node->high, i, bake_v3(bounds[i]->upper_x, bounds[i]->upper_y, bounds[i]->upper_z));
    }
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *primitives, size_t count,
                         void *user) {
    occluder_leaf *leaf = allocate_node(allocator, sizeof *leaf);
    leaf->count = -(int32_t)count;
    for (size_t i = 0; i < count; i++) {
        const bake_mat3 corners = get_triangle_vertices(user, primitives[i].geomID, primitives[i].primID);
        set_lane(leaf->corners[0], i, corners.x);
        set_lane(leaf->corners[1], i, corners.y);
        set_lane(leaf->corners[2], i, corners.z);
    }
    return leaf;
}

static bool collect_primitives(const traced_scene *scene, bool translucent, dynamic_array *out) {
    for (uint32_t i = 0; i < scene->source->instance_count; i++) {
        const bake_mesh *mesh = &scene->source->meshes[scene->source->instances[i].mesh];
        if (is_translucent(mesh) != translucent) continue;
        for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
            const bake_mat3 vertices = get_triangle_vertices(scene->tracer, i, triangle);
            if (bake_length(compute_triangle_normal(vertices.x, vertices.y, vertices.z)) == 0) continue;
            if (out->items)
                ((struct RTCBuildPrimitive *)out->items)[out->count] = make_build_primitive(&vertices, i, triangle);
            out->count++;
        }
    }
    return out->count > 0;
}

static bake_status build_bvh(const traced_scene *scene, occluder_storage *storage, bool translucent,
                             const bake_run *run, occluder_node **root, bake_error *error) {
    dynamic_array primitives = {};
    if (!collect_primitives(scene, translucent, &primitives)) return BAKE_OK;
    primitives = (dynamic_array){
        .items = aligned_alloc(alignof(struct RTCBuildPrimitive), primitives.count * sizeof(struct RTCBuildPrimitive))};
    if (!primitives.items) return set_memory_error(error);
    collect_primitives(scene, translucent, &primitives);

    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.maxDepth = 64;
    arguments.maxBranchingFactor = arguments.minLeafSize = arguments.maxLeafSize = arguments.sahBlockSize = BVH_WIDTH;
    arguments.bvh = storage->bvhs[translucent] = rtcNewBVH(storage->device);
    arguments.primitives = primitives.items;
    arguments.primitiveCount = arguments.primitiveArrayCapacity = primitives.count;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_bounds;
    arguments.createLeaf = create_leaf;
    arguments.userPtr = scene->tracer;
    void *built_root;
    const bake_status status = build_custom_bvh(storage->device, &arguments, run, &built_root, error);
    *root = built_root;
    free(primitives.items);
    return status;
}

bake_status build_occluder_bvhs(const traced_scene *scene, const bake_run *run, occluder_bvhs *out, bake_error *error) {
    *out = (occluder_bvhs){.storage = calloc(1, sizeof *out->storage)};
    if (out->storage) out->storage->device = create_embree_device();
    if (!out->storage || !out->storage->device) return set_memory_error(error);
    TRY(build_bvh(scene, out->storage, false, run, &out->opaque, error));
    TRY(build_occluder_lods(out->opaque, run, error));
    return build_bvh(scene, out->storage, true, run, &out->translucent, error);
}

void free_occluder_bvhs(occluder_bvhs *occluders) {
    if (!occluders->storage) return;
    free_occluder_lods(occluders->opaque);
    for (int i = 0; i < 2; i++)
        if (occluders->storage->bvhs[i]) rtcReleaseBVH(occluders->storage->bvhs[i]);
    if (occluders->storage->device) rtcReleaseDevice(occluders->storage->device);
    free(occluders->storage);
}
