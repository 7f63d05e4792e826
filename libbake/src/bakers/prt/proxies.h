/* Maps a ray hit to a nearby vertex whose transfer approximates that of the hit point. */
#pragma once
#include <bake/surface.h>

#include "raytrace/tracer.h"

constexpr uint32_t NO_PROXY = UINT32_MAX;

typedef struct proxy_triangle {
    uint32_t vertices[3]; /* Surface vertex indices, in the mesh's corner order. */
    bake_vec3 normal;     /* Zero if the triangle has no proxies. */
    float min_distance;   /* Closer hits are traced exactly, because the triangle subtends too large an angle. In tracer
                             space. */
} proxy_triangle;

typedef struct proxy_table {
    proxy_triangle *triangles;
    uint32_t *first_triangle; /* For each instance; NO_PROXY for one that is not baked. */
    float usable_fraction;    /* Of the surface's area. */
} proxy_table;

/* Returns false if allocation fails. Call free_proxy_table even then. */
bool build_proxy_table(const bake_scene *scene, const bake_surface *surface, proxy_table *out);
void free_proxy_table(proxy_table *table);

static inline uint32_t find_proxy_vertex(const proxy_table *table, const ray_hit *hit, bake_vec3 direction) {
    const uint32_t first = table->first_triangle[hit->instance];
    if (first == NO_PROXY) return NO_PROXY;
    const proxy_triangle *triangle = &table->triangles[first + hit->triangle];
    if (bake_dot(triangle->normal, direction) >= 0 || hit->distance < triangle->min_distance) return NO_PROXY;
    const float w = 1 - hit->u - hit->v;
    return triangle->vertices[w >= hit->u && w >= hit->v ? 0 : hit->u >= hit->v ? 1 : 2];
}
