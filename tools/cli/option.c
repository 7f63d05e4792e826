#include "cli/option.h"

#include "cli/messages.h"
#include "cli/state.h"
#include "core/status.h"
#include "io/json.h"
#include "io/path.h"
#include "scene/import_options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *get_choice_name(const cli_option *option, uint32_t index) {
    return option->get_choice ? option->get_choice(index) : option->choices[index];
}

static char *list_choices(const cli_option *option) {
    char *list = cli_format("%s", get_choice_name(option, 0));
    for (uint32_t i = 1; get_choice_name(option, i); i++) {
        char *longer =
            cli_format("%s%s%s", list, get_choice_name(option, i + 1) ? ", " : " or ", get_choice_name(option, i));
        free(list);
        list = longer;
    }
    return list;
}

static bake_status parse_choice(const cli_option *option, const char *text, bake_error *error) {
    for (uint32_t i = 0; get_choice_name(option, i); i++) {
        if (strcasecmp(text, get_choice_name(option, i)) != 0) continue;
        *(uint32_t *)option->value = i;
        return BAKE_OK;
    }
    char *choices = list_choices(option);
    set_error(error, BAKE_ERROR_ARGUMENT, "--%s: unknown value '%s'; use %s", option->name, text, choices);
    free(choices);
    return BAKE_ERROR_ARGUMENT;
}

static bake_status parse_count(const cli_option *option, const char *text, bake_error *error) {
    char *end;
    const double value = (double)strtoll(text, &end, 10);
    if (end == text || *end || value < option->low || value > option->high)
        return set_error(error, BAKE_ERROR_ARGUMENT, "--%s: '%s' is not an integer from %.0f to %.0f", option->name,
                         text, option->low, option->high);
    *(uint32_t *)option->value = (uint32_t)value;
    return BAKE_OK;
}

static uint32_t get_number_count(const cli_option *option) {
    return option->length ? option->length : 1;
}

static bake_status parse_numbers(const cli_option *option, const char *text, bake_error *error) {
    const char *rest = text;
    for (uint32_t i = 0, count = get_number_count(option); i < count; i++) {
        char *end;
        const double value = strtod(rest, &end);
        if (end == rest || *end != (i + 1 < count ? ',' : '\0') || !(value >= option->low && value <= option->high)) {
            if (count > 1)
                return set_error(error, BAKE_ERROR_ARGUMENT, "--%s: '%s' is not %s, with each from %g to %g",
                                 option->name, text, option->argument, option->low, option->high);
            return set_error(error, BAKE_ERROR_ARGUMENT, "--%s: '%s' is not a number from %g to %g", option->name, text,
                             option->low, option->high);
        }
        if (option->is_double)
            ((double *)option->value)[i] = value;
        else
            ((float *)option->value)[i] = (float)value;
        rest = end + 1;
    }
    return BAKE_OK;
}

bake_status try_parse_value(const cli_option *option, const char *text, bake_error *error) {
    name_patterns *list = option->value;
    switch (option->type) {
    case CLI_FLAG:
        *(bool *)option->value = true;
        break;
    case CLI_COUNT:
        return parse_count(option, text, error);
    case CLI_NUMBERS:
        return parse_numbers(option, text, error);
    case CLI_CHOICE:
        return parse_choice(option, text, error);
    case CLI_TEXT:
        *(const char **)option->value = text;
        break;
    case CLI_TEXTS:
        list->items = require_allocation(realloc(list->items, (list->count + 1) * sizeof *list->items));
        list->items[list->count++] = text;
        break;
    }
    return BAKE_OK;
}

void parse_value(const cli_option *option, const char *text) {
    cli_check(try_parse_value(option, text, &cli.error), nullptr);
}

static double get_number(const cli_option *option, uint32_t index) {
    return option->is_double ? ((const double *)option->value)[index] : ((const float *)option->value)[index];
}

static cJSON *convert_number_to_json(const cli_option *option, uint32_t index) {
    const double value = get_number(option, index);
    return option->is_double ? cJSON_CreateNumber(value) : json_create_float((float)value);
}

static cJSON *convert_numbers_to_json(const cli_option *option) {
    if (get_number_count(option) == 1) return convert_number_to_json(option, 0);
    cJSON *array = cJSON_CreateArray();
    for (uint32_t i = 0; i < option->length; i++) cJSON_AddItemToArray(array, convert_number_to_json(option, i));
    return array;
}

static cJSON *convert_texts_to_json(const name_patterns *list) {
    cJSON *array = list->count ? cJSON_CreateArray() : nullptr;
    for (size_t i = 0; i < list->count; i++) cJSON_AddItemToArray(array, json_create_text(list->items[i]));
    return array;
}

/* A number outside the option's range is a sentinel for its default_text. */
static bool is_placeholder(const cli_option *option) {
    if (option->type != CLI_COUNT && option->type != CLI_NUMBERS) return false;
    const double value = option->type == CLI_COUNT ? (double)*(const uint32_t *)option->value : get_number(option, 0);
    return option->default_text && !(value >= option->low && value <= option->high);
}

cJSON *convert_value_to_json(const cli_option *option) {
    const name_patterns *list = option->value;
    const char *text = option->type == CLI_TEXT ? *(const char *const *)option->value : nullptr;
    if (is_placeholder(option)) return cJSON_CreateString(option->default_text);
    switch (option->type) {
    case CLI_FLAG:
        return cJSON_CreateBool(*(const bool *)option->value);
    case CLI_COUNT:
        return cJSON_CreateNumber(*(const uint32_t *)option->value);
    case CLI_NUMBERS:
        return convert_numbers_to_json(option);
    case CLI_CHOICE:
        return cJSON_CreateString(get_choice_name(option, *(const uint32_t *)option->value));
    case CLI_TEXT:
        return text ? json_create_text(option->is_path ? get_base_name(text) : text) : nullptr;
    case CLI_TEXTS:
        return convert_texts_to_json(list);
    }
    return nullptr;
}

char *convert_json_to_argument(const cJSON *value) {
    char *text = cJSON_PrintUnformatted(value), *end = text;
    if (!text) return nullptr;
    for (const char *c = text; *c; c++)
        if (!strchr("[]\"", *c)) *end++ = *c;
    *end = '\0';
    return text;
}

static char *format_argument(const cli_option *option) {
    cJSON *value = option->type == CLI_FLAG || is_placeholder(option) ? nullptr : convert_value_to_json(option);
    char *text = convert_json_to_argument(value);
    cJSON_Delete(value);
    return text;
}

char *cli_format_option(const cli_option *option) {
    if (option->type == CLI_FLAG) return *(const bool *)option->value ? cli_format("--%s", option->name) : nullptr;
    char *argument = format_argument(option),
         *flag = argument ? cli_format("--%s=%s", option->name, argument) : nullptr;
    free(argument);
    return flag;
}

static char *format_default(const cli_option *option) {
    return option->default_text ? cli_format("%s", option->default_text) : format_argument(option);
}

char *describe_option(const cli_option *option) {
    char *choices = option->type == CLI_CHOICE ? list_choices(option) : nullptr, *fallback = format_default(option);
    char *text = cli_format("%s%s%s%s%s%s", option->help, choices ? ": " : "", choices ? choices : "",
                            fallback ? " (default: " : "", fallback ? fallback : "", fallback ? ")" : "");
    free(choices);
    free(fallback);
    return text;
}
