#include "commands/baker.h"

#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "io/metadata.h"
#include "options/noise_options.h"
#include "product/registry.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *shard_text, *prepared_path;
static bool is_preparing;

const cli_option shard_options[] = {
    {"shard", CLI_TEXT, &shard_text, "K/N", "write shard K of N, from 1, for bake-merge", .is_unrecorded = true},
    {"prepare", CLI_FLAG, &is_preparing, .help = "write only the pass that every shard would repeat",
     .is_unrecorded = true},
    {"prepared", CLI_TEXT, &prepared_path, "FILE", "read that pass from here", .is_unrecorded = true},
    {}};

static bake_shard parse_shard(void) {
    if (is_preparing && (shard_text || prepared_path))
        cli_fail_usage("--prepare is a run of its own, without --shard or --prepared");
    if (!shard_text) return (bake_shard){.count = is_preparing};
    char *end;
    const unsigned long number = strtoul(shard_text, &end, 10), count = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || number < 1 || number > count || count > SHARD_MAX_COUNT)
        cli_fail_usage("--shard: '%s' is not K/N, with K from 1 to N and N up to %u", shard_text, SHARD_MAX_COUNT);
    return (bake_shard){.number = (uint32_t)number, .count = (uint32_t)count};
}

/* Covers only the contents, because paths may differ between machines. */
static uint32_t compute_input_checksum(void) {
    uint32_t sum = 0;
    for (size_t i = 0; i < cli.inputs.count; i++) {
        bake_bytes bytes;
        if (prepared_path && strcmp(cli.inputs.items[i], prepared_path) == 0) continue;
        cli_check(read_file_bytes(cli.inputs.items[i], &(io_context){}, &bytes, &cli.error), cli.inputs.items[i]);
        sum = libdeflate_crc32(sum, bytes.data, bytes.size);
        free(bytes.data);
    }
    return sum;
}

static cJSON *describe_bake(void) {
    cJSON *header = create_metadata(shard_product.name, cli_get_settings());
    cJSON_AddItemToObject(header, "arguments", cli_serialize_arguments());
    cJSON_AddNumberToObject(header, "inputs", compute_input_checksum());
    return header;
}

shard_file read_shard(const char *path, bake_bytes *bytes) {
    shard_file shard;
    cli_check(read_file_bytes(path, &cli.io, bytes, &cli.error), path);
    cli_check(open_shard(*bytes, &shard, &cli.error), path);
    return shard;
}

void require_same_bake(const cJSON *header, const char *path, const cJSON *other, const char *other_name) {
    const cJSON *sides[2] = {json_get(header, "settings"), json_get(other, "settings")}, *setting;
    for (int side = 0; side < 2; side++) {
        cJSON_ArrayForEach(setting, sides[side]) {
            if (!cJSON_Compare(setting, json_get(sides[!side], setting->string), true))
                cli_fail("%s is from another bake than %s: its %s differs", path, other_name, setting->string);
        }
    }
    if (!cJSON_Compare(json_get(header, "inputs"), json_get(other, "inputs"), true))
        cli_fail("%s is from another bake than %s: its input files had other contents", path, other_name);
}

/* Returns its header, to be checked once the inputs have been read. */
static cJSON *read_preparation(bake_bytes *preparation) {
    bake_bytes bytes;
    const shard_file shard = read_shard(prepared_path, &bytes);
    if (shard.number != 0) cli_fail("%s is a shard; --prepared takes what --prepare wrote", prepared_path);
    cli_check(read_shard_preparation(&shard, preparation, &cli.error), prepared_path);
    free(bytes.data);
    return shard.header;
}

static void save_shard(FILE *file, product *data, cJSON *header) {
    const bake_shard shard = cli.run.shard;
    cli_check(write_shard(file, header, shard, cli.noise_stats, data, &cli.error), cli.output);
    if (is_preparing)
        cli_finish("%s", shard.preparation->size ? "the preparation" : "this bake needs no preparation");
    else
        cli_finish("shard %u of %u%s", shard.number, shard.count, cli_report_noise());
}

int run_baker(const baker *selected, int argc, const char **argv) {
    static product data;
    static bake_bytes preparation;
    selected->set_defaults();
    cli_parse(selected->command, argc, argv);
    if (!selected->validate_options()) return 0;
    cli.run.shard = parse_shard();
    FILE *shard_output = cli.run.shard.count ? cli_stage_output(cli.output) : nullptr;
    if (!shard_output) selected->stage_output();
    cJSON *prepared = prepared_path ? read_preparation(&preparation) : nullptr;
    if (prepared || is_preparing) cli.run.shard.preparation = &preparation;

    cli_check(init_product(selected->kind, &data, &cli.error), nullptr);
    selected->bake(&data);
    cJSON *header = prepared || shard_output ? describe_bake() : nullptr;
    if (prepared) require_same_bake(prepared, prepared_path, header, "this one");
    if (shard_output)
        save_shard(shard_output, &data, header);
    else
        selected->save(&data);
    cJSON_Delete(header);
    cJSON_Delete(prepared);
    free_product(&data);
    free(preparation.data);
    return 0;
}
