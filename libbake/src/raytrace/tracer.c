#include "raytrace/tracer.h"

#include "core/memory.h"
#include "geometry/instancing.h"
#include "geometry/transform.h"
#include "geometry/triangle.h"
#include "math/scalar.h"
#include "raytrace/bvh_build.h"
#include "raytrace/tracer_data.h"
#include "simd/dispatch.h"

#include <float.h>
#include <stdlib.h>

/* Transformed copies trace faster than instances, so a mesh is copied unless that adds more than this many triangles.
 */
constexpr int MAX_COPIED_TRIANGLES = 100000;

bake_vec3 transform_to_tracer_space(const ray_tracer *tracer, bake_vec3 point) {
    return bake_scale(bake_sub(point, tracer->center), tracer->scale);
}

/* Rounds exactly as the baked vertices do, so that they lie on the traced surface. */
static bake_vec3 transform_vertex(const ray_tracer *tracer, const bake_instance *instance, bake_vec3 position) {
    return transform_to_tracer_space(tracer, transform_point(instance, position));
}

static RTCScene create_embree_scene(const ray_tracer *tracer) {
    RTCScene scene = rtcNewScene(tracer->device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST); /* Watertight intersection. */
    return scene;
}

static void attach_geometry(RTCScene scene, RTCGeometry geometry, uint32_t id) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, id);
    rtcReleaseGeometry(geometry);
}

/* Vertices are transformed by `instance`, or left in object space if it is nullptr. */
static RTCGeometry create_triangle_geometry(const ray_tracer *tracer, const bake_mesh *mesh,
                                            const bake_instance *instance) {
    RTCGeometry geometry = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    bake_vec3 *positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                   sizeof(bake_vec3), mesh->vertex_count);
    for (uint32_t i = 0; positions && i < mesh->vertex_count; i++)
        positions[i] = instance ? transform_vertex(tracer, instance, mesh->positions[i]) : mesh->positions[i];
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->indices, 0,
                               3 * sizeof(uint32_t), mesh->triangle_count);
    return geometry;
}

static float compute_instance_error(const ray_tracer *tracer, const bake_instance *instance, RTCScene mesh_scene) {
    struct RTCBounds box;
    rtcGetSceneBounds(mesh_scene, &box);
    const bake_instance transform = get_tracer_transform(tracer, instance);
    const bake_mat3 axes = {bake_abs(transform.axes.x), bake_abs(transform.axes.y), bake_abs(transform.axes.z)};
    const bake_vec3 magnitude = bake_max(bake_abs(bake_v3(box.lower_x, box.lower_y, box.lower_z)),
                                         bake_abs(bake_v3(box.upper_x, box.upper_y, box.upper_z)));
    return 4 * FLT_EPSILON * bake_largest(bake_add(bake_apply(&axes, magnitude), bake_abs(transform.origin)));
}

static RTCGeometry create_instance_geometry(const ray_tracer *tracer, const bake_instance *instance,
                                            RTCScene mesh_scene) {
    const bake_instance transform = get_tracer_transform(tracer, instance);
    const bake_vec3 columns[4] = {transform.axes.x, transform.axes.y, transform.axes.z, transform.origin};
    RTCGeometry geometry = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, mesh_scene);
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    return geometry;
}

/* Fills `mesh_scenes`, which has an element for each mesh, with a scene for each instanced one. */
static bake_status build_mesh_scenes(const ray_tracer *tracer, RTCScene *mesh_scenes, const bake_run *run,
                                     bake_error *error) {
    const bake_scene *scene = tracer->scene;
    bool *is_shared = select_shared_meshes(scene, MAX_COPIED_TRIANGLES);
    scene_build *builds = allocate_array(scene->mesh_count, sizeof *builds);
    bake_status status = is_shared && builds ? BAKE_OK : set_memory_error(error);
    size_t build_count = 0;
    for (uint32_t i = 0; status == BAKE_OK && i < scene->mesh_count; i++) {
        if (!is_shared[i]) continue;
        mesh_scenes[i] = create_embree_scene(tracer);
        attach_geometry(mesh_scenes[i], create_triangle_geometry(tracer, &scene->meshes[i], nullptr), 0);
        builds[build_count++] = (scene_build){mesh_scenes[i], scene->meshes[i].triangle_count};
    }
    if (status == BAKE_OK) status = commit_scenes(tracer->device, builds, build_count, run, error);
    free(is_shared);
    free(builds);
    return status;
}

/* A geometry's ID is its instance's index. */
static bake_status build_world(ray_tracer *tracer, RTCScene *mesh_scenes, const bake_run *run, bake_error *error) {
    tracer->device = create_embree_device();
    if (!tracer->device) return set_memory_error(error);
    TRY(build_mesh_scenes(tracer, mesh_scenes, run, error));
    const bake_scene *scene = tracer->scene;
    scene_build world = {.scene = tracer->world = create_embree_scene(tracer)};
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const bake_instance *instance = &scene->instances[i];
        const bake_mesh *mesh = &scene->meshes[instance->mesh];
        if (mesh->triangle_count == 0) continue;
        RTCScene shared = mesh_scenes[instance->mesh];
        RTCGeometry geometry = shared ? create_instance_geometry(tracer, instance, shared)
                                      : create_triangle_geometry(tracer, mesh, instance);
        if (shared) tracer->instance_errors[i] = compute_instance_error(tracer, instance, shared);
        if (!shared) tracer->transformed_positions[i] = rtcGetGeometryBufferData(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
        attach_geometry(tracer->world, geometry, i);
        world.primitive_count += shared ? 1 : mesh->triangle_count;
    }
    return commit_scenes(tracer->device, &world, 1, run, error);
}

bake_status create_tracer(const bake_scene *scene, bake_box focus, const bake_run *run, ray_tracer **out,
                          bake_error *error) {
    *out = nullptr;
    ray_tracer *tracer = malloc(sizeof *tracer);
    if (!tracer) return set_memory_error(error);
    *tracer = (ray_tracer){.scene = scene,
                           .center = bake_box_center(focus),
                           .scale = 1 / bake_box_extent(focus),
                           .ray_count = run ? run->ray_count : nullptr,
                           .simd = select_simd_target(run),
                           .transformed_positions = allocate_array(scene->instance_count, sizeof(void *)),
                           .instance_errors = allocate_array(scene->instance_count, sizeof(float))};
    RTCScene *mesh_scenes = allocate_array(scene->mesh_count, sizeof(RTCScene));
    const bake_status status = mesh_scenes && tracer->transformed_positions && tracer->instance_errors
                                   ? build_world(tracer, mesh_scenes, run, error)
                                   : set_memory_error(error);
    for (uint32_t i = 0; mesh_scenes && i < scene->mesh_count; i++)
        if (mesh_scenes[i]) rtcReleaseScene(mesh_scenes[i]);
    free(mesh_scenes);
    if (status == BAKE_OK)
        *out = tracer;
    else
        free_tracer(tracer);
    return status;
}

void free_tracer(ray_tracer *tracer) {
    if (tracer && tracer->world) rtcReleaseScene(tracer->world);
    if (tracer && tracer->device) rtcReleaseDevice(tracer->device);
    if (tracer) free(tracer->transformed_positions);
    if (tracer) free(tracer->instance_errors);
    free(tracer);
}

float get_tracer_scale(const ray_tracer *tracer) {
    return tracer->scale;
}

float get_instance_error(const ray_tracer *tracer, uint32_t instance_index) {
    return tracer->instance_errors[instance_index];
}

bake_mat3 get_triangle_vertices(const ray_tracer *tracer, uint32_t instance_index, uint32_t triangle) {
    return load_triangle(tracer, instance_index, triangle);
}

bake_vec3 get_geometric_normal(const ray_tracer *tracer, const ray_hit *hit) {
    const bake_mat3 corners = get_triangle_vertices(tracer, hit->instance, hit->triangle);
    return bake_scale(compute_triangle_normal(corners.x, corners.y, corners.z),
                      is_mirrored(&tracer->scene->instances[hit->instance]) ? -1 : 1);
}
