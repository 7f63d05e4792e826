/* Rays leave every connected component, in random directions to find its ambient occlusion, and away from punctual
 * lights to find its shadows. Others leave the lights themselves. Their hits are the feature points. */
#include "bakers/mesh/features.h"

#include "geometry/transform.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"

constexpr int RAYS_PER_SOURCE = 128;
constexpr int MAX_RAY_COUNT = 16384;    /* For all components, and again for all lights. */
constexpr float OCCLUSION_RANGE = 4;    /* In extents of the component. */
constexpr float LIGHT_FEATURE_SIZE = 4; /* In distances from the light. */
constexpr float MIN_SPOT_ANGLE = 1e-3F;

typedef struct feature_search {
    const path_integrator *integrator;
    const bake_surface *surface;
    const mesh_components *components; /* For each mesh. */
    const bake_part **parts;           /* For each instance; nullptr if it is not baked. */
    surface_features *out;
} feature_search;

/* The feature's size is `size` + `size_per_distance` x the distance to the hit. */
static bool trace_feature_ray(const feature_search *search, ray feature_ray, float size, float size_per_distance) {
    const traced_scene *scene = &search->integrator->scene;
    ray_hit hit;
    trace_rays(scene->tracer, &feature_ray, 1, false, false, &hit);
    const bake_part *part = hit.found ? search->parts[hit.instance] : nullptr;
    const uint32_t *sources = search->surface->source_triangles,
                   *found = part ? bsearch(&hit.triangle, sources + part->first_triangle, part->triangle_count,
                                           sizeof *sources, compare_u32)
                                 : nullptr;
    if (!found) return true;
    const bool mirrored = is_mirrored(&scene->source->instances[hit.instance]);
    const feature_point point = {(uint32_t)(found - sources),
                                 {1 - hit.u - hit.v, mirrored ? hit.v : hit.u, mirrored ? hit.u : hit.v}};
    float *feature_size = &search->out->feature_sizes[point.triangle];
    *feature_size = bake_minf(*feature_size, size + size_per_distance * hit.distance / get_tracer_scale(scene->tracer));
    return append_item(&search->out->points, &point, sizeof point);
}

/* Rays start just inside or outside an edge, so that they reach both sides of a shadow's boundary. */
static bool trace_from_component(const feature_search *search, uint32_t instance_index, uint32_t component,
                                 uint32_t seed) {
    const light_set *lights = &search->integrator->lights;
    const traced_scene *scene = &search->integrator->scene;
    const bake_instance *instance = &scene->source->instances[instance_index];
    const mesh_components *components = &search->components[instance->mesh];
    const uint32_t first = components->members.starts[component],
                   count = components->members.starts[component + 1] - first;
    const bake_mat3 corners = get_triangle_vertices(scene->tracer, instance_index,
                                                    components->members.corners[first + hash_pair(seed, 0) % count]);
    const float t = convert_to_unit_float(hash_pair(seed, 1)),
                inset = 0.1F * convert_to_unit_float(hash_pair(seed, 2)) - 0.05F,
                weights[3] = {t * (1 - inset), (1 - t) * (1 - inset), inset},
                extent = compute_world_extent(instance, components->bounds[component]),
                tracer_extent = extent * get_tracer_scale(scene->tracer);
    const uint32_t edge = hash_pair(seed, 3) % 3;
    const bake_vec3 origin =
        bake_apply(&corners, bake_v3(weights[edge], weights[(edge + 1) % 3], weights[(edge + 2) % 3]));
    const sample_point random = sample_sobol(0, hash_pair(seed, 4));
    const ray occlusion_ray = {origin, sample_uniform_sphere(random.u, random.v), 1e-3F * tracer_extent,
                               OCCLUSION_RANGE * tracer_extent};
    if (!trace_feature_ray(search, occlusion_ray, extent, 0)) return false;
    if (!lights->punctual_count) return true;
    const light_sample light = evaluate_punctual_light(lights, hash_pair(seed, 5) % lights->punctual_count, origin);
    return !(bake_largest(light.value) > 0) ||
           trace_feature_ray(search, (ray){origin, bake_scale(light.direction, -1), occlusion_ray.t_min, INFINITY},
                             extent, 0);
}

/* Spreads the rays evenly over the components of all instances. */
static bool trace_from_components(const feature_search *search) {
    const bake_scene *scene = search->integrator->scene.source;
    uint64_t total = 0, first = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) total += search->components[scene->instances[i].mesh].count;
    const uint64_t ray_count = total < MAX_RAY_COUNT / RAYS_PER_SOURCE ? total * RAYS_PER_SOURCE : MAX_RAY_COUNT;
    for (uint32_t i = 0, instance = 0; i < ray_count; i++) {
        const uint64_t component = i * total / ray_count;
        while (component - first >= search->components[scene->instances[instance].mesh].count)
            first += search->components[scene->instances[instance++].mesh].count;
        if (!trace_from_component(search, instance, (uint32_t)(component - first), i)) return false;
    }
    return true;
}

static bool trace_from_lights(const feature_search *search) {
    const light_set *lights = &search->integrator->lights;
    for (uint32_t i = 0; i < lights->punctual_count; i++) {
        const bake_light *light = &lights->punctual_lights[i];
        if (light->kind == BAKE_DIRECTIONAL_LIGHT) continue;
        const bool is_spot = light->kind == BAKE_SPOT_LIGHT;
        const float angle = is_spot ? bake_maxf(light->outer_angle, MIN_SPOT_ANGLE) : PI_F;
        const bake_mat3 frame = build_orthonormal_frame(is_spot ? light->direction : bake_v3(0, 0, 1));
        for (uint32_t k = 0; k < min_u32(RAYS_PER_SOURCE, divide_round_up(MAX_RAY_COUNT, lights->punctual_count));
             k++) {
            const sample_point random = sample_sobol(k, i);
            const bake_vec3 direction = sample_uniform_sphere(1 - random.u * (1 - cos((double)angle)) / 2, random.v);
            if (!trace_feature_ray(search, make_ray(light->position, bake_apply(&frame, direction)), 0,
                                   LIGHT_FEATURE_SIZE * bake_minf(2 * angle, 1)))
                return false;
        }
    }
    return true;
}

static void measure_objects(const feature_search *search) {
    const bake_scene *scene = search->integrator->scene.source;
    const bake_surface *surface = search->surface;
    for (const bake_part *part = surface->parts; part < surface->parts + surface->part_count; part++) {
        const bake_instance *instance = &scene->instances[part->instance];
        const mesh_components *components = &search->components[instance->mesh];
        search->parts[part->instance] = part;
        for (uint32_t i = part->first_triangle; i < part->first_triangle + part->triangle_count; i++)
            search->out->feature_sizes[i] = search->out->object_sizes[i] =
                compute_world_extent(instance, components->bounds[components->ids[surface->source_triangles[i]]]);
    }
}

bool find_surface_features(const path_integrator *integrator, const bake_surface *surface,
                           const mesh_components *components, surface_features *out) {
    *out = (surface_features){.object_sizes = allocate_array(surface->triangle_count, sizeof(float)),
                              .feature_sizes = allocate_array(surface->triangle_count, sizeof(float))};
    const feature_search search = {integrator, surface, components,
                                   allocate_array(integrator->scene.source->instance_count, sizeof(bake_part *)), out};
    const bool has_memory = out->object_sizes && out->feature_sizes && search.parts;
    if (has_memory) measure_objects(&search);
    const bool succeeded = has_memory && trace_from_components(&search) && trace_from_lights(&search);
    free(search.parts);
    return succeeded;
}

void free_surface_features(surface_features *features) {
    free(features->object_sizes);
    free(features->feature_sizes);
    free(features->points.items);
}
