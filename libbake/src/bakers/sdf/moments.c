#include "bakers/sdf/moments.h"

#include <stdlib.h>

surface_moments compute_patch_moments(const bake_surface *mesh, const mesh_patches *patches, uint32_t index) {
    const mesh_patch *patch = &patches->items[index];
    surface_moments sum = {};
    for (uint32_t i = patch->first; i < patch->first + patch->count; i++) {
        const size_t triangle = patches->triangles[i];
        const bake_vec3 a = get_corner_position(mesh, 3 * triangle), b = get_corner_position(mesh, 3 * triangle + 1),
                        c = get_corner_position(mesh, 3 * triangle + 2);
        const double corner[3] = {a.x, a.y, a.z}, u[3] = {b.x - corner[0], b.y - corner[1], b.z - corner[2]},
                     v[3] = {c.x - corner[0], c.y - corner[1], c.z - corner[2]};
        surface_moments term = {.normal = {(u[1] * v[2] - u[2] * v[1]) / 2, (u[2] * v[0] - u[0] * v[2]) / 2,
                                           (u[0] * v[1] - u[1] * v[0]) / 2}};
        for (int axis = 0; axis < 3; axis++) term.area += term.normal[axis] * term.normal[axis];
        term.area = sqrt(term.area);
        for (int axis = 0; axis < 3; axis++) {
            term.position[axis] = term.area * (corner[axis] + (u[axis] + v[axis]) / 3);
            term.flux += term.normal[axis] * corner[axis];
        }
        add_moments(&sum, &term, patches->orientations[triangle]);
    }
    return sum;
}

void add_moments(surface_moments *sum, const surface_moments *term, int weight) {
    sum->area += abs(weight) * term->area;
    sum->flux += weight * term->flux;
    for (int axis = 0; axis < 3; axis++) {
        sum->position[axis] += abs(weight) * term->position[axis];
        sum->normal[axis] += weight * term->normal[axis];
    }
}

double compute_signed_volume(const surface_moments *moments) {
    double flux = moments->flux;
    for (int axis = 0; axis < 3 && moments->area > 0; axis++)
        flux -= moments->normal[axis] * moments->position[axis] / moments->area;
    return flux / 3;
}

double compute_relative_volume(const surface_moments *moments) {
    return moments->area > 0 ? compute_signed_volume(moments) / (moments->area * sqrt(moments->area)) : 0;
}
