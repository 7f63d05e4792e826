#include "options/camera_options.h"

#include "cli/messages.h"
#include "cli/state.h"
#include "geometry/triangle.h"
#include "geometry/triangle_visitor.h"

constexpr float RADIANS = (float)BAKE_PI / 180;

camera_setup cli_camera = {.orbit = {0, 10}, .zoom = 1, .field_of_view = 40, .eye = {NAN}};

const cli_option cli_camera_options[] = {
    {"orbit", CLI_NUMBERS, cli_camera.orbit, "AROUND,ABOVE", "the side to look from, in degrees from +Z", -360, 360,
     .length = 2, .default_text = "chosen from the subject; 0,10 with --zoom or --eye"},
    {"zoom", CLI_NUMBERS, &cli_camera.zoom, "Z", "move closer; 1 fits the subject", .low = 0.05, .high = 100},
    {"eye", CLI_NUMBERS, cli_camera.eye, "X,Y,Z", "stand here, still facing as --orbit says", -1e30, 1e30, 3,
     .default_text = "chosen from the subject"},
    {"fov", CLI_NUMBERS, &cli_camera.field_of_view, "DEGREES", "the vertical field of view", .low = 1, .high = 150,
     .default_text = "40, or 60 for the default camera inside a room"},
    {}};

const bake_scene *init_surface_scene(surface_scene *storage, const bake_surface *surface) {
    *storage = (surface_scene){
        .mesh = {.vertex_count = surface->vertex_count,
                 .triangle_count = surface->triangle_count,
                 .positions = surface->positions,
                 .indices = surface->indices},
        .instance.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        .scene = {.mesh_count = 1, .instance_count = 1, .meshes = &storage->mesh, .instances = &storage->instance}};
    return &storage->scene;
}

static bool exceeds_sphere(void *user, bake_box box) {
    const bounding_sphere *sphere = user;
    return bake_length(bake_max(bake_sub(box.high, sphere->center), bake_sub(sphere->center, box.low))) >
           sphere->radius;
}

static void grow_sphere(void *user, const bake_mat3 *corners) {
    bounding_sphere *sphere = user;
    const float radius = bake_largest(bake_v3(bake_length(bake_sub(corners->x, sphere->center)),
                                              bake_length(bake_sub(corners->y, sphere->center)),
                                              bake_length(bake_sub(corners->z, sphere->center))));
    if (radius > sphere->radius && !is_degenerate(corners)) sphere->radius = radius;
}

bounding_sphere compute_scene_bounding_sphere(const bake_scene *scene, bake_box bounds) {
    bounding_sphere sphere = {bake_box_center(bounds), 0};
    cli_check(visit_baked_triangles(scene, &(triangle_visitor){exceeds_sphere, grow_sphere, &sphere}, &cli.error),
              nullptr);
    return sphere;
}

bounding_sphere compute_bounding_sphere(const bake_surface *surface) {
    return compute_scene_bounding_sphere(init_surface_scene(&(surface_scene){}, surface), bake_surface_bounds(surface));
}

bake_camera create_camera(const camera_setup *setup, bounding_sphere bounds, float aspect) {
    const float azimuth = setup->orbit[0] * RADIANS, elevation = setup->orbit[1] * RADIANS,
                field = setup->field_of_view * RADIANS;
    const bake_vec3 right = {cosf(azimuth), 0, -sinf(azimuth)},
                    back = {cosf(elevation) * sinf(azimuth), sinf(elevation), cosf(elevation) * cosf(azimuth)};
    const float distance = bounds.radius / (sinf(atanf(tanf(field / 2) * fminf(aspect, 1))) * setup->zoom);
    const bake_vec3 eye = isnan(setup->eye[0]) ? bake_add_scaled(bounds.center, back, distance)
                                               : bake_v3(setup->eye[0], setup->eye[1], setup->eye[2]);
    return (bake_camera){eye, {right, bake_cross(back, right), back}, field};
}
