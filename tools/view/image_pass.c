#include "view/image_pass.h"

#include "view/gl_program.h"
#include "view/gl_uniforms.h"
#include "view/view_state.h"

void draw_image(gl_texture image, const float rectangle[4], bool is_radiance) {
    const GLuint program = gl_use_view_program("fullscreen", "image", "");
    gl_bind_texture(program, "image", 0, image);
    gl_set_int(program, "is_radiance", is_radiance);
    glUniform4f(glGetUniformLocation(program, "rectangle"), rectangle[0], (float)state.height - rectangle[1],
                rectangle[2], rectangle[3]);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_BLEND);
}

void draw_letterboxed_image(gl_texture image, uint32_t width, uint32_t height, bool is_radiance) {
    const float scale = bake_minf((float)state.width / (float)width, (float)state.height / (float)height);
    const float scaled_width = scale * (float)width, scaled_height = scale * (float)height;
    draw_image(image,
               (const float[]){((float)state.width - scaled_width) / 2, ((float)state.height - scaled_height) / 2,
                               scaled_width, scaled_height},
               is_radiance);
}
