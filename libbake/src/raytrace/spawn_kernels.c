/* Computes spawned ray origins and geometric normals, with one hit per SIMD lane. */
#include "raytrace/spawn_kernels.h"

#include "simd/vector.h"
#include "simd/vector3.h"

constexpr float EDGE_INSET = 2e-5F; /* In barycentric coordinates. */

static inline vvec3 load_point(float (*point)[SPAWN_BATCH_SIZE], size_t i) {
    return (vvec3){vload(point[0] + i), vload(point[1] + i), vload(point[2] + i)};
}

static inline void store_point(float (*point)[SPAWN_BATCH_SIZE], size_t i, vvec3 value) {
    vstore(point[0] + i, value.x);
    vstore(point[1] + i, value.y);
    vstore(point[2] + i, value.z);
}

static void offset_origins(spawn_batch *batch, size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        const vvec3 a = load_point(batch->corners[0], i), b = load_point(batch->corners[1], i),
                    c = load_point(batch->corners[2], i);
        const vvec3 edge1 = vsub3(b, a), edge2 = vsub3(c, a), incoming = load_point(batch->direction, i);
        const vfloat edge_scale = 1 / (vmax_component(vmax3(vabs3(edge1), vabs3(edge2))) + 1e-30F);
        vvec3 normal = vcross3(vscale3(edge1, edge_scale), vscale3(edge2, edge_scale));
        normal = vselect3(vdot3(normal, normal) > 1e-30F, normal, incoming);
        normal = vscale3(normal, vselect(vdot3(normal, incoming) > 0, vsplat(-1), vsplat(1)) /
                                     vsqrt(vdot3(normal, normal) + 1e-37F));

        /* A point on an edge could round to behind an adjacent triangle, so move it slightly inside its own.
         * Other points stay, because on a large floor that distance could take them through a wall. */
        const vfloat hit_u = vload(batch->u + i), hit_v = vload(batch->v + i),
                     inset = vselect(vmin(vmin(hit_u, hit_v), 1 - hit_u - hit_v) < EDGE_INSET, vsplat(EDGE_INSET),
                                     vsplat(0)),
                     u = hit_u * (1 - 3 * inset) + inset, v = hit_v * (1 - 3 * inset) + inset;
        const vvec3 point = vadd_scaled3(vadd_scaled3(vscale3(a, 1 - u - v), b, u), c, v);

        /* The interpolated point is off the plane by at most a few ULPs of the vertex coordinates. */
        const vvec3 magnitude = vmax3(vabs3(a), vmax3(vabs3(b), vabs3(c)));
        const vfloat offset = 1e-6F * vdot3(vabs3(normal), magnitude) + 1e-7F * vmax_component(magnitude) +
                              vload(batch->instance_error + i);
        store_point(batch->origin, i, vadd_scaled3(point, normal, offset));
        store_point(batch->direction, i, normal);
    }
}

const spawn_kernels KERNEL_TABLE(spawn_kernels) = {offset_origins};
