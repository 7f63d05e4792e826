#include "view/shadow_pass.h"

#include "view/gl_program.h"
#include "view/mesh_pass.h"

constexpr int MAP_SIZE = 2048;
constexpr int MAP_LEVEL_COUNT = 12;

static void draw_shadow_map(render_context *context, const bake_mat3 *axes) {
    static gl_render_target target;
    GLint framebuffer, viewport[4];
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    glGetIntegerv(GL_VIEWPORT, viewport);
    if (!context->shadow_map.name)
        gl_upload_texture(&context->shadow_map, &(bake_texture){MAP_SIZE, MAP_SIZE, 1, 1, MAP_LEVEL_COUNT, 2, nullptr});
    gl_bind_render_target(&target, MAP_SIZE, MAP_SIZE, GL_R8, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, context->shadow_map.name, 0);
    glClearBufferfv(GL_COLOR, 0, (const GLfloat[]){1, 1, 0, 0});
    glClear(GL_DEPTH_BUFFER_BIT);
    const GLuint program = gl_use_view_program("shadow", "shadow", "");
    glUniformMatrix3fv(glGetUniformLocation(program, "sun_axes"), 1, GL_FALSE, &axes->x.x);
    glEnable(GL_DEPTH_CLAMP); /* Occluders may lie outside the sphere. */
    draw_shadow_casters(context, program);
    glDisable(GL_DEPTH_CLAMP);

    glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)framebuffer);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    gl_bind_texture(program, "shadow_map", 2, context->shadow_map);
    glGenerateMipmap(GL_TEXTURE_2D);
    context->shadow_map_direction = axes->z;
}

bake_mat3 update_shadow_map(render_context *context) {
    const bake_vec3 direction = bake_normalize(bake_apply(&context->light_to_world, context->assets->sun->direction));
    const bake_vec3 tangent =
        bake_normalize(bake_cross(fabsf(direction.y) < 0.9F ? bake_v3(0, 1, 0) : bake_v3(0, 0, 1), direction));
    const bake_mat3 axes = {tangent, bake_cross(direction, tangent), direction};
    if (state.shadow_filter != SHADOW_SDF && bake_length(bake_sub(direction, context->shadow_map_direction)) > 0)
        draw_shadow_map(context, &axes);
    return axes;
}
