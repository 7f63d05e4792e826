/* The files of shaders/, embedded by the build. */
#pragma once

typedef struct shader_file {
    const char *name, *text;
} shader_file;

extern const shader_file shader_files[]; /* Ends with a nullptr name. */
