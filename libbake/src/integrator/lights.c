/* Area lights (emissive triangles), and punctual lights as glTF's KHR_lights_punctual defines them. */
#include "integrator/lights.h"

#include "core/memory.h"
#include "core/status.h"
#include "environment/latlong.h"
#include "math/spherical_triangle.h"

#include <stdlib.h>

/* A triangle is sampled by solid angle if its area over its squared distance exceeds MIN_APPARENT_AREA, and it subtends
 * enough steradians for floats to be accurate. Any other is sampled by area, which costs less. */
constexpr float MIN_APPARENT_AREA = 0.2F;
constexpr float MIN_SOLID_ANGLE = 0.025F;

/* The directional lights and the tree each get at least this probability if both light the receiver. Indoors the sun
 * is usually occluded, and would otherwise take nearly all samples from the tree. */
constexpr float MIN_GROUP_PROBABILITY = 0.125F;

/* At an angle a to its direction, a light's falloff is clamp((cos a - cutoff_cosine) * scale, 0, 1) squared. */
typedef struct spot_ramp {
    float cutoff_cosine, scale;
} spot_ramp;

static spot_ramp compute_spot_ramp(const bake_light *light) {
    if (light->kind != BAKE_SPOT_LIGHT) return (spot_ramp){-3, 1};
    const float outer_cosine = cosf(light->outer_angle);
    return (spot_ramp){outer_cosine, 1 / bake_maxf(cosf(light->inner_angle) - outer_cosine, 0.001F)};
}

/* Appends either the directional lights or the others. */
static void append_punctual_lights(light_set *lights, const bake_light *sun, bool is_directional) {
    const bake_scene *source = lights->scene->source;
    for (uint32_t i = 0; i < source->light_count + (sun != nullptr); i++) {
        bake_light light = i < source->light_count ? source->lights[i] : *sun;
        if ((light.kind == BAKE_DIRECTIONAL_LIGHT) != is_directional || !(bake_largest(light.intensity) > 0)) continue;
        light.position = transform_to_tracer_space(lights->scene->tracer, light.position);
        light.direction = bake_normalize(light.direction);
        lights->spot_ramps[lights->punctual_count] = compute_spot_ramp(&light);
        lights->punctual_lights[lights->punctual_count++] = light;
    }
}

static float sum_positive_channels(bake_vec3 color) {
    return bake_sum(bake_max(color, bake_v3(0, 0, 0)));
}

static bool build_punctual_tree(light_set *lights) {
    const uint32_t count = lights->punctual_count - lights->directional_count;
    light_bounds *bounds = allocate_array(count, sizeof *bounds);
    if (!bounds) return false;
    light_tree_kind kind = LIGHT_TREE_POINTS;
    for (uint32_t i = 0; i < count; i++) {
        const bake_light *light = &lights->punctual_lights[lights->directional_count + i];
        const spot_ramp ramp = lights->spot_ramps[lights->directional_count + i];
        const bool is_spot = light->kind == BAKE_SPOT_LIGHT;
        if (is_spot) kind = LIGHT_TREE_SPOTS;
        bounds[i] = (light_bounds){
            .box = {light->position, light->position},
            .centroid = light->position,
            /* A squared distance that is not finite would make the importances of all lights NaN. */
            .power =
                isfinite(4 * bake_dot(light->position, light->position)) ? sum_positive_channels(light->intensity) : 0,
            .axis = is_spot ? light->direction : bake_v3(0, 1, 0),
            .alignment = is_spot,
            .cutoff_cosine = ramp.cutoff_cosine,
            .ramp_scale = ramp.scale,
            .range = light->range > 0 ? light->range * get_tracer_scale(lights->scene->tracer) : INFINITY};
    }
    const bool is_built = build_light_tree(kind, bounds, count, &lights->punctual_tree);
    free(bounds);
    return is_built;
}

bake_status build_light_set(const traced_scene *scene, const bake_lighting *lighting, const bake_run *run,
                            light_set *out, bake_error *error) {
    *out = (light_set){.scene = scene, .kernels = get_light_tree_kernels(select_simd_target(run))};
    if (lighting->sky) TRY(check_environment(lighting->sky, error));
    out->punctual_lights = allocate_array(scene->source->light_count + 1, sizeof *out->punctual_lights);
    out->spot_ramps = allocate_array(scene->source->light_count + 1, sizeof *out->spot_ramps);
    if (!out->punctual_lights || !out->spot_ramps) return set_memory_error(error);
    append_punctual_lights(out, lighting->sun, true);
    out->directional_count = out->punctual_count;
    append_punctual_lights(out, lighting->sun, false);
    const bool is_built = build_punctual_tree(out) && build_environment_light(lighting->sky, &out->environment) &&
                          build_emitter_set(scene, out->kernels, &out->emitters);
    return is_built ? BAKE_OK : set_memory_error(error);
}

void free_light_set(light_set *lights) {
    free_environment_light(&lights->environment);
    free_emitter_set(&lights->emitters);
    free(lights->punctual_lights);
    free(lights->spot_ramps);
    free_light_tree(&lights->punctual_tree);
}

/* A random float has 24 bits, too few to select among millions of triangles and then a point on one. Appends 32 bits
 * hashed from the other arguments, which keeps the result in the same interval of length 2^-24. */
static double extend_random(float random, float other_random, bake_vec3 origin) {
    uint32_t bits[5];
    memcpy(bits, (float[]){random, other_random, origin.x, origin.y, origin.z}, sizeof bits);
    return random + 0x1p-56 * hash_pair(bits[0] ^ bits[2] * 0x9e3779b1U, bits[1] ^ bits[3] * 0x85ebca6bU ^ bits[4] * 3);
}

/* A triangle as seen from a receiver. */
typedef struct triangle_view {
    bake_vec3 to_first_vertex, edge_u, edge_v;
    bake_vec3 area_normal; /* edge_u x edge_v, whose length is twice the area. */
    float solid_angle;     /* 0 if the triangle is sampled by area. */
    bake_mat3 directions;  /* To the vertices, if it is sampled by solid angle. */
} triangle_view;

static void compute_triangle_view(const light_set *lights, emitter light, bake_vec3 origin, triangle_view *out) {
    const bake_mat3 corners = get_triangle_vertices(lights->scene->tracer, light.instance, light.triangle);
    out->to_first_vertex = bake_sub(corners.x, origin);
    out->edge_u = bake_sub(corners.y, corners.x);
    out->edge_v = bake_sub(corners.z, corners.x);
    out->area_normal = bake_cross(out->edge_u, out->edge_v);
    out->solid_angle = 0;
    const bake_vec3 to_centroid = bake_add_scaled(out->to_first_vertex, bake_add(out->edge_u, out->edge_v), 1.0F / 3);
    const float min_double_area = 2 * MIN_APPARENT_AREA * bake_dot(to_centroid, to_centroid);
    if (bake_dot(out->area_normal, out->area_normal) <= min_double_area * min_double_area) return;
    out->directions = (bake_mat3){bake_normalize(out->to_first_vertex), bake_normalize(bake_sub(corners.y, origin)),
                                  bake_normalize(bake_sub(corners.z, origin))};
    const float solid_angle = compute_solid_angle(&out->directions);
    if (solid_angle > MIN_SOLID_ANGLE) out->solid_angle = solid_angle;
}

/* `probability` is that of selecting the triangle. */
static inline light_sample make_area_sample(const light_set *lights, const triangle_view *view, const ray_hit *hit,
                                            bake_vec3 direction, float probability) {
    const material_point point = get_material_point(lights->scene, hit);
    const float projected_area =
        bake_dot(view->area_normal, direction) * (lights->emitters.instances[hit->instance].is_mirrored ? 0.5F : -0.5F);
    if (projected_area == 0 || (projected_area < 0 && !point.mesh->material.double_sided)) return (light_sample){};
    const float pdf = view->solid_angle > 0 ? probability / view->solid_angle
                                            : probability * hit->distance * hit->distance / fabsf(projected_area);
    return (light_sample){direction, hit->distance, evaluate_emission(&point), pdf};
}

light_sample evaluate_area_light(const light_set *lights, bake_vec3 origin, bake_vec3 normal, const ray_hit *hit,
                                 bake_vec3 direction) {
    const emitter light = {hit->instance, hit->triangle};
    if (!is_emitter(&lights->emitters, light)) return (light_sample){};
    triangle_view view;
    compute_triangle_view(lights, light, origin, &view);
    return make_area_sample(lights, &view, hit, direction,
                            compute_emitter_probability(&lights->emitters, &(light_receiver){origin, normal}, light));
}

/* Returns the barycentric weights of the second and third vertex. */
static sample_point sample_triangle(const triangle_view *view, sample_point random) {
    if (view->solid_angle == 0) {
        const float sqrt_u = sqrtf(random.u), u = sqrt_u * random.v;
        return (sample_point){u, sqrt_u - u};
    }
    const bake_vec3 direction = sample_spherical_triangle(&view->directions, view->solid_angle, random),
                    moment = bake_cross(direction, view->to_first_vertex);
    const float scale = 1 / bake_dot(direction, view->area_normal),
                u = bake_clampf(-bake_dot(moment, view->edge_v) * scale, 0, 1);
    return (sample_point){u, bake_clampf(bake_dot(moment, view->edge_u) * scale, 0, 1 - u)};
}

light_sample sample_area_light(const light_set *lights, bake_vec3 origin, bake_vec3 normal, sample_point random) {
    double selector = extend_random(random.u, random.v, origin);
    emitter light;
    const float probability = select_emitter(&lights->emitters, &(light_receiver){origin, normal}, &selector, &light);
    if (probability == 0) return (light_sample){};
    triangle_view view;
    compute_triangle_view(lights, light, origin, &view);
    const sample_point weights = sample_triangle(&view, (sample_point){(float)selector, random.v});
    const bake_vec3 to_light =
        bake_add_scaled(bake_add_scaled(view.to_first_vertex, view.edge_u, weights.u), view.edge_v, weights.v);
    const ray_hit hit = {true, light.instance, light.triangle, weights.u, weights.v, bake_length(to_light), {}};
    if (hit.distance == 0) return (light_sample){};
    light_sample sample = make_area_sample(lights, &view, &hit, bake_scale(to_light, 1 / hit.distance), probability);
    const material_point point = get_material_point(lights->scene, &hit);
    if (is_translucent(point.mesh))
        sample.value = bake_scale(sample.value, evaluate_opacity(&point) * (1 - evaluate_transmission(&point)));
    return sample;
}

light_sample evaluate_punctual_light(const light_set *lights, uint32_t index, bake_vec3 origin) {
    const bake_light *punctual = &lights->punctual_lights[index];
    if (punctual->kind == BAKE_DIRECTIONAL_LIGHT)
        return (light_sample){bake_scale(punctual->direction, -1), INFINITY, punctual->intensity, 0};
    const bake_vec3 to_light = bake_sub(punctual->position, origin), direction = bake_normalize(to_light);
    const float distance = bake_length(to_light), world_distance = distance / get_tracer_scale(lights->scene->tracer);
    if (distance == 0) return (light_sample){};
    const float range_ratio_squared =
        punctual->range > 0 ? world_distance * world_distance / (punctual->range * punctual->range) : 0;
    float falloff = bake_maxf(1 - range_ratio_squared * range_ratio_squared, 0) / (world_distance * world_distance);
    if (punctual->kind == BAKE_SPOT_LIGHT) {
        const spot_ramp spot = lights->spot_ramps[index];
        const float ramp =
            bake_clampf((-bake_dot(direction, punctual->direction) - spot.cutoff_cosine) * spot.scale, 0, 1);
        falloff *= ramp * ramp;
    }
    return (light_sample){direction, distance, bake_scale(punctual->intensity, falloff), 0};
}

static float compute_receiver_cosine(bake_vec3 normal, bake_vec3 direction) {
    return bake_dot(normal, normal) > 0 ? bake_maxf(bake_dot(normal, direction), 0) : 1;
}

static float compute_directional_irradiance(const bake_light *light, bake_vec3 normal) {
    return sum_positive_channels(light->intensity) * compute_receiver_cosine(normal, bake_scale(light->direction, -1));
}

/* `total` is the positive sum of their irradiances. */
static light_selection select_directional_light(const light_set *lights, bake_vec3 normal, double total,
                                                double random) {
    light_selection selection = {NO_LIGHT, 0};
    double remainder = random * total;
    for (uint32_t i = 0; i < lights->directional_count && remainder >= 0; i++) {
        const float irradiance = compute_directional_irradiance(&lights->punctual_lights[i], normal);
        if (irradiance > 0) selection = (light_selection){i, (float)(irradiance / total)};
        remainder -= irradiance;
    }
    return selection;
}

/* Returns the probability of selecting from the tree, and not a directional light. */
static double compute_tree_probability(const light_set *lights, const light_receiver *receiver,
                                       double directional_irradiance) {
    if (lights->punctual_tree.light_count == 0) return 0;
    if (directional_irradiance == 0) return 1;
    const double scale = get_tracer_scale(lights->scene->tracer),
                 irradiance = lights->kernels->estimate_irradiance(&lights->punctual_tree, receiver) * scale * scale;
    if (irradiance == 0) return 0;
    return bake_clampf((float)(irradiance / (irradiance + directional_irradiance)), MIN_GROUP_PROBABILITY,
                       1 - MIN_GROUP_PROBABILITY);
}

static light_selection select_punctual_light(const light_set *lights, const light_receiver *receiver, double random) {
    double directional_irradiance = 0;
    for (uint32_t i = 0; i < lights->directional_count; i++)
        directional_irradiance += compute_directional_irradiance(&lights->punctual_lights[i], receiver->normal);
    const double tree_probability = compute_tree_probability(lights, receiver, directional_irradiance);
    if (random >= tree_probability) {
        const light_selection selection = select_directional_light(
            lights, receiver->normal, directional_irradiance, (random - tree_probability) / (1 - tree_probability));
        return (light_selection){selection.light_index, selection.probability * (float)(1 - tree_probability)};
    }
    if (tree_probability < 1) random /= tree_probability;
    const light_selection selection = lights->kernels->select_light(&lights->punctual_tree, receiver, &random);
    if (selection.light_index == NO_LIGHT) return selection;
    return (light_selection){lights->directional_count + selection.light_index,
                             selection.probability * (float)tree_probability};
}

light_sample sample_punctual_light(const light_set *lights, bake_vec3 origin, bake_vec3 normal, float random) {
    if (lights->punctual_count == 1) {
        const light_sample sample = evaluate_punctual_light(lights, 0, origin);
        return bake_dot(normal, sample.direction) < 0 ? (light_sample){} : sample;
    }
    const light_selection selection =
        select_punctual_light(lights, &(light_receiver){origin, normal}, extend_random(random, 0, origin));
    if (selection.probability == 0) return (light_sample){};
    light_sample sample = evaluate_punctual_light(lights, selection.light_index, origin);
    sample.value = bake_scale(sample.value, 1 / selection.probability);
    return sample;
}
