#include "bakers/sdf/measure.h"

#include "bakers/sdf/bvh.h"
#include "bakers/sdf/query_kernels.h"
#include "math/sampling.h"

constexpr float HORIZONTAL_COSINE = 0.9999F;

float compute_mean_winding(const float *windings) {
    float sum = 0;
    for (int lane = 0; lane < POINT_PACKET_SIZE; lane++) sum += windings[lane];
    return sum / POINT_PACKET_SIZE;
}

/* Distributes the sample points uniformly by area. */
static void generate_samples(const distance_bvh *bvh, const uint32_t *triangles, uint32_t count,
                             component_measures *measures) {
    double cumulative_area = 0;
    for (uint32_t i = 0, sample = 0; sample < SURFACE_SAMPLE_COUNT; sample++) {
        const local_triangle *triangle = &bvh->triangles[triangles[i]];
        for (; i + 1 < count && cumulative_area + get_local_triangle_area(triangle) <
                                    measures->area * (sample + 0.5) / SURFACE_SAMPLE_COUNT;
             triangle = &bvh->triangles[triangles[++i]])
            cumulative_area += get_local_triangle_area(triangle);
        const sample_point random = sample_sobol(sample, 0);
        const float height = 0.15F + 0.6F * random.u,
                    x = height * triangle->apex_x + (1 - height) * triangle->base * (0.2F + 0.6F * random.v);
        for (int side = 0; side < 2; side++)
            set_packet_point(&measures->points, 2 * (int)sample + side,
                             get_triangle_point(triangle, x, height * triangle->apex_y,
                                                (side ? 0.003F : -0.003F) * triangle->apex_y));
    }
}

component_measures measure_component(simd_target simd, const distance_bvh *bvh, const uint32_t *triangles,
                                     uint32_t count) {
    double total_area = 0, upward_area = 0, downward_area = 0;
    for (uint32_t i = 0; i < count; i++) {
        const local_triangle *triangle = &bvh->triangles[triangles[i]];
        const float area = get_local_triangle_area(triangle),
                    normal_y = copysignf(1, triangle->weight) * triangle->frame.axes[2].y;
        total_area += area;
        upward_area += normal_y > HORIZONTAL_COSINE ? area : 0;
        downward_area += normal_y < -HORIZONTAL_COSINE ? area : 0;
    }
    component_measures measures = {
        .area = (float)total_area, .upward_area = (float)upward_area, .downward_area = (float)downward_area};
    generate_samples(bvh, triangles, count, &measures);
    float windings[POINT_PACKET_SIZE];
    get_query_kernels(simd)->sum_triangle_windings(bvh, triangles, count, &measures.points, windings);
    measures.enclosure = compute_mean_winding(windings);
    return measures;
}

bake_box compute_component_bounds(const distance_bvh *bvh, const uint32_t *triangles, uint32_t count) {
    bake_box bounds = bake_box_empty();
    for (uint32_t i = 0; i < count; i++) {
        const local_triangle *triangle = &bvh->triangles[triangles[i]];
        bounds = bake_box_with(bounds, get_triangle_point(triangle, 0, 0, 0));
        bounds = bake_box_with(bounds, get_triangle_point(triangle, triangle->base, 0, 0));
        bounds = bake_box_with(bounds, get_triangle_point(triangle, triangle->apex_x, triangle->apex_y, 0));
    }
    return bounds;
}
