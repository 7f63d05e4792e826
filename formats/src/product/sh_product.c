#include "product/sh_product.h"

#include "container/source_code.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/metadata.h"

const char *const quantity_names[2] = {"radiance", "irradiance / pi"};
static const char *const basis_names[BASIS_COUNT] = {
    SH_BASIS, "real, orthonormal, polar axis Z, Condon-Shortley phase, index l(l+1)+m",
    "polynomials 1, y, z, x, xy, yz, 3z^2 - 1, xz, x^2 - y^2"};

/* The stored coefficient over the radiance coefficient. */
static float get_style_factor(sh_style style, uint32_t index) {
    /* 4 pi times the square of each polynomial's normalising constant. */
    static const double squares[9] = {1, 3, 3, 3, 15, 15, 1.25, 15, 3.75};
    const int l = (int)sqrt(index), m = (int)index - l * (l + 1);
    double factor = style.irradiance ? bake_sh_cosine_factor((uint32_t)l) : 1;
    if (style.basis == BASIS_POLYNOMIAL) factor *= index < 9 ? sqrt(squares[index] / (4 * BAKE_PI)) : 0;
    if (style.basis == BASIS_CONDON_SHORTLEY && m % 2) factor = -factor;
    /* Each basis function is even or odd in each axis. */
    if (style.lookup == LOOKUP_MINUS_Z && (l + m) % 2) factor = -factor;
    if (style.lookup == LOOKUP_MINUS_X && (m + (m < 0)) % 2) factor = -factor;
    return (float)factor;
}

bake_sh apply_sh_style(const bake_sh *radiance, sh_style style) {
    bake_sh stored = *radiance;
    for (uint32_t i = 0; i < stored.band_count * stored.band_count; i++)
        stored.coefficients[i] = bake_scale(stored.coefficients[i], get_style_factor(style, i));
    return stored;
}

static cJSON *describe_sh(const sh_content *content, const cJSON *settings) {
    cJSON *root = create_metadata(sh_product.name, settings), *conventions = get_conventions(root);
    cJSON_AddStringToObject(conventions, "quantity", quantity_names[content->style.irradiance]);
    cJSON_AddStringToObject(conventions, "basis", basis_names[content->style.basis]);
    cJSON_AddStringToObject(conventions, "lookup", lookup_names[content->style.lookup]);
    cJSON_AddItemToObject(root, "window", json_create_float(content->window));
    cJSON *accuracy = cJSON_AddObjectToObject(root, "irradiance_error");
    cJSON_AddItemToObject(accuracy, "rms", json_create_float(content->accuracy.rms));
    cJSON_AddItemToObject(accuracy, "worst", json_create_float(content->accuracy.worst));
    cJSON_AddNumberToObject(root, "bands", content->radiance.band_count);
    return root;
}

static bake_status write_json(FILE *file, const bake_sh *stored, cJSON *root, bake_error *error) {
    cJSON *coefficients = cJSON_AddArrayToObject(root, "coefficients");
    for (uint32_t i = 0; i < stored->band_count * stored->band_count; i++)
        cJSON_AddItemToArray(coefficients, json_create_vec3(stored->coefficients[i]));
    return json_write(file, root, error);
}

static bake_status write_glsl(FILE *file, const char *path, const bake_sh *stored, const cJSON *metadata,
                              bake_error *error) {
    const uint32_t count = stored->band_count * stored->band_count;
    char name[IDENTIFIER_SIZE];
    make_identifier(path, name);
    TRY(write_metadata_comment(file, metadata, error));
    fprintf(file, "const vec3 %s[%u] = vec3[%u](", name, count, count);
    for (uint32_t i = 0; i < count; i++) {
        const bake_vec3 c = stored->coefficients[i];
        fprintf(file, "\n    vec3(% .7e, % .7e, % .7e)%s", c.x, c.y, c.z, i + 1 < count ? "," : ");\n");
    }
    return BAKE_OK;
}

bake_status write_sh_product(FILE *file, const char *path, const sh_content *content, const cJSON *settings,
                             bake_error *error) {
    const bake_sh stored = apply_sh_style(&content->radiance, content->style);
    for (uint32_t i = 0; i < stored.band_count * stored.band_count; i++)
        if (!bake_is_finite(stored.coefficients[i]))
            return set_error(error, BAKE_ERROR_DATA, "the coefficients exceed the range of 32-bit floats");
    cJSON *root = describe_sh(content, settings);
    const bake_status status = get_path_file_type(path) == FILE_GLSL ? write_glsl(file, path, &stored, root, error)
                                                                     : write_json(file, &stored, root, error);
    cJSON_Delete(root);
    return status;
}

static bake_status read_sh(const product_source *, product *out, bake_error *error) {
    const cJSON *conventions = get_conventions(out->metadata), *list = json_get(out->metadata, "coefficients");
    uint32_t quantity, basis, lookup;
    size_t bands;
    if (!json_read_choice(json_get(conventions, "quantity"), quantity_names, 2, &quantity) ||
        !json_read_choice(json_get(conventions, "basis"), basis_names, BASIS_COUNT, &basis) ||
        !json_read_choice(json_get(conventions, "lookup"), lookup_names, LOOKUP_COUNT, &lookup))
        return set_corrupt_error(error, "unknown conventions");
    if (!json_read_count(json_get(out->metadata, "bands"), &bands) || bands < 1 || bands > BAKE_SH_MAX_BANDS ||
        (size_t)cJSON_GetArraySize(list) != bands * bands)
        return set_corrupt_error(error, "the coefficients do not match the band count");
    get_sh(out)->band_count = (uint32_t)bands;
    const sh_style style = {quantity == 1, (sh_basis)basis, (cube_lookup)lookup};
    uint32_t index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        bake_vec3 stored;
        if (!json_read_vec3(item, &stored)) return set_corrupt_error(error, "a coefficient is not three numbers");
        const float factor = get_style_factor(style, index);
        get_sh(out)->coefficients[index] = bake_scale(stored, factor != 0 ? 1 / factor : 0);
    }
    return BAKE_OK;
}

static void describe_mean(const product *file, cJSON *info) {
    cJSON_AddItemToObject(info, "mean", json_create_vec3(bake_sh_mean(get_sh(file))));
}

static size_t evaluate_sh(const product *file, const double *query, float *result) {
    bake_vec3 direction;
    if (!read_query_direction(query, &direction)) return 0;
    return write_color_result(bake_max(bake_sh_evaluate(get_sh(file), direction), bake_v3(0, 0, 0)), result);
}

const product_type sh_product = {.name = "sh",
                                 .storage = STORED_AS_JSON,
                                 .data_size = sizeof(bake_sh),
                                 .read = read_sh,
                                 .describe = describe_mean,
                                 .query_fields = "nx ny nz",
                                 .evaluate = evaluate_sh};
