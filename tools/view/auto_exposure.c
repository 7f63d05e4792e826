#include "view/auto_exposure.h"

#include <bake/color.h>

#include "preview/display.h"
#include "view/assets.h"
#include "view/renderer.h"

#include <stdlib.h>

constexpr float METERING_SIZE = 144; /* The longer side of the metered image, in pixels. */

static float meter_view(render_context *context) {
    const float scale = METERING_SIZE / fmaxf((float)state.width, (float)state.height);
    const bake_texture image = render_radiance(context, (uint32_t)ceilf(scale * (float)state.width),
                                               (uint32_t)ceilf(scale * (float)state.height));
    const float exposure = meter_exposure(&image);
    free(image.texels);
    return exposure;
}

/* Occlusion makes the light on geometry unpredictable, so those modes meter an image. In the modes that show only the
 * environment, a white surface under its mean illumination maps to 0.5. */
float compute_auto_exposure(render_context *context) {
    if (state.mode == VIEW_SHEET || state.mode == VIEW_SDF || is_display_referred(context->assets)) return 0;
    if (state.mode >= VIEW_PRT) return meter_view(context);
    const float mean_luminance = bake_luminance(bake_sh_mean(&context->assets->sh));
    return mean_luminance > 0 ? rintf(4 * log2f(0.5F / mean_luminance)) / 4 : 0;
}
