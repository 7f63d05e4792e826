// Diffuse lighting from bake-probes's irradiance volume. GLSL 3.30 or GLSL ES 3.00. Include sh.glsl first.
// `records` and `planes` are read only with texelFetch; sample `depths` with bilinear filtering.

#ifndef BAKE_MAX_PROBE_GRIDS
#define BAKE_MAX_PROBE_GRIDS 16
#endif

// Each member is the manifest key of the same name.
struct bake_probe_grid {
    vec3 low, high;
    ivec3 grid;
    int bands, columns;
};

// The same for an entry of the manifest's `nested`.
struct bake_nested_grid {
    vec3 low, high;
    ivec3 grid;
};

// Fields 0 to bands^2 - 1 are the radiance SH, field bands^2 is the relocation offset, and the last is the validity.
// The alpha of fields 0 to 2 is the direction toward the dominant light, and that of fields 3 to 5 its irradiance.
vec4 bake_probe_texel(highp sampler2D records, bake_probe_grid volume, int probe_index, int field) {
    int stride = volume.bands * volume.bands + 2;
    return texelFetch(records, ivec2(probe_index % volume.columns * stride + field, probe_index / volume.columns), 0);
}

vec3 bake_probe_item(highp sampler2D records, bake_probe_grid volume, int probe_index, int field) {
    return bake_probe_texel(records, volume, probe_index, field).rgb;
}

bool bake_probe_is_valid(highp sampler2D records, bake_probe_grid volume, int probe_index) {
    return bake_probe_item(records, volume, probe_index, volume.bands * volume.bands + 1).x > 0.0;
}

// For a probe of `grid`, whose first probe has the index `first`.
vec3 bake_probe_position(highp sampler2D records, bake_probe_grid volume, bake_nested_grid grid, int first,
                         int probe_index) {
    ivec3 cell = (probe_index - first) / ivec3(1, grid.grid.x, grid.grid.x * grid.grid.y) % grid.grid;
    vec3 center = mix(grid.low, grid.high, (vec3(cell) + 0.5) / vec3(grid.grid));
    return center + bake_probe_item(records, volume, probe_index, volume.bands * volume.bands);
}

bake_nested_grid bake_base_grid(bake_probe_grid volume) {
    return bake_nested_grid(volume.low, volume.high, volume.grid);
}

// For a probe of the base grid.
vec3 bake_probe_position(highp sampler2D records, bake_probe_grid volume, int probe_index) {
    return bake_probe_position(records, volume, bake_base_grid(volume), 0, probe_index);
}

// Irradiance / pi from a single probe, without interpolation. If the manifest has `planes`, set `has_dominant_light` to
// replace that light's SH, which rings, with the clamped cosine.
vec3 bake_probe_irradiance(highp sampler2D records, bake_probe_grid volume, int probe_index, vec3 normal,
                           bool has_dominant_light) {
    vec3 coefficients[BAKE_SH_BANDS * BAKE_SH_BANDS];
    for (int i = 0; i < BAKE_SH_BANDS * BAKE_SH_BANDS; i++)
        coefficients[i] =
            i < volume.bands * volume.bands ? bake_probe_item(records, volume, probe_index, i) : vec3(0.0);
    if (!has_dominant_light) return bake_sh_irradiance(coefficients, normal);
    vec3 direction, light;
    for (int i = 0; i < 3; i++) {
        direction[i] = bake_probe_texel(records, volume, probe_index, i).a;
        light[i] = bake_probe_texel(records, volume, probe_index, i + 3).a / 3.14159265;
    }
    float cosine = dot(direction, normal);
    float approximation =
        0.5 * cosine + (min(volume.bands, BAKE_SH_BANDS) == 2 ? 0.25 : 0.09375 + 0.46875 * cosine * cosine);
    return max(bake_sh_sum(coefficients, normal, true) - approximation * light, 0.0) + max(cosine, 0.0) * light;
}

vec3 bake_probe_irradiance(highp sampler2D records, bake_probe_grid volume, int probe_index, vec3 normal) {
    return bake_probe_irradiance(records, volume, probe_index, normal, false);
}

// The position of `direction` in an octahedral map, in [-1, 1]^2.
vec2 bake_probe_encode_direction(vec3 direction) {
    vec3 p = direction / max(dot(abs(direction), vec3(1.0)), 1e-20);
    return p.z >= 0.0 ? p.xy : (1.0 - abs(p.yx)) * (2.0 * step(0.0, p.xy) - 1.0);
}

// The unit direction of a texel in a plane map's tile. A border texel repeats the mirrored texel along its edge.
vec3 bake_probe_decode_texel(ivec2 texel) {
    vec2 p = (vec2(clamp(texel, 1, 12)) - 6.5) / 6.0;
    p *= mix(vec2(1.0), vec2(-1.0), notEqual(texel, clamp(texel, 1, 12)).yx);
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(z >= 0.0 ? p : (1.0 - abs(p.yx)) * sign(p), z));
}

// Tests the point at `offset` from a probe, in units of the cell diagonal, against the planes of the four texels around
// its direction. Returns the mean normal of the planes that hide it, and in w its visibility, which falls off quickly.
vec4 bake_probe_test_planes(highp sampler2D planes, bake_probe_grid volume, int probe_index, bool sees_back_faces,
                            vec3 offset, vec3 normal) {
    vec3 biased = offset + 0.02 * normal, quad[4];
    vec2 position = 6.5 + 6.0 * clamp(bake_probe_encode_direction(biased), -1.0, 1.0);
    ivec2 tile = 14 * ivec2(probe_index % volume.columns, probe_index / volume.columns);
    bool is_hidden = false;
    for (int tap = 0; tap < 4; tap++) {
        quad[tap] = texelFetch(planes, tile + ivec2(position) + ivec2(tap & 1, tap >> 1), 0).xyz;
        is_hidden = is_hidden || dot(quad[tap], biased) > 1.0;
    }
    if (!is_hidden) return vec4(0.0, 0.0, 0.0, 1.0);
    vec4 fades, plane_distances;
    float surface_distance = 1.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 fade = min(32.0 * mix(1.0 - fract(position), fract(position), vec2(tap & 1, tap >> 1)), 1.0);
        fades[tap] = fade.x * fade.y;
        plane_distances[tap] = 1.0 / max(length(quad[tap]), 1e-6);
        surface_distance =
            min(surface_distance, abs(dot(quad[tap], offset) - 1.0) * plane_distances[tap] + 1.0 - fades[tap]);
    }
    float behind = clamp(dot(offset, normal) / 0.05, 0.0, 1.0), max_depth = 0.0;
    vec4 normal_sum = vec4(0.0, 0.0, 0.0, 1e-9);
    for (int tap = 0; tap < 4; tap++) {
        vec3 direction = bake_probe_decode_texel(ivec2(position) + ivec2(tap & 1, tap >> 1));
        float hit_distance = 1.0 / max(dot(quad[tap], direction), 0.1);
        float hit_height = dot(hit_distance * direction - offset, normal);
        // A plane does not hide points that are much nearer than its hit, or the other face of a convex edge.
        float depth =
            min((dot(quad[tap], biased) - 1.0) * plane_distances[tap], dot(biased, direction) - 0.67 * hit_distance);
        depth = fades[tap] * max(min(depth, 3.0 * max(hit_height, 0.0) + 2.0 * surface_distance + behind), 0.0);
        max_depth = max(max_depth, depth);
        normal_sum += depth * vec4(quad[tap] * plane_distances[tap], 1.0);
    }
    // Occlusion counts more against a probe that is probably in a solid.
    max_depth *= (1.0 + 15.0 * (sees_back_faces ? 1.0 : behind)) / 0.007;
    return vec4(normal_sum.xyz / normal_sum.w, pow(1.0 + max_depth * max_depth, -5.0));
}

// Probability that the probe sees the point at offset `to_point`, which is in units of the cell diagonal. It is
// estimated from the mean and variance in the probe's depth map.
float bake_probe_visibility(highp sampler2D depths, bake_probe_grid volume, int probe_index, vec3 to_point) {
    vec2 tile = 18.0 * vec2(probe_index % volume.columns, probe_index / volume.columns);
    vec2 texel = tile + 9.0 + 8.0 * bake_probe_encode_direction(to_point);
    vec2 moments = textureLod(depths, texel / vec2(textureSize(depths, 0)), 0.0).rg;
    float depth_delta = moments.x - min(length(to_point), 1.5), variance = max(moments.y - moments.x * moments.x, 2e-4);
    return 0.5 + 0.5 * depth_delta * inversesqrt(variance + depth_delta * depth_delta);
}

// Interpolates the eight probes of `grid` around `point` trilinearly, weighted by visibility. Returns the weighted sum
// of their irradiance / pi, and the sum of the weights. `maps` is the planes if `has_planes`, and otherwise the depths.
// `occlusion` receives the mean normal of the planes that hide the point, and in w the mean visibility.
// `scale` multiplies the weights. It is below 1 for a second point, which invalid probes do not see.
vec4 bake_probes_accumulate(highp sampler2D records, highp sampler2D maps, bool has_planes, bake_probe_grid volume,
                            bake_nested_grid grid, int first, vec3 point, vec3 normal, float scale,
                            out vec4 occlusion) {
    vec3 cell_size = (grid.high - grid.low) / vec3(grid.grid);
    float min_cell_size = min(cell_size.x, min(cell_size.y, cell_size.z));
    vec3 grid_position =
        clamp((point - grid.low + 0.02 * min_cell_size * normal) / cell_size - 0.5, vec3(0.0), vec3(grid.grid - 1));
    vec4 sum = vec4(0.0);
    occlusion = vec4(0.0);
    for (int corner = 0; corner < 8; corner++) {
        ivec3 corner_offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
        ivec3 cell = min(ivec3(grid_position) + corner_offset, grid.grid - 1);
        int probe_index = first + (cell.z * grid.grid.y + cell.y) * grid.grid.x + cell.x;
        vec3 to_point = point - bake_probe_position(records, volume, grid, first, probe_index);
        vec3 axis_weights = mix(1.0 - fract(grid_position), fract(grid_position), vec3(corner_offset));
        float weight = axis_weights.x * axis_weights.y * axis_weights.z, visibility;
        vec3 flags = bake_probe_item(records, volume, probe_index, volume.bands * volume.bands + 1);
        if (has_planes) {
            vec4 test =
                bake_probe_test_planes(maps, volume, probe_index, flags.z == 0.0, to_point / length(cell_size), normal);
            visibility = flags.x > 0.0 ? test.w : scale < 1.0 ? 0.0 : max(2.0 * test.w - 1.0, 0.0);
            occlusion += weight * vec4((1.0 - test.w) * test.xyz, visibility);
        } else {
            // The power of the visibility increases for probes behind the surface.
            float backface_distance = max(dot(to_point, normal) / min_cell_size, 0.0);
            visibility = bake_probe_visibility(maps, volume, probe_index,
                                               (to_point + 0.2 * min_cell_size * normal) / length(cell_size));
            visibility = pow(max(visibility, 1e-10), 6.0 + min(2000.0 * backface_distance, 100.0));
        }
        weight *= scale * (visibility + 1e-24) * (flags.x > 0.0 ? 1.0 : has_planes ? 0.001 : 0.1);
        sum += weight * vec4(bake_probe_irradiance(records, volume, probe_index, normal, has_planes), 1.0);
    }
    return sum;
}

// The corner of a room can be in a cell whose probes are all outside the room. A point that its own probes hardly see
// therefore also takes those around a second point, farther from the planes that hide it.
vec4 bake_probes_accumulate_grid(highp sampler2D records, highp sampler2D planes, bake_probe_grid volume,
                                 bake_nested_grid grid, int first, vec3 point, vec3 normal) {
    vec4 sum = vec4(0.0), occlusion;
    float scale = 1.0;
    for (int pass = 0; pass < 2 && scale > 0.0; pass++) {
        sum += bake_probes_accumulate(records, planes, true, volume, grid, first, point, normal, scale, occlusion);
        scale = 0.01 - occlusion.w;
        vec3 away = occlusion.xyz - min(dot(occlusion.xyz, normal), 0.0) * normal;
        point += 0.5 * length((grid.high - grid.low) / vec3(grid.grid)) * away;
    }
    return sum;
}

// Irradiance / pi for a unit `normal`. Multiply it by the albedo. `nested` holds the `nested_count` entries of the
// manifest's `nested`. Each overrides the grids before it within its box, and fades out over one cell around that.
vec3 bake_volume_irradiance(highp sampler2D records, highp sampler2D planes, bake_probe_grid volume,
                            bake_nested_grid nested[BAKE_MAX_PROBE_GRIDS - 1], int nested_count, vec3 point,
                            vec3 normal) {
    int first = volume.grid.x * volume.grid.y * volume.grid.z;
    for (int i = 0; i < nested_count; i++) first += nested[i].grid.x * nested[i].grid.y * nested[i].grid.z;
    vec4 sum = vec4(0.0);
    float remaining = 1.0;
    for (int i = nested_count - 1; i >= -1 && remaining > 0.0; i--) {
        bake_nested_grid grid = bake_base_grid(volume);
        if (i >= 0) grid = nested[i];
        first -= grid.grid.x * grid.grid.y * grid.grid.z;
        vec3 outside = max(grid.low - point, point - grid.high) * vec3(grid.grid) / (grid.high - grid.low);
        float coverage =
            remaining * (i < 0 ? 1.0 : smoothstep(0.0, 1.0, 1.0 - max(outside.x, max(outside.y, outside.z))));
        if (coverage > 0.0)
            sum += coverage * bake_probes_accumulate_grid(records, planes, volume, grid, first, point, normal);
        remaining -= coverage;
    }
    return sum.rgb / sum.a;
}

// The same from the base grid and the depth maps, for manifests without `planes`.
vec3 bake_probes_irradiance(highp sampler2D records, highp sampler2D depths, bake_probe_grid volume, vec3 point,
                            vec3 normal) {
    vec4 occlusion;
    vec4 sum = bake_probes_accumulate(records, depths, false, volume, bake_base_grid(volume), 0, point, normal, 1.0,
                                      occlusion);
    return sum.rgb / sum.a;
}

// View bias for bake_probes_irradiance: moves `point` toward `eye` by at most 0.3 of the shortest cell edge. This
// prevents light leaks at the corners of zero-thickness walls, because `eye` is on the visible side.
vec3 bake_probes_toward_eye(bake_probe_grid volume, vec3 point, vec3 eye) {
    vec3 cell_size = (volume.high - volume.low) / vec3(volume.grid), to_eye = eye - point;
    return point + to_eye * min(0.3 * min(cell_size.x, min(cell_size.y, cell_size.z)) / length(to_eye), 0.5);
}
