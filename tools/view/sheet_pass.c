#include "view/sheet_pass.h"

#include "preview/contact_sheet.h"
#include "view/assets.h"
#include "view/image_pass.h"

#include <stdlib.h>

void draw_contact_sheet(render_context *context) {
    const view_state *cached_state = &context->sheet_state;
    if (!context->sheet.name || cached_state->sheet_index != state.sheet_index || cached_state->face != state.face ||
        cached_state->level != state.level || cached_state->exposure != state.exposure) {
        const product_kind kind = get_selected_sheet_kind(context->assets);
        context->sheet_bitmap = draw_sheet(&context->assets->products[kind], context->assets->paths[kind],
                                           (sheet_options){state.face, state.level + 1, exp2f(state.exposure)});
        gl_upload_bitmap(&context->sheet, &context->sheet_bitmap, GL_RGBA8);
        free(context->sheet_bitmap.texels);
        context->sheet_state = state;
    }
    draw_letterboxed_image(context->sheet, context->sheet_bitmap.width, context->sheet_bitmap.height, false);
}
