#include "view/sphere_pass.h"

#include <bake/table.h>

#include "view/environment_pass.h"
#include "view/gl_program.h"
#include "view/gl_uniforms.h"
#include "view/sh_pass.h"

constexpr int COLUMN_COUNT = 7;
constexpr int ROW_COUNT = 4;
constexpr int RING_COUNT = 32;
constexpr int SHADER_SH_BANDS = 5;

void bind_brdf_tables(render_context *context, GLuint program) {
    for (int i = 0; i < 2; i++) {
        if (!context->brdf_tables[i].name) gl_upload_texture(&context->brdf_tables[i], context->assets->brdf_tables[i]);
        gl_bind_texture(program, i == BAKE_TABLE_SPLIT_SUM ? "split_sum" : "kulla_conty", i, context->brdf_tables[i]);
    }
    gl_set_int(program, "has_multiple_scattering", !state.no_kulla_conty);
}

void draw_spheres(render_context *context) {
    const GLuint program = gl_use_view_program("spheres", "spheres", "");
    const bake_sh sh = truncate_sh(&context->assets->sh);
    const bake_vec3 color = state.is_furnace ? bake_v3(1, 1, 1) : state.sphere_color;
    glUniform2i(glGetUniformLocation(program, "grid"), COLUMN_COUNT, ROW_COUNT);
    gl_set_int(program, "ring_count", RING_COUNT);
    gl_set_vec3(program, "sh", sh.coefficients, SHADER_SH_BANDS * SHADER_SH_BANDS);
    gl_set_vec3(program, "base_color", &color, 1);
    bind_brdf_tables(context, program);
    bind_prefiltered_cube(context, program, 2);
    if (context->assets->irradiance_cube && !context->irradiance_cube.name)
        gl_upload_texture(&context->irradiance_cube, context->assets->irradiance_cube);
    gl_bind_texture(program, "irradiance_cube", 3, context->irradiance_cube);
    gl_set_int(program, "has_irradiance_cube",
               context->irradiance_cube.name && (state.band_count == 0 || state.band_count > BAKE_SH_MAX_BANDS));
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, RING_COUNT * 2 * (2 * RING_COUNT + 1), COLUMN_COUNT * ROW_COUNT);
}
