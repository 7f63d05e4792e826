// Sampling, sphere tracing, soft shadows and ambient occlusion for bake-sdf's volume. GLSL 3.30 or GLSL ES 3.00.
// Sample with linear filtering and clamp-to-edge addressing. Directions have unit length.

// Each member is the metadata key of the same name.
struct bake_sdf_box {
    vec3 low, high;
    float voxel_size, scale, bias, hit_threshold;
};

// Signed distance, negative inside. Beyond the outermost voxel centers it is a lower bound, safe for sphere tracing.
float bake_sdf_distance(highp sampler3D volume, bake_sdf_box box, vec3 point) {
    vec3 clamped_point = clamp(point, box.low + 0.5 * box.voxel_size, box.high - 0.5 * box.voxel_size);
    float sampled_distance =
        textureLod(volume, (clamped_point - box.low) / (box.high - box.low), 0.0).r * box.scale + box.bias;
    float clamp_distance = distance(point, clamped_point);
    return sampled_distance > 0.0 ? length(vec2(sampled_distance, clamp_distance)) : sampled_distance + clamp_distance;
}

// Gradient of the distance, with a length near 1. Central differences over one voxel smooth the derivative
// discontinuities of trilinear filtering.
vec3 bake_sdf_gradient(highp sampler3D volume, bake_sdf_box box, vec3 point) {
    vec3 gradient;
    for (int axis = 0; axis < 3; axis++) {
        vec3 offset = vec3(equal(ivec3(axis), ivec3(0, 1, 2))) * 0.5 * box.voxel_size;
        gradient[axis] =
            bake_sdf_distance(volume, box, point + offset) - bake_sdf_distance(volume, box, point - offset);
    }
    return gradient / box.voxel_size;
}

// Ray-AABB slab test. Returns (t_min, t_max); the ray misses if t_min > t_max.
vec2 bake_sdf_span(bake_sdf_box box, vec3 origin, vec3 direction) {
    vec3 inverse_direction = 1.0 / (direction + vec3(equal(direction, vec3(0.0))) * 1e-20);
    vec3 t_low = (box.low - origin) * inverse_direction, t_high = (box.high - origin) * inverse_direction;
    vec3 t_near = min(t_low, t_high), t_far = max(t_low, t_high);
    return vec2(max(max(t_near.x, t_near.y), max(t_near.z, 0.0)), min(t_far.x, min(t_far.y, t_far.z)));
}

// Returns the ray parameter t of the first hit, or -1 for a miss. It intersects the isosurface at hit_threshold,
// slightly outside the zero level set, so that sheets and walls thinner than a voxel are also hit.
float bake_sdf_trace(highp sampler3D volume, bake_sdf_box box, vec3 origin, vec3 direction) {
    vec2 t_range = bake_sdf_span(box, origin, direction);
    float t = t_range.x, previous_t = t, previous_d = 0.0;
    for (int i = 0; i < 2048 && t <= t_range.y; i++) {
        float d = bake_sdf_distance(volume, box, origin + t * direction) - box.hit_threshold;
        if (d <= 0.0) return i == 0 ? t : mix(previous_t, t, previous_d / (previous_d - d));
        previous_t = t;
        previous_d = d;
        t += d + 0.2 * box.voxel_size; // The overstep is less than the isosurface shell's thickness.
    }
    return -1.0;
}

// Visibility in [0, 1] of a distant light of angular radius 1 / k, from the minimum of k d / t along the ray. Offset
// `origin` about one voxel from the surface. Steps are short relative to d in the penumbra, because stepping over the
// minimum causes banding.
float bake_sdf_shadow(highp sampler3D volume, bake_sdf_box box, vec3 origin, vec3 to_light, float k) {
    float t_max = length(max(abs(box.low - origin), abs(box.high - origin)));
    float visibility = 1.0, t = 0.5 * box.voxel_size;
    for (int i = 0; i < 512 && t < t_max && visibility > 0.0; i++) {
        float d = bake_sdf_distance(volume, box, origin + t * to_light) - box.hit_threshold;
        visibility = min(visibility, k * d / t);
        t += max(max(d - visibility * t / k, 0.25 * d), 0.4 * box.voxel_size);
    }
    return smoothstep(0.0, 1.0, visibility);
}

// Ambient occlusion within `radius`, from 0 (occluded) to 1 (unoccluded): the mean of distance / height along `normal`.
// That ratio is 1 above an unoccluded plane, and is lower near other geometry.
float bake_sdf_occlusion(highp sampler3D volume, bake_sdf_box box, vec3 point, vec3 normal, float radius) {
    const int sample_count = 8;
    float visibility_sum = 0.0;
    for (int i = 1; i <= sample_count; i++) {
        float height = radius * float(i) / float(sample_count);
        visibility_sum += clamp(bake_sdf_distance(volume, box, point + height * normal) / height, 0.0, 1.0);
    }
    return visibility_sum / float(sample_count);
}
