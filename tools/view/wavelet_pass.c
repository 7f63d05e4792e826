#include "view/wavelet_pass.h"

#include "cli/messages.h"
#include "cli/state.h"
#include "product/wavelet_product.h"
#include "view/gl_program.h"
#include "view/mesh_pass.h"

#include <stdlib.h>

void draw_wavelet(render_context *context) {
    bake_wavelet wavelet = get_wavelet_data(&context->assets->products[PRODUCT_WAVELET])->wavelet;
    if (state.is_furnace) wavelet.constant_light = nullptr;
    bake_vec3 *irradiance = cli_allocate(wavelet.surface.vertex_count, sizeof *irradiance);
    bake_wavelet_light light;
    cli_check(bake_wavelet_light_from_sky(context->assets->wavelet_environment, &context->light_to_world,
                                          state.term_count, &light, &cli.error),
              nullptr);
    cli_check(bake_wavelet_relight(&wavelet, &light, &cli.run, irradiance, &cli.error), nullptr);
    gl_upload_array(&context->wavelet_irradiance, irradiance, 3, wavelet.surface.vertex_count);
    free(light.terms);
    free(irradiance);
    const GLuint program = gl_use_view_program("wavelet", "diffuse", "");
    gl_bind_texture(program, "vertex_irradiance", 0, context->wavelet_irradiance);
    draw_mesh(context, program);
}
