#include "view/overlay_pass.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "preview/text.h"
#include "product/probes_product.h"
#include "view/image_pass.h"

#include <stdio.h>
#include <stdlib.h>

static void print_asset_stats(FILE *text, const asset_set *assets) {
    const bake_surface *surface = assets->meshes[state.mode].surface;
    const bake_texture *volume = &assets->products[PRODUCT_SDF].texture;
    const bake_probes *probes = get_probes(&assets->products[PRODUCT_PROBES]);
    const uint32_t band_count =
        state.mode == VIEW_PRT || state.mode == VIEW_GLOSSY ? assets->prt_light.band_count : assets->sh.band_count;
    if (surface) fprintf(text, ", %u vertices", surface->vertex_count);
    if (state.mode == VIEW_SDF) fprintf(text, ", %u x %u x %u voxels", volume->width, volume->height, volume->depth);
    if (state.mode == VIEW_SCENE && probes) {
        char layout[64];
        format_probe_layout(probes, layout, sizeof layout);
        fprintf(text, ", %s", layout);
    }
    if (state.mode == VIEW_SCENE && assets->sun)
        fprintf(text, ", %s shadows", cli_find_option("shadows")->choices[state.shadow_filter]);
    if (state.mode == VIEW_WAVELET) fprintf(text, ", %u terms", state.term_count);
    if (state.mode == VIEW_ENVIRONMENT || state.mode == VIEW_SPHERES)
        fprintf(text, ", %u cube of %u levels", assets->prefiltered_cube->width, assets->prefiltered_cube->level_count);
    if (state.mode == VIEW_ENVIRONMENT && state.level != UINT32_MAX) fprintf(text, ", level %u", state.level);
    if (state.mode >= VIEW_SH && state.mode <= VIEW_GLOSSY && state.mode != VIEW_SDF)
        fprintf(text, ", %u bands", state.band_count && state.band_count < band_count ? state.band_count : band_count);
}

char *format_status_text(const render_context *context) {
    char *bytes = nullptr;
    size_t size;
    FILE *text = require_allocation(open_memstream(&bytes, &size));
    fprintf(text, "%s%s", view_mode_names[state.mode], state.is_furnace ? " in a furnace" : "");
    print_asset_stats(text, context->assets);
    if (state.mode == VIEW_GLOSSY && state.roughness >= 0) fprintf(text, ", roughness %.2g", state.roughness);
    if (state.no_kulla_conty) fputs(", no Kulla-Conty", text);
    fprintf(text, "\nexposure %+.2f, light %.0f,%.0f, %u x %u", state.exposure, state.light_rotation[0],
            state.light_rotation[1], state.width, state.height);
    if (context->frame_seconds > 0) fprintf(text, ", %.1f ms", 1000 * context->frame_seconds);
    if (isinf(context->relative_error))
        fputs("\nthe reference is black", text);
    else if (context->relative_error >= 0)
        fprintf(text, "\nerror %.1f%%: %s", 100 * context->relative_error,
                state.comparison == COMPARE_SPLIT ? "baked on the left, reference on the right"
                                                  : "blue is 10% of the mean, green 20, yellow 30, red 40");
    if (context->load_error) fprintf(text, "\n%s", context->load_error);
    fclose(text);
    return bytes;
}

void draw_overlay(render_context *context) {
    char *status_text = format_status_text(context),
         *help = state.overlay == OVERLAY_HELP ? format_key_help() : cli_format("h: help");
    char *text = cli_format("%s\n%s", status_text, help);
    const uint32_t scale = state.height / (state.overlay == OVERLAY_HELP ? 35 * TEXT_LINE_HEIGHT : 300);
    const bake_bitmap image = create_text_bitmap(scale < 1 ? 1 : scale < 3 ? scale : 3, text);
    gl_upload_bitmap(&context->overlay_text, &image, GL_RGBA8);
    draw_image(context->overlay_text, (const float[]){0, 0, (float)image.width, (float)image.height}, false);
    free(image.texels);
    free(text);
    free(help);
    free(status_text);
}
