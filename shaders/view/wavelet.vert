#include "prt.glsl"
#include "view/vertex.glsl"

uniform sampler2D vertex_irradiance;
centroid out vec3 irradiance;

void main() {
    transform_vertex();
    irradiance = bake_list_item(vertex_irradiance, gl_VertexID);
}
