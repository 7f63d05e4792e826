/* Helpers for cJSON. */
#pragma once
#include <bake/base.h>
#include <bake/vec3.h>

#include <cjson/cJSON.h>
#include <stdio.h>

/* Returns nullptr if `text` is missing or does not start with a JSON value. */
static inline cJSON *json_parse(bake_bytes text) {
    return cJSON_ParseWithLength((const char *)text.data, text.size);
}

/* `object` starts with the text of a JSON object. Returns that text from the value of its member `key` on, or nullptr
 * data if there is none. Members of nested objects and the contents of strings never match. */
bake_bytes json_locate_member(bake_bytes object, const char *key);

/* Uses the fewest digits that read back as the same float. */
cJSON *json_create_float(float value);
cJSON *json_create_vec3(bake_vec3 value);

/* For text from a user's file. Text that is not valid UTF-8 is decoded as Windows-1252. */
cJSON *json_create_text(const char *text);

bake_status json_write(FILE *file, const cJSON *root, bake_error *error);

/* Adds an empty object to an array and returns it. */
cJSON *json_append_object(cJSON *array);

/* The array or object under `key`, which is added if it is missing. */
cJSON *json_ensure_array(cJSON *object, const char *key);
cJSON *json_ensure_object(cJSON *object, const char *key);

/* Each returns false if the item is missing or has the wrong type or range. */
bool json_read_vec3(const cJSON *item, bake_vec3 *out);
bool json_read_count(const cJSON *item, size_t *out);
bool json_read_choice(const cJSON *item, const char *const *names, uint32_t name_count, uint32_t *out);

/* nullptr if `object` is nullptr or has no such key. */
static inline cJSON *json_get(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Returns the finite number under `key`, or `fallback`. */
double json_get_number(const cJSON *object, const char *key, double fallback);

/* Overwrites `values` with the first `count` finite numbers of the array under `key`, as far as it has them. */
void json_get_numbers(const cJSON *object, const char *key, size_t count, double *values);

/* Returns the string under `key`, or "". */
const char *json_get_string(const cJSON *object, const char *key);

/* Sets `key` to `value`, which it takes over, or deletes the key if `value` is nullptr. Returns `value`. */
cJSON *json_set(cJSON *object, const char *key, cJSON *value);

static inline void json_set_number(cJSON *object, const char *key, double value) {
    json_set(object, key, cJSON_CreateNumber(value));
}

/* Returns the first element of an array, or nullptr. */
static inline cJSON *json_get_first(const cJSON *array) {
    return array ? array->child : nullptr;
}

/* Prints without white space, and so that every number reads back exactly. Afterward `root` can only be deleted. */
char *json_print_exact(cJSON *root);
