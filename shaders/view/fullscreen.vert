#include "view/frame.glsl"

// A full-screen triangle that outputs the view ray direction.
out vec3 direction;

void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
    vec4 point = clip_to_world * gl_Position;
    direction = point.xyz / point.w - eye.xyz;
}
