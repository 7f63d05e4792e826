#include "view/gl_program.h"

#include "cli/messages.h"
#include "view/shader_files.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <string.h>

constexpr int MAX_SEGMENTS = 64;

/* The arguments of glShaderSource: substrings of the embedded files, with #include directives expanded. */
typedef struct source_segments {
    const char *texts[MAX_SEGMENTS];
    GLint lengths[MAX_SEGMENTS];
    GLsizei count;
} source_segments;

static const char *get_shader_text(const char *name, size_t length) {
    for (const shader_file *file = shader_files; file->name; file++)
        if (strlen(file->name) == length && strncmp(file->name, name, length) == 0) return file->text;
    cli_fail("shader file %.*s is not embedded in the executable", (int)length, name);
}

static void append_source(source_segments *source, const char *text) {
    static const char directive[] = "#include \"";
    for (;;) {
        const char *include = strstr(text, directive);
        if (source->count == MAX_SEGMENTS)
            cli_fail("too many #include directives in a shader (MAX_SEGMENTS is %d)", MAX_SEGMENTS);
        source->texts[source->count] = text;
        source->lengths[source->count++] = (GLint)(include ? (size_t)(include - text) : strlen(text));
        if (!include) return;
        const char *name = include + strlen(directive);
        const size_t length = strcspn(name, "\"");
        append_source(source, get_shader_text(name, length));
        text = name + length + 1;
    }
}

static void attach_shader(GLuint program, GLenum stage, const char *defines, const char *text) {
    source_segments source = {};
    append_source(&source, "#version 330 core\n");
    append_source(&source, defines);
    append_source(&source, text);
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, source.count, source.texts, source.lengths);
    glCompileShader(shader);
    GLint is_compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[2048];
        glGetShaderInfoLog(shader, sizeof log, nullptr, log);
        cli_fail("shader compilation failed: %s", log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint build_program(const char *vertex_source, const char *fragment_source, const char *defines) {
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, defines, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, defines, fragment_source);
    glLinkProgram(program);
    GLint is_linked;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[2048];
        glGetProgramInfoLog(program, sizeof log, nullptr, log);
        cli_fail("shader linking failed: %s", log);
    }
    const GLuint block_index = glGetUniformBlockIndex(program, "frame");
    if (block_index != GL_INVALID_INDEX) glUniformBlockBinding(program, block_index, 0);
    return program;
}

GLuint gl_create_program(const char *vertex_source, const char *fragment_source) {
    return build_program(vertex_source, fragment_source, "");
}

GLuint gl_use_view_program(const char *vertex_name, const char *fragment_name, const char *defines) {
    static cJSON *program_cache;
    char vertex_path[64], fragment_path[64], key[256];
    snprintf(vertex_path, sizeof vertex_path, "view/%s.vert", vertex_name);
    snprintf(fragment_path, sizeof fragment_path, "view/%s.frag", fragment_name);
    snprintf(key, sizeof key, "%s %s %s", vertex_path, fragment_path, defines);
    if (!program_cache) program_cache = cJSON_CreateObject();
    if (!cJSON_HasObjectItem(program_cache, key))
        cJSON_AddNumberToObject(program_cache, key,
                                build_program(get_shader_text(vertex_path, strlen(vertex_path)),
                                              get_shader_text(fragment_path, strlen(fragment_path)), defines));
    const GLuint program = (GLuint)cJSON_GetNumberValue(cJSON_GetObjectItem(program_cache, key));
    glUseProgram(program);
    return program;
}
