/* Draws the skybox or the prefiltered cube as the background. */
#pragma once
#include "view/render_context.h"

void bind_prefiltered_cube(render_context *context, GLuint program, GLint unit);
void draw_environment(render_context *context);
