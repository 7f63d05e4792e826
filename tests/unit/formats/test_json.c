#include "io/json.h"
#include "support.h"

/* Members that contain "checksum" but are not a top-level member with that key. */
static const char *const decoy_members[] = {
    "\"nested\": {\"checksum\": \"decoy\"}",
    "\"nested\": {\"inner\": {}, \"list\": [], \"checksum\": \"decoy\"}",
    "\"array\": [\"checksum\", {\"checksum\": \"decoy\"}]",
    "\"value\": \"checksum\"",
    "\"string\": \"\\\"checksum\\\": \\\"decoy\\\"\"",
    "\"escaped quote \\\"checksum\": \"decoy\"",
    "\"trailing backslash\": \"\\\\\", \"nested\": {\"checksum\": \"decoy\"}",
    "\"closing brackets\": \"}]\", \"nested\": {\"text\": \"}\", \"checksum\": \"decoy\"}",
    "\"opening brackets\": \"{[ checksum\"",
    "\"checksums\": \"decoy\", \"checksu\": \"decoy\", \"Checksum\": \"decoy\"",
};
constexpr size_t DECOY_COUNT = sizeof decoy_members / sizeof *decoy_members;

/* Returns the offset of the "checksum" member's value in the first `size` bytes of `text`, or -1 if there is none. */
static ptrdiff_t find_value_offset(const char *text, size_t size) {
    const bake_bytes object = copy_to_guarded_buffer(text, size), value = json_locate_member(object, "checksum");
    if (!value.data) return -1;
    assert_ptr_equal(value.data + value.size, object.data + object.size);
    return value.data - object.data;
}

TEST(member_is_found_after_decoys) {
    for (size_t i = 0; i < DECOY_COUNT; i++) {
        char text[256];
        snprintf(text, sizeof text, "{%s, \"checksum\": 42}", decoy_members[i]);
        assert_int_equal(find_value_offset(text, strlen(text)), strstr(text, "42") - text);
    }
}

TEST(decoys_alone_do_not_match) {
    for (size_t i = 0; i < DECOY_COUNT; i++) {
        char text[256];
        snprintf(text, sizeof text, "{%s}", decoy_members[i]);
        assert_int_equal(find_value_offset(text, strlen(text)), -1);
    }
}

TEST(bom_and_white_space_are_skipped) {
    const char *text = "\xef\xbb\xbf \r\n{\t\"checksum\"\r\n :\t 42}";
    assert_int_equal(find_value_offset(text, strlen(text)), strstr(text, "42") - text);
}

TEST(text_outside_the_object_does_not_match) {
    const char *const texts[] = {"{} \"checksum\": 42", "{} {\"checksum\": 42}", "[\"checksum\": 42]",
                                 "\"checksum\": 42"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_int_equal(find_value_offset(texts[i], strlen(texts[i])), -1);
    assert_null(json_locate_member((bake_bytes){}, "checksum").data);
}

TEST(truncated_text_is_not_read_past_its_end) {
    for (size_t i = 0; i < DECOY_COUNT; i++) {
        char text[256];
        snprintf(text, sizeof text, "{%s, \"checksum\":42}", decoy_members[i]);
        const ptrdiff_t value_offset = strstr(text, "42") - text;
        for (size_t size = 0; size < strlen(text); size++)
            assert_int_equal(find_value_offset(text, size), (ptrdiff_t)size < value_offset ? -1 : value_offset);
    }
}

RUN_TESTS(T(member_is_found_after_decoys), T(decoys_alone_do_not_match), T(bom_and_white_space_are_skipped),
          T(text_outside_the_object_does_not_match), T(truncated_text_is_not_read_past_its_end))
