/* Compares the view with bake-render's reference image. */
#pragma once
#include "view/render_context.h"

/* Reads linear color and depth from the bound framebuffer, and sets context->comparison_image and
 * context->relative_error. The error is sum(|view - reference|) / sum(reference) over the pixels that geometry covers,
 * which excludes the background. If none is covered, all pixels count. It is INFINITY if only the
 * reference is black there. */
void compare_with_reference(render_context *context);
