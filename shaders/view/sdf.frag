#include "sdf.glsl"
#include "view/frame.glsl"

uniform sampler3D volume;
uniform bake_sdf_box box;
uniform float ground_height, light_radius, slice_position;
uniform int slice_axis; // -1 for none.
in vec3 direction;
out vec4 color;

const vec3 background = vec3(0.16, 0.18, 0.22);

vec3 compute_lighting(vec3 point, vec3 normal, float normal_offset) {
    vec3 to_light = normalize(vec3(-0.55, 0.75, 0.4)) * mat3(world_to_light);
    float cosine = max(dot(normal, to_light), 0.0);
    float shadow =
        cosine > 0.0 ? bake_sdf_shadow(volume, box, point + normal_offset * normal, to_light, 1.0 / light_radius) : 0.0;
    float ambient_occlusion = bake_sdf_occlusion(volume, box, point, normal, 0.3);
    return vec3(1.0, 0.92, 0.8) * 0.8 * cosine * shadow +
           vec3(0.22, 0.26, 0.34) * ambient_occlusion * (0.75 + 0.25 * normal.y);
}

// Orange outside and blue inside, with isolines every few voxels and a white one at distance 0.
vec3 shade_slice(float value, float pixel_size) {
    float spacing = box.voxel_size * exp2(floor(log2(max(0.06 / box.voxel_size, 1.0))));
    float line_distance = abs(fract(value / spacing + 0.5) - 0.5) * spacing;
    vec3 fill = (value < 0.0 ? vec3(0.08, 0.3, 0.75) : vec3(0.85, 0.45, 0.15)) * (0.35 + 0.65 * exp(-3.0 * abs(value)));
    return mix(vec3(1.0), fill * mix(0.35, 1.0, smoothstep(0.0, pixel_size, line_distance)),
               smoothstep(0.5 * pixel_size, 1.5 * pixel_size, abs(value)));
}

vec3 trace_radiance(vec3 ray, float pixel_angle) {
    float t_min = 0.0, t_max = 1e9;
    if (slice_axis >= 0) { // Clips the geometry in front of the slice plane.
        float t = (mix(box.low[slice_axis], box.high[slice_axis], slice_position) - eye[slice_axis]) / ray[slice_axis];
        vec2 span = bake_sdf_span(box, eye.xyz, ray);
        if (t > span.x && t < span.y)
            return shade_slice(bake_sdf_distance(volume, box, eye.xyz + t * ray), t * pixel_angle);
        t_min = t > 0.0 ? t : t_max;
    }
    float hit = t_min < t_max ? bake_sdf_trace(volume, box, eye.xyz + t_min * ray, ray) : -1.0;
    if (hit >= 0.0) {
        vec3 point = eye.xyz + (t_min + hit) * ray;
        // The gradient can be zero at a zero-thickness surface.
        vec3 normal = normalize(bake_sdf_gradient(volume, box, point) - 0.02 * ray);
        return vec3(0.85, 0.8, 0.72) * compute_lighting(point, normal, box.voxel_size);
    }
    if (ray.y >= 0.0 || eye.y <= ground_height) return background;
    vec3 point = eye.xyz + (ground_height - eye.y) / ray.y * ray;
    float fade = smoothstep(1.5, 4.0, length(point.xz));
    return fade < 1.0 ? mix(0.55 * compute_lighting(point, vec3(0.0, 1.0, 0.0), 0.0), background, fade) : background;
}

void main() {
    vec3 ray = normalize(direction);
    color = encode_output(trace_radiance(ray, length(dFdy(ray))));
}
