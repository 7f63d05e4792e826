#include "view/vertex.glsl"

void main() {
    transform_vertex();
}
