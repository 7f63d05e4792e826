// A unit sphere as one triangle strip of 2 * ring_count * (2 * ring_count + 1) vertices.
vec3 get_sphere_vertex(int ring_count) {
    int vertices_per_ring = 2 * (2 * ring_count + 1), ring = gl_VertexID / vertices_per_ring,
        index_in_ring = gl_VertexID % vertices_per_ring;
    float angle_step = 3.14159265 / float(ring_count);
    float polar = angle_step * float(ring + index_in_ring % 2),
          azimuth = angle_step * float(index_in_ring / 2 % (2 * ring_count));
    return vec3(sin(polar) * sin(azimuth), cos(polar), sin(polar) * cos(azimuth));
}
