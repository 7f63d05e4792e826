#include "view/frame.glsl"
#include "view/material.glsl"

void main() {
    if (get_opacity() < 0.5) discard;
    color = vec4(gl_FragCoord.z, gl_FragCoord.z * gl_FragCoord.z, 0.0, 1.0);
}
