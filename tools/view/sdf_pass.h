/* Sphere-traces a signed distance field above a ground plane, with one directional light. */
#pragma once
#include "options/camera_options.h"
#include "view/render_context.h"

/* Sets the uniform "box" in the coordinates in which `space` is the unit sphere. */
void bind_sdf(render_context *context, GLuint program, const char *sampler, GLint unit, bounding_sphere space);

void draw_sdf(render_context *context);
