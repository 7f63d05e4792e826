/* OpenGL textures, buffers and render targets. Failures exit with a message. */
#pragma once

#include <bake/surface.h>
#include <bake/texture.h>

#include <epoxy/gl.h>

typedef struct gl_texture {
    GLenum target;
    GLuint name;
} gl_texture;

/* Each creates `out` if it is zeroed, and uploads its texels. Filtering is linear; float textures clamp to the edge. */
void gl_upload_texture(gl_texture *out, const bake_texture *texture);
void gl_upload_bitmap(gl_texture *out, const bake_bitmap *bitmap, GLint format);

/* Stores `count` items in a 2D float texture in row-major order, the layout that bake_list_item reads. */
void gl_upload_array(gl_texture *out, const void *values, uint32_t channel_count, size_t count);

/* Creates and binds a vertex array of positions, normals, both UV sets and colors. */
GLuint gl_upload_surface(const bake_surface *surface);

/* Deletes every texture, buffer and vertex array that the upload functions have created. */
void gl_delete_objects(void);

void gl_bind_texture(GLuint program, const char *sampler, GLint unit, gl_texture texture);

static inline const void *gl_make_offset(uintptr_t offset) {
    return (const void *)offset; /* NOLINT(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
}

/* A framebuffer with a color and a depth renderbuffer. Zero-initialize it. */
typedef struct gl_render_target {
    GLuint framebuffer, renderbuffers[2];
    GLsizei width, height;
    GLenum format;
} gl_render_target;

/* Binds `target` and sets the viewport. Reallocates its storage if the size or the format has changed. */
void gl_bind_render_target(gl_render_target *target, GLsizei width, GLsizei height, GLenum format,
                           GLsizei sample_count);
