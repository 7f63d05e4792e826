#include "io/checksum.h"

#include "io/bytes.h"
#include "io/file_type.h"
#include "io/json.h"

#include <ctype.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

constexpr int DIGIT_COUNT = sizeof CHECKSUM_BLANK - 1;

static uint8_t *locate_digits(bake_bytes metadata) {
    const bake_bytes value = json_locate_member(metadata, CHECKSUM_KEY);
    return starts_with(value, "\"") ? slice_bytes(value, 1, DIGIT_COUNT).data : nullptr;
}

static void format_checksum(bake_bytes file, char text[DIGIT_COUNT + 1]) {
    const bool is_json = detect_file_type(file) == FILE_JSON;
    file = skip_bom(file);
    uint32_t crc = 0;
    for (size_t start = 0, end; start < file.size; start = end + 1) {
        for (end = is_json ? start : file.size; end < file.size && !isspace(file.data[end]);) end++;
        crc = libdeflate_crc32(crc, file.data + start, end - start);
    }
    snprintf(text, DIGIT_COUNT + 1, "%08x", crc);
}

void write_checksum(bake_bytes file, bake_bytes metadata) {
    uint8_t *digits = locate_digits(metadata);
    if (!digits || memcmp(digits, CHECKSUM_BLANK, DIGIT_COUNT) != 0) return;
    char text[DIGIT_COUNT + 1];
    format_checksum(file, text);
    memcpy(digits, text, DIGIT_COUNT);
}

bake_status verify_checksum(bake_bytes file, bake_bytes metadata, bake_error *error) {
    if (!metadata.data) return BAKE_OK;
    uint8_t *digits = locate_digits(metadata);
    if (!digits) return set_corrupt_error(error, "its checksum is missing");
    if (memcmp(digits, CHECKSUM_BLANK, DIGIT_COUNT) == 0) return BAKE_OK;
    char stored[DIGIT_COUNT], computed[DIGIT_COUNT + 1];
    memcpy(stored, digits, DIGIT_COUNT);
    memset(digits, '-', DIGIT_COUNT);
    format_checksum(file, computed);
    if (memcmp(stored, computed, DIGIT_COUNT) == 0) return BAKE_OK;
    return set_corrupt_error(error,
                             "its checksum does not match; if it was edited on purpose, set that to " CHECKSUM_BLANK);
}
