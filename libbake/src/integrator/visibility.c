/* Visibility through alpha-tested, blended and transmissive surfaces. Glass is thin: it tints light and does not
 * refract it. */
#include "integrator/visibility.h"

#include "math/sampling.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"

constexpr int BATCH_SIZE = TRANSMITTANCE_BATCH_SIZE;
constexpr int MAX_LAYER_COUNT = 256;

typedef bool transmission_fn(const material_point *point, uint32_t seed, bake_vec3 *throughput);

static bool transmit_stochastically(const material_point *point, uint32_t seed, bake_vec3 *throughput) {
    const float opacity = evaluate_opacity(point), random = convert_to_unit_float(seed);
    if (random >= opacity) return true;
    if (random >= opacity * evaluate_transmission(point)) return false;
    *throughput = bake_mul(*throughput, evaluate_albedo(point));
    return true;
}

static bool transmit_attenuated(const material_point *point, uint32_t, bake_vec3 *throughput) {
    const float opacity = evaluate_opacity(point), transparent = 1 - opacity,
                transmitted = opacity * evaluate_transmission(point);
    *throughput =
        bake_mul(*throughput, bake_add_scaled(bake_v3(transparent, transparent, transparent),
                                              transmitted > 0 ? evaluate_albedo(point) : *throughput, transmitted));
    return bake_largest(*throughput) > 0;
}

/* Advances each hit to the first surface that does not transmit its ray. */
static void trace_through_layers(const traced_scene *scene, const ray *rays, size_t count, transmission_fn *transmit,
                                 uint32_t seed, bake_vec3 *throughputs, ray_hit *hits) {
    uint32_t active[BATCH_SIZE], active_count = (uint32_t)count;
    for (uint32_t i = 0; i < count; i++) active[i] = i;
    for (uint32_t layer = 0; layer < MAX_LAYER_COUNT && active_count > 0; layer++) {
        ray continued_rays[BATCH_SIZE];
        ray_hit next_hits[BATCH_SIZE];
        uint32_t continued_count = 0;
        for (uint32_t k = 0; k < active_count; k++) {
            const uint32_t i = active[k];
            if (!hits[i].found) continue;
            const material_point point = get_material_point(scene, &hits[i]);
            if (!is_translucent(point.mesh) || !transmit(&point, hash_pair(seed + layer, i), &throughputs[i])) continue;
            continued_rays[continued_count] = rays[i];
            continued_rays[continued_count].t_min = hits[i].distance * 1.00001F + 1e-7F;
            active[continued_count++] = i;
        }
        trace_rays(scene->tracer, continued_rays, continued_count, false, false, next_hits);
        for (uint32_t k = 0; k < continued_count; k++) hits[active[k]] = next_hits[k];
        active_count = continued_count;
    }
}

void trace_stochastic_alpha(const traced_scene *scene, ray *rays, size_t count, bool coherent, bool any_hit,
                            uint32_t seed, bake_vec3 *throughputs, ray_hit *hits) {
    trace_rays(scene->tracer, rays, count, coherent, any_hit && !scene->has_transparency, hits);
    for (uint32_t first = 0; first < count && scene->has_transparency; first += BATCH_SIZE)
        trace_through_layers(scene, rays + first, min_u32((uint32_t)count - first, BATCH_SIZE), transmit_stochastically,
                             hash_pair(seed, first), throughputs + first, hits + first);
}

void trace_transmittance(const traced_scene *scene, const ray *rays, size_t count, bake_vec3 *transmittances) {
    ray_hit hits[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) transmittances[i] = bake_v3(1, 1, 1);
    trace_rays(scene->tracer, rays, count, true, false, hits);
    trace_through_layers(scene, rays, count, transmit_attenuated, 0, transmittances, hits);
    for (size_t i = 0; i < count; i++)
        if (hits[i].found) transmittances[i] = bake_v3(0, 0, 0);
}

void queue_shadow_ray(shadow_batch *batch, bake_vec3 origin, const light_sample *light, bake_vec3 throughput,
                      float bsdf_pdf, uint32_t sample_index) {
    const bake_vec3 value = bake_scale(bake_mul(light->value, throughput),
                                       light->pdf > 0 ? get_mis_weight(light->pdf, bsdf_pdf) / light->pdf : 1);
    if (!(bake_largest(value) > 0)) return;

    batch->rays[batch->count] = make_shadow_ray(origin, light);
    batch->values[batch->count] = value;
    batch->sample_indices[batch->count++] = sample_index;
}

void trace_shadow_rays(const traced_scene *scene, shadow_batch *batch, uint32_t seed) {
    trace_stochastic_alpha(scene, batch->rays, batch->count, false, true, seed, batch->values, batch->hits);
    for (size_t i = 0; i < batch->count; i++)
        if (batch->hits[i].found) batch->values[i] = bake_v3(0, 0, 0);
}
