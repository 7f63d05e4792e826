/* Sets uniforms by name. `program` must be in use. */
#pragma once

#include <bake/probes.h>

#include <epoxy/gl.h>

static inline void gl_set_int(GLuint program, const char *name, uint32_t value) {
    glUniform1i(glGetUniformLocation(program, name), (GLint)value);
}

static inline void gl_set_float(GLuint program, const char *name, float value) {
    glUniform1f(glGetUniformLocation(program, name), value);
}

static inline void gl_set_vec3(GLuint program, const char *name, const bake_vec3 *values, uint32_t count) {
    glUniform3fv(glGetUniformLocation(program, name), (GLsizei)count, &values->x);
}

/* Sets `low`, `high` and `grid` of the struct `name`. */
void gl_set_grid(GLuint program, const char *name, const uint32_t size[3], bake_box bounds);

/* Sets the bake_probe_grid named "volume", the array "nested" and "nested_count". */
void gl_set_probe_grid(GLuint program, const bake_probes *probes);
