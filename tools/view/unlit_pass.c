#include "view/unlit_pass.h"

#include "view/assets.h"
#include "view/gl_program.h"
#include "view/gl_uniforms.h"
#include "view/mesh_pass.h"

void draw_unlit(render_context *context) {
    const GLuint program = gl_use_view_program("scene", "unlit", "");
    gl_set_float(program, "color_scale", is_display_referred(context->assets) ? 1 : context->assets->color_scale);
    draw_mesh(context, program);
}
