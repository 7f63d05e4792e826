#include "view/probe_volume.glsl"

uniform bool is_dynamic_object;
centroid in vec3 position, normal;
flat in int probe;
out vec4 color;

void main() {
    vec3 n = normalize(normal);
    if (is_dynamic_object)
        color = encode_output(0.8 * sample_volume(position, n));
    else if (bake_probe_is_valid(records, volume, probe))
        color = encode_output(0.8 * bake_probe_irradiance(records, volume, probe, n, has_planes));
    else
        color = vec4(1.0, 0.0, 1.0, 1.0);
}
