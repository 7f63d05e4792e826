/* The bakers that support sharding. Their own commands and bake-merge run the same steps. */
#pragma once
#include "cli/option.h"
#include "product/product.h"
#include "product/shard_file.h"

typedef struct baker {
    product_kind kind;
    const cli_command *command;
    void (*set_defaults)(void);
    bool (*validate_options)(void); /* Returns false if it has already completed a different job. */
    void (*stage_output)(void);
    void (*bake)(product *out);
    void (*save)(product *data); /* Runs the steps that need the complete result, and writes the output. */
} baker;

/* Each is defined in NAME_baker.c. */
#define FOR_EACH_BAKER(X) X(prt_baker) X(wavelet_baker) X(sdf_baker) X(probes_baker)
#define DECLARE_BAKER(name) extern const baker name;
FOR_EACH_BAKER(DECLARE_BAKER)
#undef DECLARE_BAKER

/* --shard, --prepare and --prepared. */
extern const cli_option shard_options[];

int run_baker(const baker *selected, int argc, const char **argv);

/* Reads and validates a shard file. The caller frees `bytes` and the header. */
shard_file read_shard(const char *path, bake_bytes *bytes);

/* Fails, naming the difference, unless both headers are of one bake. */
void require_same_bake(const cJSON *header, const char *path, const cJSON *other, const char *other_name);
