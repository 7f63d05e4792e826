#include "sh.glsl"
// These depend on the includes above.
#include "probes.glsl"
#include "view/frame.glsl"

// `maps` is the planes if `has_planes`, and otherwise the depths.
uniform sampler2D records, maps;
uniform bool has_planes;
uniform bake_probe_grid volume;
uniform bake_nested_grid nested[BAKE_MAX_PROBE_GRIDS - 1];
uniform int nested_count;

vec3 sample_volume(vec3 point, vec3 normal) {
    vec3 eye_position = model_bounds.xyz + model_bounds.w * eye.xyz;
    // A point on an edge is as near to the probes behind the adjacent face, so it moves toward the eye.
    if (has_planes)
        return bake_volume_irradiance(records, maps, volume, nested, nested_count, mix(point, eye_position, 0.005),
                                      normal);
    return bake_probes_irradiance(records, maps, volume, bake_probes_toward_eye(volume, point, eye_position), normal);
}
