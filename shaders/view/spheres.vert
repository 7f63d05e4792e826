#include "view/frame.glsl"
#include "view/sphere_strip.glsl"

uniform ivec2 grid;
uniform int ring_count;
centroid out vec3 position, normal;
flat out vec2 material; // Roughness and metalness.

void main() {
    normal = get_sphere_vertex(ring_count);

    vec2 cell = vec2(gl_InstanceID % grid.x, gl_InstanceID / grid.x), last_cell = vec2(grid - 1);
    material = cell / last_cell;
    float spacing = 2.0 / length(vec2(grid));
    position = (vec3(cell - last_cell / 2.0, 0.0) + 0.44 * normal) * spacing;
    gl_Position = world_to_clip * vec4(position, 1.0);
}
