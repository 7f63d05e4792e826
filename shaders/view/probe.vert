#include "view/probe_volume.glsl"
#include "view/sphere_strip.glsl"

uniform bake_nested_grid drawn_grid;
uniform int first_probe, ring_count;
uniform float sphere_radius;
uniform vec3 dynamic_object_center;
uniform bool is_dynamic_object;
centroid out vec3 position, normal;
flat out int probe;

void main() {
    probe = first_probe + gl_InstanceID;
    normal = get_sphere_vertex(ring_count);
    position = (is_dynamic_object ? dynamic_object_center
                                  : bake_probe_position(records, volume, drawn_grid, first_probe, probe)) +
               sphere_radius * normal;
    gl_Position = world_to_clip * vec4(normalize_position(position), 1.0);
}
