#include "prt.glsl"
#include "view/constant_light.glsl"
#include "view/vertex.glsl"

uniform sampler2D transfer, light;
uniform int band_count;
centroid out vec3 irradiance;

void main() {
    transform_vertex();
    irradiance = bake_prt_irradiance(transfer, light, band_count, gl_VertexID) + get_constant_light();
}
