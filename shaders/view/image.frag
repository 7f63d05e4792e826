#include "view/frame.glsl"

uniform sampler2D image;
uniform vec4 rectangle; // Left, top, width and height, in pixels.
uniform bool is_radiance;
out vec4 color;

void main() {
    vec2 uv = vec2(gl_FragCoord.x - rectangle.x, rectangle.y - gl_FragCoord.y) / rectangle.zw;
    color = texture(image, uv);
    if (uv != clamp(uv, 0.0, 1.0)) discard;
    if (is_radiance) color = encode_output(color.rgb);
}
