/* Draws diffuse PRT. */
#pragma once
#include <bake/prt.h>

#include "view/render_context.h"

/* Returns the SH light after truncation, windowing and rotation. */
bake_sh compute_prt_light(const render_context *context);

/* Sets the uniforms of view/constant_light.glsl. */
void bind_constant_light(render_context *context, GLuint program, const bake_prt *prt);

void draw_diffuse_prt(render_context *context);
