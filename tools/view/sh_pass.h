/* Draws the environment's SH reconstruction as the background. */
#pragma once
#include "view/render_context.h"

/* Returns a copy in which the bands beyond --bands are zero. */
bake_sh truncate_sh(const bake_sh *sh);

void draw_sh(render_context *context);
