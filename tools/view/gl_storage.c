#include "view/gl_storage.h"

#include "cli/messages.h"

#include <stdlib.h>

static void check_allocation(const char *object_description) {
    if (glGetError() != GL_NO_ERROR) cli_fail("%s is too large for this OpenGL driver", object_description);
}

typedef enum object_kind { TEXTURE, BUFFER, VERTEX_ARRAY, KIND_COUNT } object_kind;

static struct {
    GLuint *names;
    GLsizei count;
} objects[KIND_COUNT];

static GLuint create_object(object_kind kind) {
    GLuint *names = require_allocation(realloc(objects[kind].names, ((size_t)objects[kind].count + 1) * sizeof *names));
    objects[kind].names = names;
    (kind == TEXTURE  ? glGenTextures
     : kind == BUFFER ? glGenBuffers
                      : glGenVertexArrays)(1, names + objects[kind].count);
    return names[objects[kind].count++];
}

void gl_delete_objects(void) {
    glDeleteTextures(objects[TEXTURE].count, objects[TEXTURE].names);
    glDeleteBuffers(objects[BUFFER].count, objects[BUFFER].names);
    glDeleteVertexArrays(objects[VERTEX_ARRAY].count, objects[VERTEX_ARRAY].names);
    for (int kind = 0; kind < KIND_COUNT; kind++) objects[kind].count = 0;
}

/* Uses a texture unit that no sampler reads, so that the bindings for drawing are preserved. */
static void bind_for_upload(gl_texture *texture, GLenum target) {
    if (!texture->name) *texture = (gl_texture){target, create_object(TEXTURE)};
    glActiveTexture(GL_TEXTURE15);
    glBindTexture(target, texture->name);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
}

void gl_upload_bitmap(gl_texture *out, const bake_bitmap *bitmap, GLint format) {
    bind_for_upload(out, GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, format, (GLsizei)bitmap->width, (GLsizei)bitmap->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, bitmap->texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    check_allocation("a texture");
}

static const GLenum pixel_formats[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};

void gl_upload_texture(gl_texture *out, const bake_texture *texture) {
    static const GLint internal_formats[] = {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F};
    const uint32_t channel_count = texture->channel_count;
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    bind_for_upload(out, texture->face_count == 6 ? GL_TEXTURE_CUBE_MAP
                         : texture->depth > 1     ? GL_TEXTURE_3D
                                                  : GL_TEXTURE_2D);
    if (texture->depth > 1)
        glTexImage3D(GL_TEXTURE_3D, 0, internal_formats[channel_count - 1], (GLsizei)texture->width,
                     (GLsizei)texture->height, (GLsizei)texture->depth, 0, pixel_formats[channel_count - 1], GL_FLOAT,
                     texture->texels);
    for (uint32_t i = 0; i < texture->level_count && texture->depth == 1; i++) {
        const bake_texture level = bake_texture_level(texture, i);

        for (uint32_t face = 0; face < level.face_count; face++)
            glTexImage2D(level.face_count == 6 ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : GL_TEXTURE_2D, (GLint)i,
                         internal_formats[channel_count - 1], (GLsizei)level.width, (GLsizei)level.height, 0,
                         pixel_formats[channel_count - 1], GL_FLOAT, bake_texture_face(&level, face).texels);
    }
    glTexParameteri(out->target, GL_TEXTURE_MAX_LEVEL, (GLint)texture->level_count - 1);

    glTexParameteri(out->target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(out->target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(out->target, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    check_allocation("a texture");
}

void gl_upload_array(gl_texture *out, const void *values, uint32_t channel_count, size_t count) {
    const size_t width = (size_t)sqrt((double)count) + 1, full_row_count = count / width;
    const bake_texture shape = bake_image_shape((uint32_t)width, (uint32_t)full_row_count + 1, channel_count);
    const GLenum format = pixel_formats[channel_count - 1];
    gl_upload_texture(out, &shape);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)width, (GLsizei)full_row_count, format, GL_FLOAT, values);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)full_row_count, (GLsizei)(count % width), 1, format, GL_FLOAT,
                    (const float *)values + full_row_count * width * channel_count);
}

static void upload_buffer(GLenum binding, const void *data, size_t size) {
    glBindBuffer(binding, create_object(BUFFER));
    glBufferData(binding, (GLsizeiptr)size, data, GL_STATIC_DRAW);
}

static void add_attribute(GLuint location, GLint component_count, GLsizei stride, size_t offset) {
    glVertexAttribPointer(location, component_count, GL_FLOAT, GL_FALSE, stride, gl_make_offset(offset));
    glEnableVertexAttribArray(location);
}

GLuint gl_upload_surface(const bake_surface *surface) {
    const GLuint vertex_array = create_object(VERTEX_ARRAY);
    glBindVertexArray(vertex_array);
    upload_buffer(GL_ELEMENT_ARRAY_BUFFER, surface->indices, surface->triangle_count * sizeof(uint32_t[3]));
    for (GLuint i = 0; i < 2; i++) {
        upload_buffer(GL_ARRAY_BUFFER, i ? surface->normals : surface->positions,
                      surface->vertex_count * sizeof(bake_vec3));
        add_attribute(i, 3, 0, 0);
    }
    upload_buffer(GL_ARRAY_BUFFER, surface->paints, surface->vertex_count * sizeof(bake_paint));
    add_attribute(2, 4, sizeof(bake_paint), offsetof(bake_paint, uvs));
    add_attribute(3, 4, sizeof(bake_paint), offsetof(bake_paint, color));
    check_allocation("the mesh");
    return vertex_array;
}

void gl_bind_texture(GLuint program, const char *sampler, GLint unit, gl_texture texture) {
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    if (texture.name) glBindTexture(texture.target, texture.name);
    glUniform1i(glGetUniformLocation(program, sampler), unit);
}

void gl_bind_render_target(gl_render_target *target, GLsizei width, GLsizei height, GLenum format,
                           GLsizei sample_count) {
    if (!target->framebuffer) {
        glGenFramebuffers(1, &target->framebuffer);
        glGenRenderbuffers(2, target->renderbuffers);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, width, height);
    if (target->format == format && target->width == width && target->height == height) return;
    target->format = format;
    target->width = width;
    target->height = height;
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, target->renderbuffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, sample_count, i ? GL_DEPTH_COMPONENT24 : format, width,
                                         height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                  target->renderbuffers[i]);
    }
    check_allocation("the render target");
}
