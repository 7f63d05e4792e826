#include "view/frame.glsl"
#include "view/material.glsl"

centroid in vec3 irradiance;

void main() {
    write_color(get_albedo() * irradiance);
}
