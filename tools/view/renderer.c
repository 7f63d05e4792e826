#include "view/renderer.h"

#include "cli/messages.h"
#include "view/assets.h"
#include "view/comparison.h"
#include "view/environment_pass.h"
#include "view/glossy_pass.h"
#include "view/image_pass.h"
#include "view/overlay_pass.h"
#include "view/prt_pass.h"
#include "view/scene_pass.h"
#include "view/sdf_pass.h"
#include "view/sh_pass.h"
#include "view/sheet_pass.h"
#include "view/sphere_pass.h"
#include "view/unlit_pass.h"
#include "view/wavelet_pass.h"

#include <cglm/cglm.h>
#include <stdlib.h>

constexpr int SAMPLE_COUNT = 4; /* The maximum that every OpenGL 3.3 driver supports. */

#define AS_ARRAY(v) ((vec3){(v).x, (v).y, (v).z})

/* Matches the std140 uniform block in shaders/view/frame.glsl. */
typedef struct frame_uniforms {
    mat4 world_to_clip, clip_to_world, world_to_light;
    vec4 eye, model_bounds;
    float exposure;
    GLint is_tone_mapped, is_linear;
} frame_uniforms;

static void set_camera_uniforms(bounding_sphere bounds, float aspect, frame_uniforms *frame) {
    const bake_camera camera = create_camera(&cli_camera, bounds, aspect);
    const bake_vec3 eye = bake_scale(bake_sub(camera.eye, bounds.center), 1 / bounds.radius),
                    forward = bake_scale(camera.axes.z, -1), up = camera.axes.y;
    const float distance = bake_length(eye);
    mat4 view, projection;
    glm_look(AS_ARRAY(eye), AS_ARRAY(forward), AS_ARRAY(up), view);
    glm_perspective(camera.field_of_view, aspect, fmaxf(distance - 1.5F, 0.002F), distance + 4, projection);
    glm_mat4_mul(projection, view, frame->world_to_clip);
    glm_mat4_inv(frame->world_to_clip, frame->clip_to_world);
    glm_vec4(AS_ARRAY(eye), 1, frame->eye);
    glm_vec4(AS_ARRAY(bounds.center), bounds.radius, frame->model_bounds);
}

/* Writes `world_to_light` and returns its inverse. */
static bake_mat3 compute_light_rotation(mat4 world_to_light) {
    mat4 rotation = GLM_MAT4_IDENTITY_INIT;
    glm_rotate_x(rotation, glm_rad(state.light_rotation[1]), rotation);
    glm_rotate_y(rotation, glm_rad(state.light_rotation[0]), rotation);
    glm_mat4_transpose_to(rotation, world_to_light);
    return (bake_mat3){{rotation[0][0], rotation[0][1], rotation[0][2]},
                       {rotation[1][0], rotation[1][1], rotation[1][2]},
                       {rotation[2][0], rotation[2][1], rotation[2][2]}};
}

void reset_render_context(render_context *context, const asset_set *assets) {
    for (view_mode mode = 0; mode < VIEW_MODE_COUNT; mode++) free(context->meshes[mode].textures);
    gl_delete_objects();
    *context = (render_context){.assets = assets};
}

/* These do not depend on the assets, so reset_render_context keeps them. */
static gl_render_target multisampled_target, resolved_target;
static GLuint uniform_buffer, empty_vertex_array;

static void begin_pass(const frame_uniforms *frame) {
    if (!uniform_buffer) {
        glGenBuffers(1, &uniform_buffer);
        glGenVertexArrays(1, &empty_vertex_array);
    }
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, uniform_buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof *frame, frame, GL_STREAM_DRAW);
    glBindVertexArray(empty_vertex_array);
    glDisable(GL_DEPTH_TEST);
}

static void draw_view_mode(render_context *context, frame_uniforms *frame, GLsizei width, GLsizei height) {
    static void (*const draw_functions[VIEW_MODE_COUNT])(render_context *) = {
        draw_contact_sheet, draw_environment, draw_sh,    draw_spheres, draw_sdf,
        draw_diffuse_prt,   draw_glossy_prt,  draw_unlit, draw_wavelet, draw_scene};
    const GLenum format = frame->is_linear ? GL_RGBA32F : GL_RGBA8;
    const bool has_depth = state.mode >= VIEW_SPHERES && state.mode != VIEW_SDF;
    const bool has_scene_lighting =
        state.mode == VIEW_UNLIT ||
        (state.mode == VIEW_SCENE && (has_product(context->assets, PRODUCT_PROBES) || context->assets->sun));
    set_camera_uniforms(context->assets->bounds[state.mode], (float)width / (float)height, frame);
    context->light_to_world = compute_light_rotation(frame->world_to_light);
    begin_pass(frame);
    gl_bind_render_target(&multisampled_target, width, height, format, SAMPLE_COUNT);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (has_depth && (context->assets->has_environment || !has_scene_lighting)) draw_environment(context);
    if (has_depth) glEnable(GL_DEPTH_TEST);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_FALSE);
    draw_functions[state.mode](context);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);

    gl_bind_render_target(&resolved_target, width, height, format, 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, multisampled_target.framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height,
                      GL_COLOR_BUFFER_BIT | (frame->is_linear ? GL_DEPTH_BUFFER_BIT : 0), GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, resolved_target.framebuffer);
}

bake_texture render_radiance(render_context *context, uint32_t width, uint32_t height) {
    draw_view_mode(context, &(frame_uniforms){.is_linear = true}, (GLsizei)width, (GLsizei)height);
    bake_texture image = bake_image_shape(width, height, 3);
    image.texels = cli_allocate((size_t)width * height, sizeof(bake_vec3));
    glReadPixels(0, 0, (GLsizei)width, (GLsizei)height, GL_RGB, GL_FLOAT, image.texels);
    return image;
}

void render_frame(render_context *context) {
    const bake_texture *reference = &context->assets->products[PRODUCT_RENDER].texture;
    const bool is_comparing = state.comparison && reference->texels && state.mode != VIEW_SHEET;
    const uint32_t width = is_comparing ? reference->width : state.width,
                   height = is_comparing ? reference->height : state.height;
    frame_uniforms frame = {.exposure = exp2f(state.exposure),
                            .is_tone_mapped = !state.no_tone_map && !is_display_referred(context->assets),
                            .is_linear = is_comparing};
    draw_view_mode(context, &frame, (GLsizei)width, (GLsizei)height);

    frame.is_linear = false;
    begin_pass(&frame);
    context->relative_error = -1;
    if (is_comparing) {
        compare_with_reference(context);
        gl_bind_render_target(&resolved_target, (GLsizei)state.width, (GLsizei)state.height, GL_RGBA8, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        draw_letterboxed_image(context->comparison_image, width, height, state.comparison == COMPARE_SPLIT);
    }
    if (state.overlay) draw_overlay(context);
}
