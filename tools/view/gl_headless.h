/* An OpenGL 3.3 context without a display. */
#pragma once

/* Creates a context through EGL and makes it current. Exits on failure. */
void gl_create_headless_context(void);
