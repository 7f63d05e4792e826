// The attributes and outputs of every mesh vertex shader.
#include "view/frame.glsl"

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec4 uv_attribute;
layout(location = 3) in vec4 color_attribute;
centroid out vec3 position, normal, vertex_color;
out vec3 normalized_position; // Not centroid, which would distort derivatives at triangle edges.
centroid out float vertex_alpha;
out vec4 uvs;

void transform_vertex() {
    position = world_position;
    normal = world_normal;
    uvs = uv_attribute;
    vertex_color = color_attribute.rgb;
    vertex_alpha = color_attribute.a;
    normalized_position = normalize_position(position);
    gl_Position = world_to_clip * vec4(normalized_position, 1.0);
}
