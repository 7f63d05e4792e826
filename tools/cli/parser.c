/* Turns option tables into a popt parser and a help page. */
#include "cli/parser.h"

#include "cli/describe.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/platform.h"
#include "cli/state.h"
#include "core/status.h"
#include "io/file.h"
#include "io/json.h"
#include "io/path.h"
#include "scene/import_options.h"

#include <errno.h>
#include <popt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_OPTIONS = 64;

static struct {
    cli_option options[MAX_OPTIONS];
    const char *texts[MAX_OPTIONS];
    bool given[MAX_OPTIONS], is_help_requested, is_version_requested;
    description_format described;
    size_t count;
    struct poptOption table[MAX_OPTIONS + 1];
    poptContext context;
    cJSON *settings;
} parser;

static void add_options(const cli_option *options) {
    for (const cli_option *option = options; option && option->name && parser.count < MAX_OPTIONS; option++) {
        const size_t index = parser.count++;
        parser.options[index] = *option;
        parser.options[index].full_help = describe_option(option);
        parser.table[index] = (struct poptOption){.longName = option->name,
                                                  .shortName = option->short_name,
                                                  .argInfo = option->type == CLI_FLAG ? POPT_ARG_NONE : POPT_ARG_STRING,
                                                  .val = (int)index + 1,
                                                  .descrip = parser.options[index].full_help,
                                                  .argDescrip = option->argument};
    }
}

static const char *const description_names[] = {"none", "man", "bash", nullptr};

static void add_all_options(const cli_command *command) {
    const cli_option output[] = {
        {"output", CLI_TEXT, &cli.output, "FILE", command->output_help, .short_name = 'o', .is_unrecorded = true}, {}};
    const cli_option depfile[] = {
        {"depfile", CLI_TEXT, &cli.depfile, "FILE", "list the files read, as a Make rule", .is_unrecorded = true},
        {"file-list", CLI_TEXT, &cli.file_list, "FILE", "list the files read, written and not found",
         .is_unrecorded = true},
        {"report", CLI_TEXT, &cli.report, "FILE", "write the statistics of this run as JSON; - is standard output",
         .is_unrecorded = true},
        {}};
    const cli_option common[] = {
        {"threads", CLI_COUNT, &cli.run.thread_count, "N", "threads to use; the result is the same for any number", 1,
         1024, .default_text = "all cores", .is_unrecorded = true},
        {"quiet", CLI_FLAG, &cli.quiet, nullptr, "print only warnings and errors", .short_name = 'q',
         .is_unrecorded = true},
        {"help", CLI_FLAG, &parser.is_help_requested, nullptr, "show this help", .short_name = 'h',
         .is_unrecorded = true},
        {"version", CLI_FLAG, &parser.is_version_requested, nullptr, "show the version", .is_unrecorded = true},
        {"describe", CLI_CHOICE, &parser.described, "AS", "print the options", .choices = description_names,
         .is_unrecorded = true},
        {}};
    if (command->output_help) add_options(output);
    for (int i = 0; i < CLI_MAX_TABLES; i++) add_options(command->tables[i]);
    if (command->output_help) add_options(depfile);
    add_options(common);
}

static void handle_informational_options(const cli_command *command) {
    if (parser.is_help_requested) {
        char *usage = cli_format("%s [OPTION...]\n\n%s\n", command->operands, command->summary);
        poptSetOtherOptionHelp(parser.context, usage);
        free(usage);
        poptPrintHelp(parser.context, stdout, 0);
        printf("\nExample:\n  %s\n", command->example);
    } else if (parser.described) {
        describe_command(command, parser.options, parser.count, parser.described);
    } else if (parser.is_version_requested) {
        printf("%s %s\n", command->name, bake_version());
    } else {
        return;
    }
    cli_flush_output();
    exit(0);
}

/* BAKE_SIMD allows the kernel variants to be compared on one machine. */
static bake_simd read_simd_limit(void) {
    const char *name = getenv("BAKE_SIMD");
    if (!name || !*name) return BAKE_SIMD_BEST;
    if (strcmp(name, "avx2") == 0) return BAKE_SIMD_AVX2;
    if (strcmp(name, "baseline") == 0) return BAKE_SIMD_BASELINE;
    cli_fail_usage("BAKE_SIMD: unknown value '%s'; use avx2 or baseline, or leave it unset", name);
}

/* cJSON silently omits items that it cannot allocate. */
static void *allocate_or_fail(size_t size) {
    return require_allocation(malloc(size));
}

void cli_parse(const cli_command *command, int argc, const char **argv) {
    cli.start_time = get_monotonic_time();
    reserve_standard_descriptors();
    install_signal_handlers(command->name);
    disable_blas_threads();
    prepare_heap();
    cJSON_InitHooks(&(cJSON_Hooks){allocate_or_fail, free});
    cli.tool = command->name;
    add_all_options(command);
    errno = 0;
    parser.context = require_allocation(poptGetContext(command->name, argc, argv, parser.table, POPT_CONTEXT_NO_EXEC));
    if (errno == ENOMEM) cli_fail("out of memory"); /* popt would drop the operands. */
    int found;
    while ((found = poptGetNextOpt(parser.context)) > 0) {
        /* A repeated option replaces its value, except for a list, which keeps every string. */
        if (parser.options[found - 1].type != CLI_TEXTS) free((char *)parser.texts[found - 1]);
        parser.texts[found - 1] = poptGetOptArg(parser.context);
        if (parser.options[found - 1].type != CLI_FLAG) require_allocation((char *)parser.texts[found - 1]);
        parse_value(&parser.options[found - 1], parser.texts[found - 1]);
        parser.given[found - 1] = true;
    }
    if (found != -1)
        cli_fail_usage("%s: %s; see --help", poptBadOption(parser.context, POPT_BADOPTION_NOALIAS),
                       poptStrerror(found));
    handle_informational_options(command);

    cli.operands = poptGetArgs(parser.context);
    while (cli.operands && cli.operands[cli.operand_count]) cli.operand_count++;
    if (cli.operand_count < command->min_operands)
        cli_fail_usage("the input is missing; usage: %s %s (see --help)", command->name, command->operands);
    if (cli.operands && cli.operand_count > command->max_operands)
        cli_fail_usage("unexpected argument '%s'; usage: %s %s", cli.operands[command->max_operands], command->name,
                       command->operands);
    if (command->output_help && !cli.output) cli_fail_usage("-o is missing; for example: %s", command->example);
    cli.run.simd_limit = read_simd_limit();
    cli.run.progress = !cli.quiet && is_terminal(stderr) ? show_progress : nullptr;
    cli.run.ray_count = cli.report ? &cli.ray_count : nullptr;
    cli.run.noise_stats = &cli.noise_stats;
    cli.io = (io_context){&cli.run, print_warning, record_input, nullptr, record_unread_input};
}

const cli_option *cli_find_option(const char *name) {
    for (size_t i = 0; i < parser.count; i++)
        if (strcmp(parser.options[i].name, name) == 0) return &parser.options[i];
    return nullptr;
}

bool cli_is_given(const char *name) {
    const cli_option *option = cli_find_option(name);
    return option && parser.given[option - parser.options];
}

static bool has_numeric_setting(const char *name, const cJSON *settings) {
    const cJSON *value = json_get(settings, name);
    return cJSON_IsNumber(value) || cJSON_IsArray(value);
}

bool cli_is_given_or_inherited(const char *name, const cJSON *settings) {
    return cli_is_given(name) || has_numeric_setting(name, settings);
}

bake_status cli_try_inherit_option(const char *name, const cJSON *settings, bake_error *error) {
    if (cli_is_given(name) || !has_numeric_setting(name, settings)) return BAKE_OK;
    char *text = require_allocation(convert_json_to_argument(json_get(settings, name)));
    const bake_status status = try_parse_value(cli_find_option(name), text, error);
    free(text);
    return status;
}

bool cli_inherit_option(const char *name, const cJSON *settings) {
    cli_check(cli_try_inherit_option(name, settings, &cli.error), nullptr);
    return cli_is_given_or_inherited(name, settings);
}

cJSON *cli_serialize_arguments(void) {
    cJSON *arguments = cJSON_CreateArray();
    for (size_t i = 0; i < parser.count; i++) {
        const cli_option *option = &parser.options[i];
        const name_patterns one = {&parser.texts[i], 1, nullptr},
                            *texts = option->type == CLI_TEXTS ? option->value : &one;
        for (size_t k = 0; k < texts->count && parser.given[i] && !option->is_unrecorded; k++) {
            cJSON *pair = json_append_object(arguments);
            const char *text = option->type == CLI_FLAG ? "" : texts->items[k];
            cJSON_AddItemToObject(pair, option->name, json_create_text(option->is_path ? get_base_name(text) : text));
        }
    }
    cJSON_AddItemToObject(json_append_object(arguments), "", json_create_text(get_base_name(cli.operands[0])));
    return arguments;
}

void cli_replay_arguments(const cli_command *command, const cJSON *arguments) {
    static const char *operand = "";
    cli.operands = &operand;
    cli.operand_count = 1;
    for (int i = 0; i < CLI_MAX_TABLES; i++) add_options(command->tables[i]);
    const cJSON *pair;
    cJSON_ArrayForEach(pair, arguments) {
        const char *text = cJSON_GetStringValue(pair->child), *name = text ? pair->child->string : nullptr;
        const cli_option *option = name ? cli_find_option(name) : nullptr;
        if (!name || (*name && (!option || option->is_unrecorded)))
            cli_fail("the shards were baked with an unknown option");
        if (!option) {
            operand = text;
            continue;
        }
        parse_value(option, text);
        parser.given[option - parser.options] = true;
    }
}

bake_status cli_try_reject_options(const cli_option *table, const char *reason, bake_error *error) {
    for (; table->name; table++)
        if (cli_is_given(table->name)) return set_error(error, BAKE_ERROR_ARGUMENT, "--%s %s", table->name, reason);
    return BAKE_OK;
}

void cli_reject_options(const cli_option *table, const char *reason) {
    cli_check(cli_try_reject_options(table, reason, &cli.error), nullptr);
}

const cJSON *cli_get_settings(void) {
    cJSON_Delete(parser.settings);
    parser.settings = require_allocation(cJSON_CreateObject());
    /* Without directories, so that the output does not depend on where the bake ran. */
    cJSON *inputs = cJSON_AddArrayToObject(parser.settings, "input");
    for (size_t i = 0; i < cli.operand_count; i++)
        cJSON_AddItemToArray(inputs, json_create_text(get_base_name(cli.operands[i])));
    for (size_t i = 0; i < parser.count; i++)
        if (!parser.options[i].is_unrecorded)
            cJSON_AddItemToObject(parser.settings, parser.options[i].name, convert_value_to_json(&parser.options[i]));
    return parser.settings;
}
