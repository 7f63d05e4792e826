#include "product/table_product.h"

#include "core/status.h"
#include "io/bytes.h"
#include "io/json.h"
#include "io/metadata.h"
#include "product/product.h"

#include <string.h>

static const char *const axes_names[] = {"u = n.v, v = roughness", "u = roughness, v = n.v"};
static const char *const channel_names[] = {"scale, bias", "bias, scale + bias", "E, Eavg"};
static const char *const sheen_names[] = {nullptr, "sheen albedo, alpha = roughness^2",
                                          "sheen albedo, alpha = roughness"};

static float *get_texel(const bake_texture *table, bool transposed, size_t x, size_t y) {
    return table->texels + (transposed ? x * table->width + y : y * table->width + x) * table->channel_count;
}

static void apply_table_style(const bake_texture *table, const bake_texture *sheen, table_style style, float max_value,
                              const bake_texture *stored) {
    for (size_t y = 0; y < table->height; y++)
        for (size_t x = 0; x < table->width; x++) {
            const float *source = get_texel(table, false, x, y);
            float *target = get_texel(stored, style.transposed, x, y);
            target[0] = style.bias_first ? source[1] : source[0];
            target[1] = style.bias_first ? source[0] + source[1] : source[1];
            if (sheen) target[2] = get_texel(sheen, false, x, y)[0] + get_texel(sheen, false, x, y)[1];
            /* Sheen albedo exceeds 1 at grazing angles, which normalized integers cannot represent. */
            for (uint32_t c = 0; c < stored->channel_count; c++) target[c] = bake_minf(target[c], max_value);
        }
}

bake_status write_table_product(const texture_output *output, bake_table_kind kind, const bake_texture *table,
                                const bake_texture *sheen, bake_error *error) {
    const bool is_energy = kind == BAKE_TABLE_KULLA_CONTY;
    table_style style = output->engine->table;
    style.bias_first &= !is_energy;
    texture_file content = {.format = output->format, .compression = output->compression, .path = output->path};
    TRY(bake_texture_create(bake_image_shape(table->width, table->height, sheen ? 3 : 2), &content.texture, error));
    apply_table_style(table, sheen, style, output->format->max_value, &content.texture);
    content.metadata = create_metadata(is_energy ? kulla_conty_product.name : split_sum_product.name, output->settings);
    cJSON *conventions = get_conventions(content.metadata);
    cJSON_AddStringToObject(conventions, "axes", axes_names[style.transposed]);
    cJSON_AddStringToObject(conventions, "channels", channel_names[is_energy ? 2 : style.bias_first]);
    if (sheen) cJSON_AddStringToObject(conventions, "blue", sheen_names[style.sheen]);
    const bake_status status = output->container->write(output->file, &content, output->run, error);
    cJSON_Delete(content.metadata);
    bake_texture_free(&content.texture);
    return status;
}

static bake_status read_table(const product_source *, product *out, bake_error *error) {
    const cJSON *conventions = get_conventions(out->metadata);
    const uint32_t channel_count = json_get(conventions, "blue") ? 3 : 2;
    bake_texture stored = out->texture;
    uint32_t axes, channels;
    if (stored.face_count != 1 || stored.depth != 1 || stored.width != stored.height ||
        stored.channel_count < channel_count)
        return set_corrupt_error(error, "it is not a square 2D table");
    if (!json_read_choice(json_get(conventions, "axes"), axes_names, 2, &axes) ||
        !json_read_choice(json_get(conventions, "channels"), channel_names, 3, &channels))
        return set_corrupt_error(error, "unknown conventions");
    const bake_status status =
        bake_texture_create(bake_image_shape(stored.width, stored.height, channel_count), &out->texture, error);
    for (size_t i = 0; status == BAKE_OK && i < (size_t)stored.width * stored.height; i++) {
        const float *source = get_texel(&stored, axes == 1, i % stored.width, i / stored.width);
        float *target = out->texture.texels + i * channel_count;
        memcpy(target, source, channel_count * sizeof *target);
        if (channels != 1) continue;
        target[0] = source[1] - source[0];
        target[1] = source[0];
    }
    bake_texture_free(&stored);
    return status;
}

static size_t evaluate_table(const product *file, const double *query, float *result) {
    bake_texture_sample(&file->texture, (float)query[0], (float)query[1], result);
    return file->texture.channel_count;
}

#define TABLE_MEMBERS                                                                                                  \
    .storage = STORED_AS_TEXTURE, .read = read_table, .query_fields = "mu roughness", .evaluate = evaluate_table

const product_type split_sum_product = {.name = "split-sum", TABLE_MEMBERS};
const product_type kulla_conty_product = {.name = "kulla-conty", TABLE_MEMBERS};
