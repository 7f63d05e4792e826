// Shadow-map filters for a directional light, for use with indirect-only probe volumes. GLSL 3.30 or GLSL ES 3.00.
// `map` holds (depth, depth^2), with trilinear filtering and mip levels. `coord` is (u, v, depth), with depth in the
// same unit as u and v. `slope` is the receiver's depth gradient in u and v. Each filter returns visibility in [0, 1].

// Stored depth minus the receiver plane's depth at coord.xy + offset, with a one-texel bias. Negative if occluded.
float bake_shadow_gap(highp sampler2D map, vec3 coord, vec2 slope, vec2 offset) {
    vec2 map_size = vec2(textureSize(map, 0)), texel = floor(clamp(coord.xy + offset, 0.0, 0.99999) * map_size);
    return texelFetch(map, ivec2(texel), 0).r - coord.z - dot(slope, (texel + 0.5) / map_size - coord.xy) +
           1.0 / map_size.x;
}

// Point `i` of a golden-angle (Vogel) spiral on the unit disk.
vec2 bake_shadow_spiral(int i, int sample_count) {
    return sqrt((float(i) + 0.5) / float(sample_count)) * vec2(cos(float(i) * 2.3999632), sin(float(i) * 2.3999632));
}

float bake_shadow_hard(highp sampler2D map, vec3 coord, vec2 slope) {
    return step(0.0, bake_shadow_gap(map, coord, slope, vec2(0.0)));
}

// Percentage-closer filtering (Reeves et al. 1987). The depth bias grows with the sample offset, because the planar
// receiver approximation degrades with distance.
float bake_shadow_pcf(highp sampler2D map, vec3 coord, vec2 slope, float radius) {
    float visibility_sum = 0.0;
    for (int i = 0; i < 64; i++) {
        vec2 offset = radius * bake_shadow_spiral(i, 64);
        visibility_sum += step(-0.5 * length(offset), bake_shadow_gap(map, coord, slope, offset));
    }
    return visibility_sum / 64.0;
}

// Percentage-closer soft shadows (Fernando 2005). `tan_half_angle` is the tangent of the light's angular radius.
float bake_shadow_pcss(highp sampler2D map, vec3 coord, vec2 slope, float tan_half_angle) {
    vec2 blocker_sum = vec2(0.0);
    for (int i = 0; i < 48; i++) {
        vec2 offset = bake_shadow_spiral(i, 48);
        offset *= length(offset) * tan_half_angle * coord.z;
        float blocker_distance = -bake_shadow_gap(map, coord, slope, offset);
        // Counts only blockers inside the cone that the light subtends.
        if (blocker_distance * tan_half_angle > 0.7 * length(offset)) blocker_sum += vec2(blocker_distance, 1.0);
    }
    // The search misses blockers in contact with the receiver, so the radius is clamped to at least one texel.
    float radius = tan_half_angle * blocker_sum.x / max(blocker_sum.y, 1.0);
    return bake_shadow_pcf(map, coord, slope, max(radius, 1.0 / float(textureSize(map, 0).x)));
}

// Over a square kernel of half-width `radius`, returns the visibility from Chebyshev's inequality, and the mean
// blocker distance times the occluded fraction.
vec2 bake_shadow_moments(highp sampler2D map, vec3 coord, vec2 slope, float radius) {
    const int cells_per_side = 6;
    float map_size = float(textureSize(map, 0).x);
    float cell_size = max(2.0 * radius / float(cells_per_side), 0.5 / map_size);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < cells_per_side * cells_per_side; i++) {
        vec2 offset = (vec2(i % cells_per_side, i / cells_per_side) - 0.5 * float(cells_per_side - 1)) * cell_size;
        vec2 moments = textureLod(map, coord.xy + offset, log2(cell_size * map_size)).rg;
        float blocker_distance =
            coord.z + dot(slope, offset) - moments.x - (1.0 + length(slope)) * max(cell_size, 1.0 / map_size);
        float variance = max(moments.y - moments.x * moments.x, 1e-7);
        sum += blocker_distance > 0.0
                   ? vec2(variance / (variance + blocker_distance * blocker_distance), blocker_distance)
                   : vec2(1.0, 0.0);
    }
    return sum / float(cells_per_side * cells_per_side);
}

// Variance soft shadow mapping (Yang et al. 2010): the blocker search and the filter of PCSS, both computed from depth
// moments over a subdivided kernel.
float bake_shadow_vssm(highp sampler2D map, vec3 coord, vec2 slope, float tan_half_angle) {
    float radius = tan_half_angle * coord.z;
    for (int i = 0; i < 2; i++) {
        vec2 estimate = bake_shadow_moments(map, coord, slope, radius);
        if (estimate.x > 0.999) return 1.0;
        // 0.886 = sqrt(pi) / 2 gives a square with the same area as the disk.
        radius = 0.886 * tan_half_angle * min(estimate.y / (1.0 - estimate.x), coord.z);
    }
    // Light bleeding reduction: remaps [0.04, 1] to [0, 1].
    return max(bake_shadow_moments(map, coord, slope, radius).x - 0.04, 0.0) / 0.96;
}
