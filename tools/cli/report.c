#include "cli/report.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/platform.h"
#include "cli/state.h"
#include "core/parallel.h"
#include "io/json.h"
#include "simd/dispatch.h"

static cJSON *estimates;

void cli_record_estimate(const char *name, float value) {
    if (!estimates) estimates = cJSON_CreateObject();
    cJSON_AddItemToObject(estimates, name, json_create_float(value));
}

void write_report(FILE *file, cJSON *outputs, const char *summary) {
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "tool", cli.tool);
    cJSON_AddStringToObject(report, "version", bake_version());
    cJSON_AddItemToObject(report, "summary", json_create_text(summary));
    cJSON *inputs = cJSON_AddArrayToObject(report, "inputs");
    for (size_t i = 0; i < cli.inputs.count; i++)
        append_file_entry(inputs, cli.inputs.items[i], (double)get_file_status(cli.inputs.items[i]).size);
    cJSON_AddItemToObject(report, "outputs", outputs);
    cJSON_AddItemToObject(report, "settings", cJSON_Duplicate(cli_get_settings(), true));

    const resource_usage usage = get_resource_usage();
    cJSON_AddNumberToObject(report, "seconds", get_elapsed_seconds());
    cJSON_AddNumberToObject(report, "cpu_seconds", usage.cpu_seconds);
    cJSON_AddNumberToObject(report, "peak_bytes", usage.peak_bytes);
    cJSON_AddNumberToObject(report, "threads", get_worker_count(&cli.run));
    cJSON_AddStringToObject(report, "simd", get_simd_name(select_simd_target(&cli.run)));
    cJSON_AddNumberToObject(report, "rays", (double)cli.ray_count);
    cJSON_AddItemToObject(report, "errors", estimates ? estimates : cJSON_CreateObject());
    cJSON_AddItemToObject(report, "warnings", cli.warnings ? cli.warnings : cJSON_CreateArray());
    estimates = cli.warnings = nullptr;
    cli_check(json_write(file, report, &cli.error), cli.report);
    cJSON_Delete(report);
}

void append_file_entry(cJSON *files, const char *path, double size) {
    cJSON *entry = json_append_object(files);
    cJSON_AddItemToObject(entry, "path", json_create_text(path));
    cJSON_AddNumberToObject(entry, "bytes", size);
}
