#include "view/prt_pass.h"

#include "product/prt_product.h"
#include "view/gl_program.h"
#include "view/gl_uniforms.h"
#include "view/mesh_pass.h"
#include "view/sh_pass.h"

bake_sh compute_prt_light(const render_context *context) {
    bake_sh light = truncate_sh(&context->assets->prt_light);
    if (!state.no_window) bake_sh_window(&light, context->assets->prt_window_strength);
    bake_sh_rotate(&light, &context->light_to_world);
    return light;
}

void bind_constant_light(render_context *context, GLuint program, const bake_prt *prt) {
    gl_texture *texture = &context->meshes[state.mode].constant_light;
    if (prt->constant_light && !texture->name)
        gl_upload_array(texture, prt->constant_light, 3, prt->surface.vertex_count);
    gl_bind_texture(program, "constant_light", 5, *texture);
    gl_set_int(program, "has_constant_light", prt->constant_light && !state.is_furnace);
}

void draw_diffuse_prt(render_context *context) {
    const bake_prt *prt = &get_prt_data(&context->assets->products[PRODUCT_PRT])->prt;
    const size_t coefficient_count = (size_t)prt->band_count * prt->band_count;
    const bake_sh light = compute_prt_light(context);
    if (!context->prt_transfer.name)
        gl_upload_array(&context->prt_transfer, prt->transfer, 3, prt->surface.vertex_count * coefficient_count);
    gl_upload_array(&context->prt_light, light.coefficients, 3, coefficient_count);
    const GLuint program = gl_use_view_program("prt", "diffuse", "");
    gl_set_int(program, "band_count", prt->band_count);
    gl_bind_texture(program, "transfer", 0, context->prt_transfer);
    gl_bind_texture(program, "light", 1, context->prt_light);
    bind_constant_light(context, program, prt);
    draw_mesh(context, program);
}
