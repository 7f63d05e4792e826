/* Distance and winding number queries for a packet of nearby points, with one point per SIMD lane. */
#include "bakers/sdf/query_kernels.h"

#include "simd/vector.h"
#include "simd/vector3.h"

#include <string.h>

constexpr int VECTOR_COUNT = POINT_PACKET_SIZE / LANES;
#define FOR_EACH_VECTOR for (size_t p = 0; p < VECTOR_COUNT; p++)

typedef struct vpacket {
    vfloat vectors[VECTOR_COUNT];
} vpacket;

static inline void load_points(const point_packet *packet, vvec3 *points) {
    FOR_EACH_VECTOR points[p] =
        (vvec3){vload(packet->x + p * LANES), vload(packet->y + p * LANES), vload(packet->z + p * LANES)};
}

static inline vfloat get_local_coordinate(const local_frame *frame, int axis, vvec3 point) {
    const bake_vec3 a = frame->axes[axis];
    return frame->offsets[axis] + a.x * point.x + a.y * point.y + a.z * point.z;
}

static inline vfloat saturate(vfloat value) {
    return vmin(vmax(value, vsplat(0)), vsplat(1));
}

static inline vfloat get_box_distance_squared(const bvh_node *node, vvec3 point) {
    vfloat sum = vsplat(0);
    for (int axis = 0; axis < 3; axis++) {
        const vfloat outside =
            vmax(vabs(get_local_coordinate(&node->frame, axis, point)) - node->half_extents[axis], vsplat(0));
        sum += outside * outside;
    }
    return sum;
}

/* To the segment from the origin to (end_x, end_y). */
static inline vfloat get_segment_distance_squared(vfloat x, vfloat y, float end_x, float end_y) {
    const vfloat along = saturate((x * end_x + y * end_y) * (1 / (end_x * end_x + end_y * end_y + 1e-30F)));
    const vfloat dx = x - along * end_x, dy = y - along * end_y;
    return dx * dx + dy * dy;
}

/* The base is the longest edge, so below it (y <= 0) the nearest feature is on the base. Above it, the nearest feature
 * is on one of the other two edges, or is the interior. */
static inline vfloat get_triangle_distance_squared(const local_triangle *triangle, vvec3 point) {
    const vfloat x = get_local_coordinate(&triangle->frame, 0, point),
                 y = get_local_coordinate(&triangle->frame, 1, point),
                 h = get_local_coordinate(&triangle->frame, 2, point);
    const vfloat from_end = triangle->base - x, overhang = vmin(vmin(x, from_end), vsplat(0));
    const float end_to_apex = triangle->base - triangle->apex_x;
    const vfloat slopes = vmin(get_segment_distance_squared(x, y, triangle->apex_x, triangle->apex_y),
                               get_segment_distance_squared(from_end, y, end_to_apex, triangle->apex_y));
    const vint above =
        vmax(y * triangle->apex_x - x * triangle->apex_y, y * end_to_apex - from_end * triangle->apex_y) >= 0;
    return h * h + vselect(y <= 0, overhang * overhang + y * y, (vfloat)(above & (vint)slopes));
}

typedef struct search_state {
    vvec3 points[VECTOR_COUNT];
    vfloat best[VECTOR_COUNT], limit[VECTOR_COUNT]; /* Squared distances. Only a box nearer than `limit` can improve on
                                                       `best` by more than the tolerance. */
    vint nearest[VECTOR_COUNT];
} search_state;

static inline void test_triangle(const distance_bvh *bvh, uint32_t index, search_state *search) {
    FOR_EACH_VECTOR {
        const vfloat distance = get_triangle_distance_squared(&bvh->triangles[index], search->points[p]);
        const vint nearer = distance < search->best[p];
        search->nearest[p] = (nearer & (int32_t)index) | (~nearer & search->nearest[p]);
        search->best[p] = vmin(distance, search->best[p]);
    }
}

static inline void update_limits(const distance_query *query, search_state *search) {
    FOR_EACH_VECTOR {
        const vfloat relaxed = vsqrt(search->best[p]) - query->tolerance;
        const vint can_improve = relaxed * relaxed > vload(query->lower_bounds + p * LANES);
        search->limit[p] =
            vselect(relaxed > query->exact_range, (vfloat)(can_improve & (vint)(relaxed * relaxed)), search->best[p]);
    }
}

static inline bool needs_traversal(const vpacket *bound, const search_state *search) {
    bool is_needed = false;
    FOR_EACH_VECTOR is_needed |= vany_less(bound->vectors[p], search->limit[p]);
    return is_needed;
}

static void query_distances(const distance_bvh *bvh, const point_packet *packet, distance_query *query,
                            float *distances) {
    search_state search;
    load_points(packet, search.points);
    FOR_EACH_VECTOR {
        search.best[p] = vsplat(INFINITY);
        search.nearest[p] = (vint){};
    }
    for (int lane = 0; lane < POINT_PACKET_SIZE; lane++) test_triangle(bvh, query->nearest[lane], &search);
    update_limits(query, &search);

    vpacket bounds[MAX_BVH_DEPTH + 1];
    const bvh_node *stack[MAX_BVH_DEPTH + 1], *node = needs_traversal(&(vpacket){}, &search) ? bvh->nodes : nullptr;
    for (int top = 0; node;) {
        if (node->triangle_count == 0) {
            const bvh_node *children = bvh->nodes + node->first;
            vpacket first, second;
            FOR_EACH_VECTOR {
                first.vectors[p] = get_box_distance_squared(children, search.points[p]);
                second.vectors[p] = get_box_distance_squared(children + 1, search.points[p]);
            }
            const bool visits_first = needs_traversal(&first, &search),
                       visits_second = needs_traversal(&second, &search);
            const bool is_second_nearer =
                visits_second && (!visits_first || second.vectors[0][3] < first.vectors[0][3]);
            stack[top] = children + !is_second_nearer;
            FOR_EACH_VECTOR bounds[top].vectors[p] =
                vselect((vint){} - (int32_t)is_second_nearer, first.vectors[p], second.vectors[p]);
            top += visits_first && visits_second;
            node = children + is_second_nearer;
            if (visits_first || visits_second) continue;
        } else {
            for (uint32_t i = 0; i < node->triangle_count; i++) test_triangle(bvh, node->first + i, &search);
            update_limits(query, &search);
        }
        while (top > 0 && !needs_traversal(&bounds[top - 1], &search)) top--;
        node = top > 0 ? stack[--top] : nullptr;
    }
    FOR_EACH_VECTOR vstore(distances + p * LANES, vsqrt(search.best[p]));
    memcpy(query->nearest, search.nearest, sizeof query->nearest);
}

/* The absolute error is below 0.001. */
static inline vfloat vatan2(vfloat y, vfloat x) {
    const vfloat rise = vabs(y), run = vabs(x), ratio = vmin(rise, run) / (vmax(rise, run) + 1e-30F),
                 squared = ratio * ratio;
    vfloat angle = ratio * (0.995354F + squared * (-0.288679F + squared * 0.079331F));
    angle = vselect(rise > run, (float)BAKE_PI / 2 - angle, angle);
    angle = vselect(x < 0, (float)BAKE_PI - angle, angle);
    return vselect(y < 0, -angle, angle);
}

/* Van Oosterom and Strackee (1983); positive behind the triangle. */
static inline vfloat get_solid_angle(const local_triangle *triangle, vvec3 point) {
    const vfloat x = get_local_coordinate(&triangle->frame, 0, point),
                 y = get_local_coordinate(&triangle->frame, 1, point),
                 h = get_local_coordinate(&triangle->frame, 2, point);
    const vfloat bx = x - triangle->base, cx = x - triangle->apex_x, cy = y - triangle->apex_y, shared = y * y + h * h,
                 mixed = y * cy + h * h;
    const vfloat a = vsqrt(x * x + shared), b = vsqrt(bx * bx + shared), c = vsqrt(cx * cx + cy * cy + h * h);
    return 2 * vatan2(-h * (triangle->base * triangle->apex_y),
                      (a * b + x * bx + shared) * c + (x * cx + mixed) * b + (bx * cx + mixed) * a);
}

static void sum_triangle_windings(const distance_bvh *bvh, const uint32_t *indices, size_t count,
                                  const point_packet *packet, float *windings) {
    vvec3 points[VECTOR_COUNT];
    load_points(packet, points);
    FOR_EACH_VECTOR {
        vfloat sum = vsplat(0);
        for (size_t i = 0; i < count; i++)
            sum += bvh->triangles[indices[i]].weight * get_solid_angle(&bvh->triangles[indices[i]], points[p]);
        vstore(windings + p * LANES, sum * (float)(0.25 / BAKE_PI));
    }
}

/* Barill et al., "Fast Winding Numbers for Soups and Clouds" (2018), to first order. */
static void query_windings(const distance_bvh *bvh, const point_packet *packet, float opening_ratio, float *windings) {
    vvec3 points[VECTOR_COUNT];
    vfloat sums[VECTOR_COUNT];
    load_points(packet, points);
    FOR_EACH_VECTOR sums[p] = vsplat(0);
    uint32_t stack[MAX_BVH_DEPTH + 2] = {};
    for (int top = 1; top > 0;) {
        const uint32_t index = stack[--top];
        const dipole *far_field = &bvh->dipoles[index];
        if (far_field->area == 0) continue;
        vfloat squared[VECTOR_COUNT], facing[VECTOR_COUNT];
        bool is_near = false;
        FOR_EACH_VECTOR {
            const vfloat dx = far_field->center.x - points[p].x, dy = far_field->center.y - points[p].y,
                         dz = far_field->center.z - points[p].z;
            squared[p] = dx * dx + dy * dy + dz * dz;
            facing[p] = dx * far_field->moment.x + dy * far_field->moment.y + dz * far_field->moment.z;
            is_near |=
                vany_less(squared[p], vsplat(opening_ratio * opening_ratio * far_field->radius * far_field->radius));
        }
        const bvh_node *node = &bvh->nodes[index];
        if (!is_near) {
            FOR_EACH_VECTOR sums[p] += facing[p] / (squared[p] * vsqrt(squared[p]));
        } else if (node->triangle_count == 0) {
            stack[top++] = node->first + 1U;
            stack[top++] = node->first;
        } else {
            for (const local_triangle *triangle = bvh->triangles + node->first, *end = triangle + node->triangle_count;
                 triangle < end; triangle++)
                FOR_EACH_VECTOR sums[p] += triangle->weight * get_solid_angle(triangle, points[p]);
        }
    }
    FOR_EACH_VECTOR vstore(windings + p * LANES, sums[p] * (float)(0.25 / BAKE_PI));
}

const query_kernels KERNEL_TABLE(query_kernels) = {query_distances, query_windings, sum_triangle_windings};
