#include "raytrace/ray_queries.h"

#include "math/scalar.h"
#include "raytrace/spawn_kernels.h"
#include "raytrace/tracer_data.h"

#if BAKE_EMBREE_MAJOR >= 4

#define QUERY_CONTEXT(name, is_coherent)                                                                               \
    struct RTCIntersectArguments name##_nearest;                                                                       \
    struct RTCOccludedArguments name##_any;                                                                            \
    rtcInitIntersectArguments(&name##_nearest);                                                                        \
    rtcInitOccludedArguments(&name##_any);                                                                             \
    name##_nearest.flags = name##_any.flags = (is_coherent) ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_NONE
#define INTERSECT_16(valid, scene, name, rays) rtcIntersect16(valid, scene, rays, &name##_nearest)
#define OCCLUDED_16(valid, scene, name, rays) rtcOccluded16(valid, scene, rays, &name##_any)
#else

#define QUERY_CONTEXT(name, is_coherent)                                                                               \
    struct RTCIntersectContext name;                                                                                   \
    rtcInitIntersectContext(&(name));                                                                                  \
    (name).flags = (is_coherent) ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT
#define INTERSECT_16(valid, scene, name, rays) rtcIntersect16(valid, scene, &(name), rays)
#define OCCLUDED_16(valid, scene, name, rays) rtcOccluded16(valid, scene, &(name), rays)
#endif

/* Lanes from `count` on repeat the first ray and are marked inactive. */
static void load_packet(const ray *rays, size_t count, int *valid, struct RTCRayHit16 *packet) {
    for (size_t lane = 0; lane < RAY_PACKET_SIZE; lane++) {
        const ray *source = &rays[lane < count ? lane : 0];
        packet->ray.org_x[lane] = source->origin.x;
        packet->ray.org_y[lane] = source->origin.y;
        packet->ray.org_z[lane] = source->origin.z;
        packet->ray.dir_x[lane] = source->direction.x;
        packet->ray.dir_y[lane] = source->direction.y;
        packet->ray.dir_z[lane] = source->direction.z;
        packet->ray.tnear[lane] = source->t_min;
        packet->ray.tfar[lane] = bake_maxf(source->t_max, source->t_min);
    }
    for (uint32_t lane = 0; lane < RAY_PACKET_SIZE; lane++) {
        valid[lane] = lane < count ? -1 : 0;
        packet->ray.time[lane] = 0;
        packet->ray.mask[lane] = UINT32_MAX; /* With a mask of 0 a ray hits nothing. */
        packet->ray.flags[lane] = 0;
        packet->hit.geomID[lane] = packet->hit.instID[0][lane] = RTC_INVALID_GEOMETRY_ID;
    }
}

void trace_rays(const ray_tracer *tracer, const ray *rays, size_t count, bool coherent, bool any_hit, ray_hit *hits) {
    QUERY_CONTEXT(context, coherent);
    if (tracer->ray_count && count) __atomic_fetch_add(tracer->ray_count, count, __ATOMIC_RELAXED);
    for (size_t first = 0; first < count; first += RAY_PACKET_SIZE) {
        alignas(64) int valid[RAY_PACKET_SIZE];
        struct RTCRayHit16 packet;
        load_packet(rays + first, count - first, valid, &packet);
        if (any_hit)
            OCCLUDED_16(valid, tracer->world, context, &packet.ray);
        else
            INTERSECT_16(valid, tracer->world, context, &packet);
        for (size_t lane = 0; lane < RAY_PACKET_SIZE && first + lane < count; lane++) {
            ray_hit *hit = &hits[first + lane];
            hit->found = any_hit ? packet.ray.tfar[lane] < 0 : packet.hit.geomID[lane] != RTC_INVALID_GEOMETRY_ID;
            if (!hit->found || any_hit) continue;
            const uint32_t instance = packet.hit.instID[0][lane];
            *hit = (ray_hit){true,
                             instance == RTC_INVALID_GEOMETRY_ID ? packet.hit.geomID[lane] : instance,
                             packet.hit.primID[lane],
                             packet.hit.u[lane],
                             packet.hit.v[lane],
                             packet.ray.tfar[lane],
                             {packet.hit.Ng_x[lane], packet.hit.Ng_y[lane], packet.hit.Ng_z[lane]}};
            if (instance != RTC_INVALID_GEOMETRY_ID)
                hit->normal = get_geometric_normal(tracer, hit); /* Embree's is in object space. */
        }
    }
}

static inline void store_lane(float (*point)[SPAWN_BATCH_SIZE], size_t i, bake_vec3 value) {
    point[0][i] = value.x;
    point[1][i] = value.y;
    point[2][i] = value.z;
}

size_t spawn_rays(const ray_tracer *tracer, const ray *rays, const ray_hit *hits, size_t count, uint32_t *hit_indices,
                  ray *normal_rays) {
    uint32_t hit_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        hit_indices[hit_count] = i;
        hit_count += hits[i].found;
    }
    spawn_batch batch = {};
    for (uint32_t first = 0; first < hit_count; first += SPAWN_BATCH_SIZE) {
        const size_t length = min_u32(hit_count - first, SPAWN_BATCH_SIZE);
        for (size_t k = 0; k < length; k++) {
            const ray_hit *hit = &hits[hit_indices[first + k]];
            const bake_mat3 corners = load_triangle(tracer, hit->instance, hit->triangle);
            store_lane(batch.corners[0], k, corners.x);
            store_lane(batch.corners[1], k, corners.y);
            store_lane(batch.corners[2], k, corners.z);
            store_lane(batch.direction, k, rays[hit_indices[first + k]].direction);
            batch.u[k] = hit->u;
            batch.v[k] = hit->v;
            batch.instance_error[k] = tracer->instance_errors[hit->instance];
        }
        get_spawn_kernels(tracer->simd)->offset_origins(&batch, length);
        for (size_t k = 0; k < length; k++)
            normal_rays[first + k] =
                make_ray(bake_v3(batch.origin[0][k], batch.origin[1][k], batch.origin[2][k]),
                         bake_v3(batch.direction[0][k], batch.direction[1][k], batch.direction[2][k]));
    }
    return hit_count;
}
