#include "prt.glsl"
#include "sh.glsl"
// These depend on the includes above.
#include "glossy.glsl"
#include "view/constant_light.glsl"
#include "view/vertex.glsl"

uniform sampler2D relit_basis, weights, clusters;
uniform int weight_count;
uniform float roughness;
centroid out vec3 irradiance, prefiltered;

void main() {
    transform_vertex();
    vec3 incident[BAKE_SH_BANDS * BAKE_SH_BANDS];
    int cluster = weight_count > 0 ? int(bake_list_item(clusters, gl_VertexID).r) : gl_VertexID;
    bake_glossy_arriving(relit_basis, weights, weight_count, cluster, gl_VertexID, incident);
    irradiance = bake_sh_irradiance(incident, normal) + get_constant_light();
    prefiltered = bake_glossy_reflect(incident, normal, normalize(eye.xyz - normalized_position), roughness) +
                  get_constant_light();
}
