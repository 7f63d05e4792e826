#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "commands/baker.h"
#include "io/json.h"
#include "product/product.h"
#include "product/registry.h"
#include "product/shard_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const baker *find_baker(product_kind kind) {
#define LIST_BAKER(name) &(name),
    static const baker *const bakers[] = {FOR_EACH_BAKER(LIST_BAKER)};
    size_t index = 0;
    while (bakers[index]->kind != kind) index++;
    return bakers[index];
}

static const cli_command command = {.name = "bake-merge",
                                    .operands = "SHARD... -o FILE",
                                    .summary = "Joins the shards that --shard wrote, in any order, into the same bytes "
                                               "as one run gives.\nIt needs none of the bake's inputs.",
                                    .example = "bake-merge statue.part* -o statue.prt.glb",
                                    .min_operands = 1,
                                    .max_operands = SIZE_MAX,
                                    .output_help = "the file to write, with an extension that the baker accepts"};

[[noreturn]] static void fail_for_missing(const char *const *paths_by_number, uint32_t count) {
    char list[200] = "";
    uint32_t missing_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!paths_by_number[i] && missing_count++ < 20)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s%u", *list ? ", " : "", i + 1);
    cli_fail("%s %s%s of %u %s missing", missing_count > 1 ? "shards" : "shard", list,
             missing_count > 20 ? " and more" : "", count, missing_count > 1 ? "are" : "is");
}

/* Validates every shard, and returns their paths by shard number. `first` receives the first operand's header. */
static const char **order_shards(shard_file *first) {
    const char **paths_by_number = nullptr, *first_path = cli.operands[0];
    for (size_t i = 0; i < cli.operand_count; i++) {
        const char *path = cli.operands[i];
        bake_bytes bytes;
        const shard_file shard = read_shard(path, &bytes);
        free(bytes.data);
        if (shard.number == 0) cli_fail("%s is a preparation; give only the shards", path);
        if (!paths_by_number) {
            *first = shard;
            paths_by_number = cli_allocate(shard.count, sizeof *paths_by_number);
        }
        if (shard.kind != first->kind || shard.count != first->count)
            cli_fail("%s is one of %u from %s, but %s is one of %u from %s", path, shard.count,
                     get_product_type(shard.kind)->shard_tool, first_path, first->count,
                     get_product_type(first->kind)->shard_tool);
        require_same_bake(shard.header, path, first->header, first_path);
        if (paths_by_number[shard.number - 1])
            cli_fail("%s repeats shard %u, which %s already is", path, shard.number, paths_by_number[shard.number - 1]);
        paths_by_number[shard.number - 1] = path;
        if (i > 0) cJSON_Delete(shard.header);
    }
    if (cli.operand_count < first->count) fail_for_missing(paths_by_number, first->count);
    return paths_by_number;
}

static void add_noise_stats(bake_noise_stats *total, const bake_noise_stats *stats) {
    total->receiver_count += stats->receiver_count;
    total->sample_count += stats->sample_count;
    total->capped_count += stats->capped_count;
    total->variance_sum += stats->variance_sum;
}

int main(int argc, const char **argv) {
    cli_parse(&command, argc, argv);
    shard_file first = {};
    const char **paths = order_shards(&first);
    const baker *selected = find_baker(first.kind);
    selected->set_defaults();
    cli_replay_arguments(selected->command, json_get(first.header, "arguments"));
    selected->validate_options();
    selected->stage_output();

    static product data;
    cli_check(init_product(first.kind, &data, &cli.error), nullptr);
    for (uint32_t i = 0; i < first.count; i++) {
        bake_bytes bytes;
        const shard_file shard = read_shard(paths[i], &bytes);
        if (shard.number != i + 1 || shard.count != first.count || shard.kind != first.kind)
            cli_fail("%s changed while it was being merged", paths[i]);
        cli_check(merge_shard(&shard, &data, &cli.error), paths[i]);
        add_noise_stats(&cli.noise_stats, &shard.noise_stats);
        cJSON_Delete(shard.header);
        free(bytes.data);
    }
    selected->save(&data);
    free_product(&data);
    cJSON_Delete(first.header);
    free(paths);
    return 0;
}
