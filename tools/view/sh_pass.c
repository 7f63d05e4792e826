#include "view/sh_pass.h"

#include <bake/cube.h>

#include "view/gl_program.h"
#include "view/gl_uniforms.h"

bake_sh truncate_sh(const bake_sh *sh) {
    bake_sh truncated = {.band_count = sh->band_count};
    const uint32_t band_count =
        state.band_count && state.band_count < sh->band_count ? state.band_count : sh->band_count;
    for (uint32_t i = 0; i < band_count * band_count; i++) truncated.coefficients[i] = sh->coefficients[i];
    return truncated;
}

void draw_sh(render_context *context) {
    constexpr int FACE_SIZE = 48;
    constexpr int FACE_TEXEL_COUNT = FACE_SIZE * FACE_SIZE;
    static bake_vec3 texels[6 * FACE_TEXEL_COUNT];
    const bake_sh sh = truncate_sh(&context->assets->sh);
    for (uint32_t i = 0; i < 6 * FACE_TEXEL_COUNT; i++) {
        const uint32_t column = i % FACE_SIZE, row = i % FACE_TEXEL_COUNT / FACE_SIZE;
        texels[i] = bake_sh_evaluate(&sh, bake_cube_direction(i / FACE_TEXEL_COUNT, ((float)column + 0.5F) / FACE_SIZE,
                                                              ((float)row + 0.5F) / FACE_SIZE));
    }
    gl_upload_texture(&context->sh_cube, &(bake_texture){FACE_SIZE, FACE_SIZE, 1, 6, 1, 3, &texels->x});
    const GLuint program = gl_use_view_program("fullscreen", "environment", "");
    gl_bind_texture(program, "cube", 0, context->sh_cube);
    gl_set_float(program, "level", 0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
