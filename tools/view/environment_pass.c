#include "view/environment_pass.h"

#include "view/gl_program.h"
#include "view/gl_uniforms.h"

void bind_prefiltered_cube(render_context *context, GLuint program, GLint unit) {
    if (!context->prefiltered_cube.name)
        gl_upload_texture(&context->prefiltered_cube, context->assets->prefiltered_cube);
    gl_bind_texture(program, "cube", unit, context->prefiltered_cube);
    gl_set_int(program, "level_count", context->assets->prefilter_options.level_count);
    gl_set_int(program, "curve", context->assets->prefilter_options.curve);
}

void draw_environment(render_context *context) {
    const GLuint program = gl_use_view_program("fullscreen", "environment", "");
    const bool has_level = state.level != UINT32_MAX;
    bind_prefiltered_cube(context, program, 0);
    if (context->assets->skybox && state.background_roughness < 0.01F && !has_level) {
        if (!context->skybox.name) gl_upload_texture(&context->skybox, context->assets->skybox);
        gl_bind_texture(program, "cube", 0, context->skybox);
    }
    gl_set_float(program, "roughness", state.background_roughness);
    gl_set_float(program, "level", has_level ? (float)state.level : -1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
