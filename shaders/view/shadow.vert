#include "view/vertex.glsl"

uniform mat3 sun_axes;

void main() {
    transform_vertex();
    gl_Position = vec4(normalized_position * sun_axes, 1.0);
}
