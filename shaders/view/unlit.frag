#include "view/frame.glsl"
#include "view/material.glsl"

uniform float color_scale;

void main() {
    write_color(get_albedo() * color_scale);
}
