#include "io/file_type.h"
#include "support.h"

#include <ctype.h>
#include <stdio.h>

typedef struct type_case {
    const char *text;
    file_type expected_type;
} type_case;

/* The shortest prefix that identifies each type. */
static const type_case signatures[] = {
    {"\xabKTX 20\xbb\r\n\x1a\n", FILE_KTX2},
    {"\xabKTX 11\xbb\r\n\x1a\n", FILE_KTX1},
    {"DDS ", FILE_DDS},
    {"VF_F", FILE_VF},
    {"v/1\x01", FILE_EXR},
    {"\x89PNG", FILE_PNG},
    {"\xff\xd8\xff", FILE_JPEG},
    {"#?", FILE_HDR},
    {"// {", FILE_C_HEADER},
    {"glTF", FILE_GLB},
    {"BAKEPART", FILE_SHARD},
    {"{", FILE_JSON},
    {"\xef\xbb\xbf \t\r\n{", FILE_JSON},
};

static file_type detect_prefix_type(const char *text, size_t size) {
    return detect_file_type(copy_to_guarded_buffer(text, size));
}

TEST(signatures_identify_their_types) {
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        char contents[64];
        snprintf(contents, sizeof contents, "%s payload", signatures[i].text);
        assert_int_equal(detect_prefix_type(contents, strlen(signatures[i].text)), signatures[i].expected_type);
        assert_int_equal(detect_prefix_type(contents, strlen(contents)), signatures[i].expected_type);
    }
}

TEST(truncated_signatures_are_unknown) {
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        for (size_t size = 0; size < strlen(signatures[i].text); size++)
            assert_int_equal(detect_prefix_type(signatures[i].text, size), FILE_UNKNOWN);
    assert_int_equal(detect_file_type((bake_bytes){}), FILE_UNKNOWN);
}

TEST(other_contents_are_unknown) {
    const char *const texts[] = {
        "[{}]", " glTF", "gltf", "# comment\nv 0 0 0\n", "// comment {", "ply\n", "\xabKTX 20\xbb\n\x1a\n payload"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_int_equal(detect_prefix_type(texts[i], strlen(texts[i])), FILE_UNKNOWN);
}

TEST(last_extension_identifies_the_type_in_any_letter_case) {
    static const type_case cases[] = {
        {"a.ktx2", FILE_KTX2},    {"a.ktx", FILE_KTX1},      {"a.dds", FILE_DDS},       {"a.vf", FILE_VF},
        {"a.exr", FILE_EXR},      {"a.png", FILE_PNG},       {"a.jpg", FILE_JPEG},      {"a.hdr", FILE_HDR},
        {"a.h", FILE_C_HEADER},   {"a.glsl", FILE_GLSL},     {"a.json", FILE_JSON},     {"a.glb", FILE_GLB},
        {"a.gltf", FILE_GLTF},    {"a.obj", FILE_OBJ},       {"a.ply", FILE_PLY},       {"a.stl", FILE_STL},
        {"a.vf.json", FILE_JSON}, {"a.png/b.glb", FILE_GLB}, {"a.png/b", FILE_UNKNOWN}, {"a.ktx2.tmp", FILE_UNKNOWN},
        {"a.sh", FILE_UNKNOWN},   {"png", FILE_UNKNOWN},     {"a.", FILE_UNKNOWN},      {"", FILE_UNKNOWN},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char uppercase_path[32] = {};
        for (size_t k = 0; cases[i].text[k]; k++) uppercase_path[k] = (char)toupper((unsigned char)cases[i].text[k]);
        assert_int_equal(get_path_file_type(cases[i].text), cases[i].expected_type);
        assert_int_equal(get_path_file_type(uppercase_path), cases[i].expected_type);
    }
}

RUN_TESTS(T(signatures_identify_their_types), T(truncated_signatures_are_unknown), T(other_contents_are_unknown),
          T(last_extension_identifies_the_type_in_any_letter_case))
