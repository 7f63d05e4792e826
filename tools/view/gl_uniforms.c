#include "view/gl_uniforms.h"

#include <stdio.h>

void gl_set_grid(GLuint program, const char *name, const uint32_t size[3], bake_box bounds) {
    char member[64];
    snprintf(member, sizeof member, "%s.low", name);
    gl_set_vec3(program, member, &bounds.low, 1);
    snprintf(member, sizeof member, "%s.high", name);
    gl_set_vec3(program, member, &bounds.high, 1);
    snprintf(member, sizeof member, "%s.grid", name);
    glUniform3iv(glGetUniformLocation(program, member), 1, (const GLint *)size);
}

void gl_set_probe_grid(GLuint program, const bake_probes *probes) {
    gl_set_grid(program, "volume", probes->grid, probes->bounds);
    gl_set_int(program, "volume.bands", probes->band_count);
    gl_set_int(program, "volume.columns", probes->columns);
    gl_set_int(program, "nested_count", probes->nested_count);
    for (uint32_t i = 0; i < probes->nested_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "nested[%u]", i);
        gl_set_grid(program, name, probes->nested[i].grid, probes->nested[i].bounds);
    }
}
