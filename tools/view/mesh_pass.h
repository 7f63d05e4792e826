/* Draws the current view mode's mesh with its materials. */
#pragma once
#include "view/render_context.h"

/* `program` must be in use, with its lighting uniforms set. Materials use texture units 8 to 10. */
void draw_mesh(render_context *context, GLuint program);

/* The same without the depth offset of back faces, for shadow maps. */
void draw_shadow_casters(render_context *context, GLuint program);
