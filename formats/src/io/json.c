#include "io/json.h"

#include "core/status.h"
#include "io/bytes.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* `text` starts with a quote. Returns the string's length with both quotes, or more than text.size if it is
 * unterminated. */
static size_t measure_string(bake_bytes text) {
    size_t end = 1;
    while (end < text.size && text.data[end] != '"') end += text.data[end] == '\\' ? 2 : 1;
    return end + 1;
}

bake_bytes json_locate_member(bake_bytes object, const char *key) {
    bake_bytes text = skip_white_space(skip_bom(object));
    if (!starts_with(text, "{")) return (bake_bytes){};
    text = skip_bytes(text, 1);
    for (size_t depth = 1; depth > 0 && text.size > 0;) {
        const uint8_t first = text.data[0];
        const size_t length = first == '"' ? measure_string(text) : 1;
        const bool is_key =
            depth == 1 && first == '"' && length == strlen(key) + 2 && starts_with(skip_bytes(text, 1), key);
        if (first == '{' || first == '[') depth++;
        if (first == '}' || first == ']') depth--;
        text = skip_white_space(skip_bytes(text, length));
        if (is_key && starts_with(text, ":")) return skip_white_space(skip_bytes(text, 1));
    }
    return (bake_bytes){};
}

cJSON *json_create_float(float value) {
    char text[32];
    for (int digits = 6; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if (strtof(text, nullptr) == value) break;
    }
    return cJSON_CreateNumber(strtod(text, nullptr));
}

cJSON *json_create_vec3(bake_vec3 value) {
    cJSON *array = cJSON_CreateArray();
    cJSON_AddItemToArray(array, json_create_float(value.x));
    cJSON_AddItemToArray(array, json_create_float(value.y));
    cJSON_AddItemToArray(array, json_create_float(value.z));
    return array;
}

/* Returns the length of the well-formed UTF-8 sequence at `text` (Unicode table 3-7), or 0. */
static size_t measure_utf8_sequence(const uint8_t *text) {
    const uint8_t lead = text[0];
    if (lead < 0x80) return 1;
    const uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (lead < 0xC2 || lead > 0xF4 || text[1] < low || text[1] > high) return 0;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((text[i] & 0xC0) != 0x80) return 0;
    return length;
}

static bool is_valid_utf8(const char *text) {
    for (size_t length; *text; text += length) {
        length = measure_utf8_sequence((const uint8_t *)text);
        if (length == 0) return false;
    }
    return true;
}

/* Converts the valid prefix of `text`. */
static void convert_from_windows_1252(const char *text, char *out, size_t capacity) {
    iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
    if ((intptr_t)converter != -1) {
        size_t remaining = strlen(text);
        iconv(converter, (char **)&text, &remaining, &out, &capacity);
        iconv_close(converter);
    }
    *out = '\0';
}

cJSON *json_create_text(const char *text) {
    if (is_valid_utf8(text)) return cJSON_CreateString(text);
    const size_t capacity = 3 * strlen(text);
    char *converted = cJSON_malloc(capacity + 1); /* So that the caller's hook sees a failure. */
    if (!converted) return nullptr;
    convert_from_windows_1252(text, converted, capacity);
    cJSON *item = cJSON_CreateString(converted);
    cJSON_free(converted);
    return item;
}

static bool has_only_finite_numbers(const cJSON *item) {
    for (; item; item = item->next)
        if (!isfinite(item->valuedouble) || !has_only_finite_numbers(item->child)) return false;
    return true;
}

bake_status json_write(FILE *file, const cJSON *root, bake_error *error) {
    if (!has_only_finite_numbers(root))
        return set_error(error, BAKE_ERROR_DATA, "the result is too large for 32-bit floats");
    char *text = cJSON_Print(root);
    if (!text) return set_memory_error(error);
    fprintf(file, "%s\n", text);
    cJSON_free(text);
    return BAKE_OK;
}

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(array, object)) return object;
    cJSON_Delete(object);
    return nullptr;
}

cJSON *json_ensure_array(cJSON *object, const char *key) {
    return cJSON_IsArray(json_get(object, key)) ? json_get(object, key) : json_set(object, key, cJSON_CreateArray());
}

cJSON *json_ensure_object(cJSON *object, const char *key) {
    return cJSON_IsObject(json_get(object, key)) ? json_get(object, key) : json_set(object, key, cJSON_CreateObject());
}

bool json_read_vec3(const cJSON *item, bake_vec3 *out) {
    /* What is not a number reads as NaN. */
    *out = bake_v3((float)cJSON_GetNumberValue(cJSON_GetArrayItem(item, 0)),
                   (float)cJSON_GetNumberValue(cJSON_GetArrayItem(item, 1)),
                   (float)cJSON_GetNumberValue(cJSON_GetArrayItem(item, 2)));
    return bake_is_finite(*out);
}

bool json_read_count(const cJSON *item, size_t *out) {
    const double value = cJSON_GetNumberValue(item);
    const bool is_count = value >= 0 && value <= UINT32_MAX && value == floor(value);
    *out = is_count ? (size_t)value : 0;
    return is_count;
}

bool json_read_choice(const cJSON *item, const char *const *names, uint32_t name_count, uint32_t *out) {
    const char *text = cJSON_GetStringValue(item);
    for (*out = 0; text && *out < name_count; ++*out)
        if (strcmp(text, names[*out]) == 0) return true;
    return false;
}

double json_get_number(const cJSON *object, const char *key, double fallback) {
    const double value = cJSON_GetNumberValue(json_get(object, key));
    return isfinite(value) ? value : fallback;
}

void json_get_numbers(const cJSON *object, const char *key, size_t count, double *values) {
    const cJSON *array = json_get(object, key), *item = json_get_first(array);
    for (size_t i = 0; item && i < count; item = item->next, i++)
        if (isfinite(cJSON_GetNumberValue(item))) values[i] = item->valuedouble;
}

const char *json_get_string(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(json_get(object, key));
    return text ? text : "";
}

cJSON *json_set(cJSON *object, const char *key, cJSON *value) {
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    if (cJSON_IsObject(object) && cJSON_AddItemToObject(object, key, value)) return value;
    cJSON_Delete(value);
    return nullptr;
}

/* cJSON prints 15 digits if that is within an ulp, which can change how the number rounds to a float. */
static void format_inexact_numbers(cJSON *item) {
    for (; item; item = item->next) {
        char text[32];
        format_inexact_numbers(item->child);
        if (!cJSON_IsNumber(item) || item->valuedouble == item->valueint || !isfinite(item->valuedouble)) continue;
        snprintf(text, sizeof text, "%.15g", item->valuedouble);
        if (strtod(text, nullptr) != item->valuedouble) snprintf(text, sizeof text, "%.17g", item->valuedouble);
        item->valuestring = cJSON_malloc(sizeof text);
        if (!item->valuestring) continue;
        memcpy(item->valuestring, text, strlen(text) + 1);
        item->type = cJSON_Raw;
    }
}

char *json_print_exact(cJSON *root) {
    format_inexact_numbers(root);
    return cJSON_PrintUnformatted(root);
}
