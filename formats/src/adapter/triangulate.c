/* Ear clipping (Meisters 1975). */
#include "adapter/triangulate.h"

#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

/* Projects onto the plane of the two axes in which the polygon is counter-clockwise and has the largest area. */
typedef struct projected_polygon {
    const bake_vec3 *points;
    int u_axis, v_axis;
} projected_polygon;

static double get_coordinate(bake_vec3 point, int axis) {
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

/* Twice the signed area of a triangle. */
static double compute_area(const projected_polygon *polygon, uint32_t a, uint32_t b, uint32_t c) {
    const bake_vec3 *points = polygon->points;
    const double u = get_coordinate(points[a], polygon->u_axis), v = get_coordinate(points[a], polygon->v_axis);
    return (get_coordinate(points[b], polygon->u_axis) - u) * (get_coordinate(points[c], polygon->v_axis) - v) -
           (get_coordinate(points[c], polygon->u_axis) - u) * (get_coordinate(points[b], polygon->v_axis) - v);
}

static projected_polygon project_polygon(const bake_vec3 *points, uint32_t count) {
    projected_polygon best = {points, 0, 1};
    double best_area = 0;
    for (int axis = 0; axis < 3; axis++) {
        const projected_polygon candidate = {points, axis, (axis + 1) % 3};
        double area = 0;
        for (uint32_t i = 2; i < count; i++) area += compute_area(&candidate, 0, i - 1, i);
        if (fabs(area) > best_area) best = area > 0 ? candidate : (projected_polygon){points, candidate.v_axis, axis};
        best_area = fmax(best_area, fabs(area));
    }
    return best;
}

static bool is_same_point(bake_vec3 a, bake_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* A repeated corner could hide a reflex one, so it counts as not convex. */
static bool is_convex(const projected_polygon *polygon, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (compute_area(polygon, i, (i + 1) % count, (i + 2) % count) < 0 ||
            is_same_point(polygon->points[i], polygon->points[(i + 1) % count]))
            return false;
    return true;
}

/* Corners that coincide with the ear's do not block it, which allows holes that are bridged to the outline. */
static bool is_ear(const projected_polygon *polygon, const uint32_t *next, uint32_t a) {
    const uint32_t b = next[a], c = next[b];
    const bake_vec3 *points = polygon->points;
    if (is_same_point(points[a], points[b]) || is_same_point(points[b], points[c]) ||
        is_same_point(points[a], points[c]))
        return true;
    if (!(compute_area(polygon, a, b, c) > 0)) return false;
    for (uint32_t i = next[c]; i != a; i = next[i])
        if (compute_area(polygon, c, a, i) >= 0 && compute_area(polygon, a, b, i) >= 0 &&
            compute_area(polygon, b, c, i) >= 0 && !is_same_point(points[i], points[a]) &&
            !is_same_point(points[i], points[b]) && !is_same_point(points[i], points[c]))
            return false;
    return true;
}

/* If no ear is left, the polygon intersects itself, and the rest becomes a fan. */
static void clip_ears(const projected_polygon *polygon, uint32_t count, uint32_t *next, uint32_t *previous,
                      uint32_t *triangles) {
    for (uint32_t i = 0; i < count; i++) {
        next[i] = (i + 1) % count;
        previous[next[i]] = i;
    }
    for (uint32_t corner = 0, failure_count = 0; count > 2;) {
        const bool has_ears = failure_count < count;
        if (has_ears && !is_ear(polygon, next, corner)) {
            corner = next[corner];
            failure_count++;
            continue;
        }
        *triangles++ = corner;
        *triangles++ = next[corner];
        *triangles++ = next[corner] = next[next[corner]];
        previous[next[corner]] = corner;
        count--;
        if (!has_ears) continue;
        failure_count = 0;
        corner = previous[corner];
    }
}

bake_status triangulate_polygon(const bake_vec3 *points, uint32_t count, uint32_t *triangles, bake_error *error) {
    const projected_polygon polygon = count > 3 ? project_polygon(points, count) : (projected_polygon){points, 0, 1};
    if (count == 3 || is_convex(&polygon, count)) {
        for (uint32_t i = 2; i < count; i++, triangles += 3)
            memcpy(triangles, (uint32_t[]){0, i - 1, i}, 3 * sizeof *triangles);
        return BAKE_OK;
    }
    if (count > MAX_CONCAVE_CORNER_COUNT)
        return set_error(error, BAKE_ERROR_DATA, "a concave polygon has %u corners; the limit is %u", count,
                         MAX_CONCAVE_CORNER_COUNT);
    uint32_t *links = allocate_array(count, 2 * sizeof *links);
    if (!links) return set_memory_error(error);
    clip_ears(&polygon, count, links, links + count, triangles);
    free(links);
    return BAKE_OK;
}
