#include "adapter/assimp_materials.h"

#include "adapter/assimp_loader.h"
#include "adapter/material_builder.h"
#include "core/status.h"
#include "image/image_write.h"
#include "io/bytes.h"

#include <assimp/material.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double get_number(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                         double fallback) {
    float value;
    return aiGetMaterialFloat(material, key, type, index, &value) == aiReturn_SUCCESS && isfinite(value) ? value
                                                                                                         : fallback;
}

static void read_color(const struct aiMaterial *material, const char *key, unsigned type, unsigned index, double *out) {
    struct aiColor4D color;
    if (aiGetMaterialColor(material, key, type, index, &color) == aiReturn_SUCCESS)
        memcpy(out, (double[]){color.r, color.g, color.b}, 3 * sizeof *out);
}

/* A texture with a height of 0 is a whole image file of mWidth bytes. Others are BGRA texels. */
static bake_status copy_embedded_file(const struct aiTexture *texture, bake_bytes *out, bake_error *error) {
    const size_t size = texture->mHeight ? (size_t)4 * texture->mWidth * texture->mHeight : texture->mWidth;
    uint8_t *data = allocate_array(size, 1);
    if (!data) return set_memory_error(error);
    memcpy(data, texture->pcData, size);
    *out = (bake_bytes){data, size};
    if (texture->mHeight == 0) return BAKE_OK;
    for (size_t i = 0; i < size / 4; i++) {
        data[4 * i] = texture->pcData[i].r;
        data[4 * i + 2] = texture->pcData[i].b;
    }
    const bake_status status = encode_png_bitmap(&(bake_bitmap){texture->mWidth, texture->mHeight, data}, out, error);
    free(data);
    return status;
}

/* Embedded textures are the document's first images. */
static uint32_t find_image(const struct aiScene *scene, document_builder *builder, const char *name) {
    if (name[0] == '*' && strtoul(name + 1, nullptr, 10) < scene->mNumTextures)
        return (uint32_t)strtoul(name + 1, nullptr, 10);
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcmp(scene->mTextures[i]->mFilename.data, name) == 0) return i;
    return add_image_file(builder, name);
}

static source_texture read_texture(const struct aiScene *scene, document_builder *builder,
                                   const struct aiMaterial *material, enum aiTextureType slot) {
    struct aiString name;
    unsigned set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (aiGetMaterialTexture(material, slot, 0, &name, nullptr, &set, nullptr, nullptr, modes, nullptr) !=
            aiReturn_SUCCESS ||
        name.length == 0)
        return (source_texture){};
    source_texture texture = create_source_texture(find_image(scene, builder, name.data));
    texture.uv_set = set == 1;
    float transform[5] = {0, 0, 1, 1, 0}; /* An aiUVTransform: translation, scale and rotation. */
    aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(slot, 0), transform, &(unsigned){5});
    const bool is_blender = is_blender_fbx(scene); /* It writes the inverse scale and rotation. */
    for (int axis = 0; axis < 2; axis++) {
        texture.wraps[axis] = modes[axis] == aiTextureMapMode_Wrap     ? BAKE_WRAP_REPEAT
                              : modes[axis] == aiTextureMapMode_Mirror ? BAKE_WRAP_MIRROR
                                                                       : BAKE_WRAP_CLAMP;
        texture.offset[axis] = transform[axis];
        texture.scale[axis] = is_blender && transform[2 + axis] != 0 ? 1 / transform[2 + axis] : transform[2 + axis];
    }
    if (is_blender) texture.rotation = -transform[4];
    const gltf_document *document = builder->document;
    if (transform[4] != 0 && !is_blender)
        report_warning(document->context,
                       "%s: the rotation of texture %s is ignored, because exporters disagree on its unit and center",
                       document->path, name.data);
    if (set > 1 && set < AI_MAX_NUMBER_OF_TEXTURECOORDS)
        report_warning(document->context, "%s: texture %s needs UV set %u, and is read with set 0", document->path,
                       name.data, set);
    return texture;
}

/* Assimp exposes an FBX material's EmissiveFactor only as a product with EmissiveColor, which Blender leaves black
 * beside a texture. In binary FBX the property follows the material's name, as four strings and a double. */
static double read_emissive_factor(bake_bytes file, const char *material_name) {
    static const char class_name[] = "\0\1Material", property[] = "EmissiveFactorS\6\0\0\0NumberS\0\0\0\0S\1\0\0\0AD";
    char key[sizeof(struct aiString) + sizeof class_name];
    const uint32_t name_length = (uint32_t)strlen(material_name), length = name_length + sizeof class_name - 1;
    memcpy(key, &length, sizeof length);
    memcpy(stpcpy(key + sizeof length, material_name), class_name, sizeof class_name - 1);
    const uint8_t *start = memmem(file.data, file.size, key, sizeof length + length);
    if (!start) return 1;
    file = skip_bytes(file, (size_t)(start - file.data) + sizeof length + length);
    if (!file.data) return 1;
    const uint8_t *next_material = memmem(file.data, file.size, class_name, sizeof class_name - 1);
    const uint8_t *found = memmem(file.data, next_material ? (size_t)(next_material - file.data) : file.size, property,
                                  sizeof property - 1);
    double factor;
    return found && read_at(file, (size_t)(found - file.data) + sizeof property - 1, &factor, sizeof factor) ? factor
                                                                                                             : 1;
}

static uint32_t convert_material(const struct aiScene *scene, bake_bytes file, document_builder *builder,
                                 const struct aiMaterial *source, bool is_last) {
    struct aiString name = {};
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    const bool has_diffuse_map = aiGetMaterialTextureCount(source, aiTextureType_DIFFUSE) > 0;
    if (!has_diffuse_map && (strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 ||
                             (name.length == 0 && is_last && was_read_by(scene, "OFF"))))
        return GLTF_NONE;
    source_material material = default_source_material;
    material.name = name.data;
    material.opacity = get_number(source, AI_MATKEY_OPACITY, 1);
    material.roughness = get_number(source, AI_MATKEY_ROUGHNESS_FACTOR, material.roughness);
    material.metalness = is_blender_fbx(scene) ? get_number(source, AI_MATKEY_REFLECTIVITY, 0)
                                               : get_number(source, AI_MATKEY_METALLIC_FACTOR, 0);
    material.color_map =
        read_texture(scene, builder, source, has_diffuse_map ? aiTextureType_DIFFUSE : aiTextureType_BASE_COLOR);
    material.emission_map = read_texture(scene, builder, source, aiTextureType_EMISSIVE);
    material.opacity_map = read_texture(scene, builder, source, aiTextureType_OPACITY);
    material.normal_map = read_texture(scene, builder, source, aiTextureType_NORMALS);
    /* In FBX and Collada a texture replaces the color that it is connected to. */
    const bool replaces_color = was_read_by(scene, "FBX") || was_read_by(scene, "Collada");
    const double strength = material.emission_map.is_present ? read_emissive_factor(file, name.data) : 0;
    for (int c = 0; c < 3; c++) {
        if (material.color_map.is_present) material.color[c] = 1;
        material.emission[c] = strength;
    }
    if (!replaces_color || !material.color_map.is_present) read_color(source, AI_MATKEY_COLOR_DIFFUSE, material.color);
    if (!replaces_color || !material.emission_map.is_present)
        read_color(source, AI_MATKEY_COLOR_EMISSIVE, material.emission);
    return add_material(builder, &material);
}

bake_status convert_assimp_materials(const struct aiScene *scene, bake_bytes scene_file, document_builder *builder,
                                     uint32_t *materials, bake_error *error) {
    for (unsigned i = 0; builder->needs_materials && i < scene->mNumTextures; i++) {
        char name[32];
        bake_bytes file;
        snprintf(name, sizeof name, "embedded.%s", scene->mTextures[i]->achFormatHint);
        TRY(copy_embedded_file(scene->mTextures[i], &file, error));
        add_embedded_image(builder, name, file);
    }
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        materials[i] = builder->needs_materials ? convert_material(scene, scene_file, builder, scene->mMaterials[i],
                                                                   i + 1 == scene->mNumMaterials)
                                                : GLTF_NONE;
    return BAKE_OK;
}
