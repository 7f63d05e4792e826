/* Compiles and links shader programs. Failures exit with a message. */
#pragma once

#include <epoxy/gl.h>

/* Sources may #include files of shaders/. A uniform block named "frame" gets binding point 0. */
GLuint gl_create_program(const char *vertex_source, const char *fragment_source);

/* Makes the program of shaders/view/`vertex_name`.vert and `fragment_name`.frag current, with `defines` prepended to
 * both sources. Programs are cached. */
GLuint gl_use_view_program(const char *vertex_name, const char *fragment_name, const char *defines);
