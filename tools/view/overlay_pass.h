/* Draws the status and help text over the image. */
#pragma once
#include "view/render_context.h"

/* Release the result with free(). */
char *format_status_text(const render_context *context);

void draw_overlay(render_context *context);
