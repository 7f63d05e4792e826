/* Embree's builder chooses the BVH topology, and each node then gets a box oriented along its triangles. */
#include "bakers/sdf/bvh.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"
#include "raytrace/bvh_build.h"

#include <stdlib.h>

/* Fitting a box reads all of a node's triangles, and large nodes are seldom flat. */
constexpr int LEAF_SIZE = 4;
constexpr int MAX_OBB_TRIANGLES = 512;
constexpr int TASK_SIZE = 2048;

typedef struct built_node {
    struct built_node *children[2];
    uint32_t count, triangles[LEAF_SIZE];
} built_node;

static void *create_node(RTCThreadLocalAllocator allocator, unsigned, void *) {
    built_node *node = rtcThreadLocalAlloc(allocator, sizeof *node, alignof(built_node));
    node->count = 0;
    return node;
}

static void set_children(void *node, void **children, unsigned count, void *) {
    for (unsigned i = 0; i < count; i++) ((built_node *)node)->children[i] = children[i];
}

static void ignore_bounds(void *, const struct RTCBounds **, unsigned, void *) {
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *primitives, size_t count,
                         void *user) {
    built_node *leaf = create_node(allocator, 0, user);
    for (; leaf->count < count; leaf->count++) leaf->triangles[leaf->count] = primitives[leaf->count].primID;
    return leaf;
}

static uint32_t count_nodes(const built_node *node) {
    return node->count ? 1 : 1 + count_nodes(node->children[0]) + count_nodes(node->children[1]);
}

static void copy_topology(const built_node *source, uint32_t index, distance_bvh *bvh) {
    const uint32_t link = source->count ? bvh->triangle_count : bvh->node_count;
    bvh->nodes[index].first = link & 0x1fffffff;
    bvh->nodes[index].triangle_count = source->count & 7;
    for (uint32_t i = 0; i < source->count; i++) bvh->source_indices[bvh->triangle_count++] = source->triangles[i];
    if (source->count == 0) {
        bvh->node_count += 2;
        copy_topology(source->children[0], link, bvh);
        copy_topology(source->children[1], link + 1, bvh);
    }
}

static bake_mat3 get_vertices(const bake_surface *mesh, size_t triangle) {
    const uint32_t *indices = mesh->indices + 3 * triangle;
    return (bake_mat3){mesh->positions[indices[0]], mesh->positions[indices[1]], mesh->positions[indices[2]]};
}

static struct RTCBuildArguments make_build_arguments(RTCBVH builder, const bake_surface *mesh,
                                                     const uint32_t *triangle_indices, uint32_t count,
                                                     struct RTCBuildPrimitive *primitives) {
    for (uint32_t i = 0; i < count; i++) {
        const bake_mat3 vertices = get_vertices(mesh, triangle_indices[i]);
        primitives[i] = make_build_primitive(&vertices, 0, triangle_indices[i]);
    }
    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = RTC_BUILD_QUALITY_MEDIUM;
    arguments.maxDepth = MAX_BVH_DEPTH;
    arguments.minLeafSize = arguments.maxLeafSize = LEAF_SIZE;
    arguments.bvh = builder;
    arguments.primitives = primitives;
    arguments.primitiveCount = arguments.primitiveArrayCapacity = count;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = ignore_bounds;
    arguments.createLeaf = create_leaf;
    return arguments;
}

static bool create_from_topology(const built_node *root, uint32_t triangle_count, distance_bvh *bvh) {
    const uint32_t node_count = count_nodes(root);
    bvh->nodes = allocate_array(node_count, sizeof *bvh->nodes);
    bvh->dipoles = allocate_array(node_count, sizeof *bvh->dipoles);
    bvh->source_indices = allocate_array(triangle_count, sizeof *bvh->source_indices);
    if (!bvh->nodes || !bvh->dipoles || !bvh->source_indices) return false;
    bvh->node_count = 1;
    copy_topology(root, 0, bvh);
    return true;
}

bake_status build_bvh_topology(const bake_surface *mesh, const uint32_t *triangle_indices, uint32_t count,
                               const bake_run *run, distance_bvh *out, bake_error *error) {
    *out = (distance_bvh){};
    struct RTCBuildPrimitive *primitives = aligned_alloc(alignof(struct RTCBuildPrimitive), count * sizeof *primitives);
    RTCDevice device = create_embree_device();
    RTCBVH builder = device ? rtcNewBVH(device) : nullptr;
    bake_status status = builder && primitives ? BAKE_OK : set_memory_error(error);
    void *root = nullptr;
    if (status == BAKE_OK) {
        const struct RTCBuildArguments arguments =
            make_build_arguments(builder, mesh, triangle_indices, count, primitives);
        status = build_custom_bvh(device, &arguments, run, &root, error);
    }
    free(primitives);
    if (status == BAKE_OK && !create_from_topology(root, count, out)) status = set_memory_error(error);
    if (builder) rtcReleaseBVH(builder);
    if (device) rtcReleaseDevice(device);
    return status;
}

typedef struct triangle_range {
    uint32_t first, count;
} triangle_range;

typedef struct fit_job {
    const bake_surface *mesh;
    distance_bvh *bvh;
    triangle_range *ranges; /* For each node. */
    bake_mat3 *corners;     /* For each of the tree's triangles. */
} fit_job;

/* Returns a unit vector perpendicular to `axis`, along a world axis if possible. */
static bake_vec3 find_perpendicular(bake_vec3 axis) {
    const bake_vec3 magnitude = bake_abs(axis);
    return bake_normalize(bake_cross(axis, magnitude.x <= magnitude.y && magnitude.x <= magnitude.z ? bake_v3(1, 0, 0)
                                           : magnitude.y <= magnitude.z ? bake_v3(0, 1, 0)
                                                                        : bake_v3(0, 0, 1)));
}

static local_triangle make_local_triangle(bake_mat3 vertices) {
    for (int rotation = 0; rotation < 2; rotation++) {
        const bake_vec3 base = bake_sub(vertices.y, vertices.x), second = bake_sub(vertices.z, vertices.y),
                        third = bake_sub(vertices.x, vertices.z);
        if (bake_dot(base, base) < bake_maxf(bake_dot(second, second), bake_dot(third, third)))
            vertices = (bake_mat3){vertices.y, vertices.z, vertices.x};
    }
    const bake_vec3 base = bake_sub(vertices.y, vertices.x), to_apex = bake_sub(vertices.z, vertices.x);
    bake_vec3 tangent = bake_normalize(base);
    if (bake_dot(tangent, tangent) == 0) tangent = bake_v3(1, 0, 0);
    /* For a sliver the inner cross product is dominated by rounding; the outer one still makes the frame orthogonal. */
    bake_vec3 bitangent = bake_normalize(bake_cross(bake_cross(tangent, to_apex), tangent));
    if (!(fabsf(bake_dot(bitangent, tangent)) < 1e-5F && bake_dot(bitangent, bitangent) > 0))
        bitangent = find_perpendicular(tangent);
    const bake_vec3 normal = bake_cross(tangent, bitangent);
    const float length = bake_dot(base, tangent);
    return (local_triangle){
        {{tangent, bitangent, normal},
         {-bake_dot(tangent, vertices.x), -bake_dot(bitangent, vertices.x), -bake_dot(normal, vertices.x)}},
        length,
        bake_clampf(bake_dot(to_apex, tangent), 0, length),
        bake_maxf(bake_dot(to_apex, bitangent), 0),
        0};
}

static bake_status make_triangles_task(void *user, size_t item, uint32_t, bake_error *) {
    const fit_job *job = user;
    const uint32_t first = (uint32_t)item * TASK_SIZE, end = min_u32(first + TASK_SIZE, job->bvh->triangle_count);
    /* A loop of its own, so that its cache misses overlap. */
    for (uint32_t i = first; i < end; i++) job->corners[i] = get_vertices(job->mesh, job->bvh->source_indices[i]);
    for (uint32_t i = first; i < end; i++) job->bvh->triangles[i] = make_local_triangle(job->corners[i]);
    return BAKE_OK;
}

static void set_box(bvh_node *node, const bake_mat3 *axes, bake_box box) {
    const bake_vec3 center = bake_box_center(box), half = bake_sub(box.high, center);
    node->frame = (local_frame){{axes->x, axes->y, axes->z}, {-center.x, -center.y, -center.z}};
    node->half_extents[0] = half.x;
    node->half_extents[1] = half.y;
    node->half_extents[2] = half.z;
}

static void fit_oriented_box(const fit_job *job, uint32_t index) {
    const triangle_range range = job->ranges[index];
    const local_triangle *triangles = job->bvh->triangles + range.first;
    /* Winding may be inconsistent, so each normal is flipped to agree with the running sum. */
    bake_vec3 sum = bake_scale(triangles->frame.axes[2], 1e-12F);
    for (const local_triangle *triangle = triangles; triangle < triangles + range.count; triangle++)
        sum = bake_add_scaled(sum, triangle->frame.axes[2],
                              copysignf(get_local_triangle_area(triangle), bake_dot(sum, triangle->frame.axes[2])));
    const bake_vec3 normal = bake_normalize(sum), tangent = find_perpendicular(normal);
    const bake_mat3 axes = {tangent, bake_cross(normal, tangent), normal};
    bake_box box = bake_box_empty();
    const bake_vec3 *corners = (const bake_vec3 *)&job->corners[range.first];
    for (size_t i = 0; i < (size_t)3 * range.count; i++)
        box = bake_box_with(box, bake_apply_transposed(&axes, corners[i]));
    set_box(&job->bvh->nodes[index], &axes, box);
}

static bake_status fit_task(void *user, size_t item, uint32_t, bake_error *) {
    const fit_job *job = user;
    for (size_t i = item * TASK_SIZE; i < (item + 1) * TASK_SIZE && i < job->bvh->node_count; i++)
        if (job->ranges[i].count <= MAX_OBB_TRIANGLES) fit_oriented_box(job, (uint32_t)i);
    return BAKE_OK;
}

/* Sets AABBs on the nodes above MAX_OBB_TRIANGLES, and returns the AABB of node `index`. */
static bake_box fit_axis_aligned_boxes(const fit_job *job, uint32_t index) {
    const triangle_range range = job->ranges[index];
    bvh_node *node = &job->bvh->nodes[index];
    bake_box box = bake_box_empty();
    if (range.count <= MAX_OBB_TRIANGLES) {
        for (size_t i = 0; i < (size_t)3 * range.count; i++)
            box = bake_box_with(box, ((const bake_vec3 *)&job->corners[range.first])[i]);
        return box;
    }
    for (uint32_t i = 0; i < 2; i++) box = bake_box_union(box, fit_axis_aligned_boxes(job, node->first + i));
    set_box(node, &(bake_mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, box);
    return box;
}

static bake_status fit_nodes(fit_job *job, const bake_run *run, bake_error *error) {
    const distance_bvh *bvh = job->bvh;
    if (!bvh->triangles || !job->corners || !job->ranges) return set_memory_error(error);
    for (uint32_t i = bvh->node_count; i-- > 0;) {
        const uint32_t first = bvh->nodes[i].first, count = bvh->nodes[i].triangle_count;
        job->ranges[i] =
            count ? (triangle_range){first, count}
                  : (triangle_range){job->ranges[first].first, job->ranges[first].count + job->ranges[first + 1].count};
    }
    TRY(parallel_for(run, nullptr, divide_round_up(bvh->triangle_count, TASK_SIZE), make_triangles_task, job, error));
    fit_axis_aligned_boxes(job, 0);
    return parallel_for(run, nullptr, divide_round_up(bvh->node_count, TASK_SIZE), fit_task, job, error);
}

bake_status fit_bvh_bounds(const bake_surface *mesh, const bake_run *run, distance_bvh *bvh, bake_error *error) {
    bvh->triangles = allocate_array(bvh->triangle_count, sizeof *bvh->triangles);
    fit_job job = {mesh, bvh, allocate_array(bvh->node_count, sizeof *job.ranges),
                   allocate_array(bvh->triangle_count, sizeof *job.corners)};
    const bake_status status = fit_nodes(&job, run, error);
    free(job.ranges);
    free(job.corners);
    return status;
}

static dipole compute_triangle_dipole(const local_triangle *triangle) {
    const float x = (triangle->base + triangle->apex_x) / 3, y = triangle->apex_y / 3,
                farthest = bake_maxf(x, triangle->base - x), area = get_local_triangle_area(triangle);
    return (dipole){get_triangle_point(triangle, x, y, 0), bake_scale(triangle->frame.axes[2], triangle->weight * area),
                    sqrtf(farthest * farthest + y * y), fabsf(triangle->weight) * area};
}

static dipole merge_dipoles(const dipole *children, uint32_t count) {
    dipole merged = {};
    for (uint32_t i = 0; i < count; i++) {
        merged.area += children[i].area;
        merged.moment = bake_add(merged.moment, children[i].moment);
        merged.center = bake_add_scaled(merged.center, children[i].center, children[i].area);
    }
    if (merged.area > 0) merged.center = bake_scale(merged.center, 1 / merged.area);
    for (uint32_t i = 0; i < count; i++)
        if (children[i].area > 0)
            merged.radius =
                bake_maxf(merged.radius, children[i].radius + bake_length(bake_sub(children[i].center, merged.center)));
    return merged;
}

void set_bvh_weights(const distance_bvh *bvh, const int8_t *weights) {
    for (uint32_t index = bvh->node_count; index-- > 0;) {
        const bvh_node *node = &bvh->nodes[index];
        dipole children[LEAF_SIZE];
        for (uint32_t i = 0; i < node->triangle_count; i++) {
            local_triangle *triangle = &bvh->triangles[node->first + i];
            triangle->weight = weights[bvh->source_indices[node->first + i]];
            children[i] = compute_triangle_dipole(triangle);
        }
        bvh->dipoles[index] = node->triangle_count ? merge_dipoles(children, node->triangle_count)
                                                   : merge_dipoles(bvh->dipoles + node->first, 2);
    }
}

void free_bvh(distance_bvh *bvh) {
    free(bvh->nodes);
    free(bvh->dipoles);
    free(bvh->triangles);
    free(bvh->source_indices);
    *bvh = (distance_bvh){};
}
