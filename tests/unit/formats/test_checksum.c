#include "io/checksum.h"
#include "product/product_file.h"
#include "product/registry.h"
#include "product/sh_product.h"
#include "support.h"

#include <stdio.h>

constexpr size_t DIGIT_COUNT = sizeof CHECKSUM_BLANK - 1;

/* Blank checksums in a nested object, in an array and inside a string. */
static const char decoy_members[] = "\"nested\": {\"checksum\": \"--------\"},"
                                    "\"array\": [\"checksum\", {\"checksum\": \"--------\"}],"
                                    "\"quote \\\"checksum\": \"--------\",";

typedef struct json_file {
    char text[2048];
    size_t size, checksum_offset;
} json_file;

/* Returns an SH product with a blank checksum, whose first members are decoy_members. */
static json_file make_file_with_decoys(void) {
    char original[1024] = {};
    FILE *stream = fmemopen(original, sizeof original - 1, "w");
    if (!stream) abort();
    assert_ok(write_sh_product(stream, "sh.json", &(sh_content){.radiance = {1, {{1, 2, 3}}}}, nullptr, nullptr));
    assert_int_equal(fclose(stream), 0);
    json_file file = {};
    file.size = (size_t)snprintf(file.text, sizeof file.text, "{%s%s", decoy_members, original + 1);
    file.checksum_offset = strlen(decoy_members) + (size_t)(strstr(original, CHECKSUM_BLANK) - original);
    return file;
}

static void write_file_checksum(json_file *file) {
    const bake_bytes bytes = copy_to_guarded_buffer(file->text, file->size);
    write_product_checksum(bytes);
    memcpy(file->text, bytes.data, bytes.size);
}

static bake_status parse_file(const json_file *file, bake_error *error) {
    product loaded;
    const bake_status status =
        parse_product("sh.json", copy_to_guarded_buffer(file->text, file->size), &(io_context){}, &loaded, error);
    free_product(&loaded);
    return status;
}

TEST(only_the_top_level_checksum_is_written) {
    json_file expected = make_file_with_decoys(), actual = expected;
    write_file_checksum(&actual);
    assert_int_equal(strspn(actual.text + actual.checksum_offset, "0123456789abcdef"), DIGIT_COUNT);
    memcpy(expected.text + expected.checksum_offset, actual.text + actual.checksum_offset, DIGIT_COUNT);
    assert_string_equal(actual.text, expected.text);
    assert_ok(parse_file(&actual, nullptr));
}

/* A blank checksum disables verification, so a reader that matched a decoy would accept this file. */
TEST(blank_decoys_do_not_disable_verification) {
    json_file file = make_file_with_decoys();
    write_file_checksum(&file);
    file.text[2] = 'N'; /* Renames the member "nested". */
    bake_error error = {};
    assert_int_equal(parse_file(&file, &error), BAKE_ERROR_DATA);
    assert_non_null(strstr(error.message, "checksum does not match"));
    memcpy(file.text + file.checksum_offset, CHECKSUM_BLANK, DIGIT_COUNT);
    assert_ok(parse_file(&file, nullptr));
}

TEST(decoys_do_not_replace_a_missing_checksum) {
    json_file expected = make_file_with_decoys();
    strstr(expected.text + sizeof decoy_members, CHECKSUM_KEY)[0] = 'C';
    json_file actual = expected;
    write_file_checksum(&actual);
    assert_string_equal(actual.text, expected.text);
    bake_error error = {};
    assert_int_equal(parse_file(&actual, &error), BAKE_ERROR_DATA);
    assert_non_null(strstr(error.message, "checksum is missing"));
}

TEST(truncated_files_are_rejected_without_out_of_bounds_access) {
    const json_file complete = make_file_with_decoys();
    const size_t closing_brace_offset = (size_t)(strrchr(complete.text, '}') - complete.text);
    assert_true(closing_brace_offset > complete.checksum_offset);
    for (size_t size = 0; size <= closing_brace_offset; size++) {
        json_file truncated = complete;
        truncated.size = size;
        write_file_checksum(&truncated);
        if (size < complete.checksum_offset + DIGIT_COUNT) assert_string_equal(truncated.text, complete.text);
        assert_int_equal(parse_file(&truncated, nullptr), BAKE_ERROR_DATA);
    }
}

RUN_TESTS(T(only_the_top_level_checksum_is_written), T(blank_decoys_do_not_disable_verification),
          T(decoys_do_not_replace_a_missing_checksum), T(truncated_files_are_rejected_without_out_of_bounds_access))
