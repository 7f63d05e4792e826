/* Imports a scene with the extension MAGIC and, if it is accepted, writes a bake of it and reads that back. */
#include <bake/prt.h>

#include "adapter/mtl_parser.h"
#include "product/product_file.h"
#include "product/prt_product.h"
#include "product/registry.h"
#include "scene/scene_file.h"

#include <stdlib.h>
#include <string.h>

static const bake_run single_thread_run = {.thread_count = 1};
static const io_context context = {.run = &single_thread_run};

static void write_and_read_back(const prt_content *content) {
    char *data = nullptr;
    size_t size = 0;
    FILE *memory = open_memstream(&data, &size);
    const bake_status status = write_prt_product(memory, content, nullptr, nullptr);
    fclose(memory);
    product file = {};
    if (status == BAKE_OK) parse_product("output", (bake_bytes){(uint8_t *)data, size}, &context, &file, nullptr);
    free_product(&file);
    free(data);
}

/* The transfer is left zero, because only the file structure matters here. */
static void write_bake(const bake_scene *scene, mesh_template *mesh) {
    bake_prt prt = {.band_count = 1};
    if (bake_surface_from_scene(scene, &prt.surface, nullptr) != BAKE_OK) return;
    prt.transfer = calloc(prt.surface.vertex_count, sizeof *prt.transfer);
    prt.occlusions = calloc(prt.surface.vertex_count, sizeof *prt.occlusions);
    prt.bent_normals = calloc(prt.surface.vertex_count, sizeof *prt.bent_normals);
    if (record_source_triangles(mesh, scene, &prt.surface, nullptr) == BAKE_OK)
        write_and_read_back(&(prt_content){.prt = &prt, .mesh = mesh, .baked_colors = prt.transfer, .color_scale = 1});
    bake_prt_free(&prt);
}

static bake_status convert_mtl(bake_bytes bytes, document_builder *builder, bake_error *error) {
    material_library library = {};
    const bake_status status = parse_mtl(bytes, "maps/input.mtl", builder, &library, error);
    free_material_library(&library);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bake_bytes copy = {calloc(size + 1, 1), size};
    memcpy(copy.data, data, size);
    scene_options options = default_scene_options;
    options.detail = DETAIL_SPECULAR;
    options.normals = size % 2 ? NORMALS_SMOOTH : NORMALS_FILE;
    options.scale = size % 3 ? 0 : 2;
    options.skips_textures = true; /* Third-party libraries decode them. */
    options.needs_unlit_materials = true;
    bake_scene scene = {};
    mesh_template mesh = {};
    gltf_document document = {.context = &context};
    scene_import import = {.document = &document, .options = &options, .scene = &scene};
    bake_error error;
    bake_status status = strcmp(MAGIC, ".mtl") == 0
                             ? build_document(convert_mtl, copy, &(document_builder){.document = &document}, &error)
                             : open_scene_document("input" MAGIC, copy, &import, &error);
    if (status == BAKE_OK) status = import_scene(&import, &error);
    if (status == BAKE_OK) status = create_mesh_template(&import, &mesh, &error);
    if (status == BAKE_OK && scene.instance_count < 1000) write_bake(&scene, &mesh);
    free_scene_import(&import);
    free_document(&document);
    free_mesh_template(&mesh);
    bake_scene_free(&scene);
    free(copy.data);
    return 0;
}
