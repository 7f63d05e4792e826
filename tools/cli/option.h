/* Option and command descriptions, and conversions of option values to and from text. */
#pragma once
#include <bake/base.h>

#include <cjson/cJSON.h>
#include <stddef.h>
#include <stdint.h>

typedef enum cli_type {
    CLI_FLAG,    /* bool */
    CLI_COUNT,   /* uint32_t, from `low` to `high` */
    CLI_NUMBERS, /* `length` floats with commas between (0 means one), each from `low` to `high` */
    CLI_CHOICE,  /* An enum or uint32_t: the index into `choices` */
    CLI_TEXT,    /* const char * */
    CLI_TEXTS,   /* name_patterns; the option may be repeated */
} cli_type;

typedef struct cli_option {
    const char *name; /* nullptr ends a table. */
    cli_type type;
    void *value; /* Holds the default until the option is given. */
    const char *argument, *help;
    double low, high;
    uint32_t length;
    const char *const *choices;                /* Ends with nullptr. */
    const char *(*get_choice)(uint32_t index); /* An alternative to `choices`. */
    const char *default_text;                  /* Describes the default, if `value` alone does not. */
    const char *full_help;                     /* Set by the parser: the help, with the choices and the default. */
    char short_name;
    bool is_double;     /* CLI_NUMBERS holds doubles, not floats. */
    bool is_path;       /* Recorded without its directory. */
    bool is_unrecorded; /* Does not change the result, so it is not recorded in it. */
} cli_option;

constexpr int CLI_MAX_TABLES = 16;

typedef struct cli_command {
    const char *name, *operands, *summary, *example;
    size_t min_operands, max_operands;
    const char *output_help; /* Set by a baker, which then takes -o, --depfile and --report. */
    const cli_option *tables[CLI_MAX_TABLES];
} cli_command;

/* Stores the value. An invalid `text` is a usage error. */
bake_status try_parse_value(const cli_option *option, const char *text, bake_error *error);
void parse_value(const cli_option *option, const char *text);

cJSON *convert_value_to_json(const cli_option *option);

/* Returns nullptr past the last choice. */
const char *get_choice_name(const cli_option *option, uint32_t index);

/* Formats a JSON value as an option's argument, or returns nullptr for no value. Release it with free(). */
char *convert_json_to_argument(const cJSON *value);

/* Returns the help text with the choices and the default. Release it with free(). */
char *describe_option(const cli_option *option);

/* The option as it would be typed; nullptr while it is unset. Release it with free(). */
char *cli_format_option(const cli_option *option);
