/* Draws the probes of an irradiance volume as spheres, invalid ones in magenta, and the dynamic object. */
#pragma once
#include "view/render_context.h"

/* Uses texture units 0 and 1. */
void bind_probes(render_context *context, GLuint program);

void draw_probes(render_context *context);
