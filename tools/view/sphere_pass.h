/* Draws a grid of spheres with image-based lighting. Roughness increases to the right, and metalness upward. */
#pragma once
#include "view/render_context.h"

/* Uses texture units 0 and 1. */
void bind_brdf_tables(render_context *context, GLuint program);

void draw_spheres(render_context *context);
