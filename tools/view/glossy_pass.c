#include "view/glossy_pass.h"

#include "cli/messages.h"
#include "product/prt_product.h"
#include "view/gl_program.h"
#include "view/gl_uniforms.h"
#include "view/mesh_pass.h"
#include "view/prt_pass.h"
#include "view/sphere_pass.h"

#include <stdio.h>
#include <stdlib.h>

static void upload_clusters(render_context *context, const bake_prt *prt) {
    const size_t count = prt->surface.vertex_count, weight_count = count * prt->glossy.weight_count;
    float *values = cli_allocate(weight_count, sizeof *values);
    for (size_t i = 0; i < weight_count; i++) values[i] = (float)prt->glossy.weights[i] / INT8_MAX;
    gl_upload_array(&context->glossy_weights, values, 1, weight_count);
    for (size_t i = 0; i < count; i++) values[i] = (float)prt->glossy.clusters[i];
    gl_upload_array(&context->glossy_clusters, values, 1, count);
    free(values);
}

void draw_glossy_prt(render_context *context) {
    const bake_prt *prt = &get_prt_data(&context->assets->products[PRODUCT_GLOSSY])->prt;
    if (prt->glossy.clusters && !context->glossy_clusters.name) upload_clusters(context, prt);
    const size_t count = bake_glossy_matrix_count(&prt->glossy) * prt->band_count * prt->band_count;
    const bake_sh light = compute_prt_light(context);
    bake_vec3 *relit_basis = cli_allocate(count, sizeof *relit_basis);
    bake_glossy_apply(prt, &light, relit_basis);
    gl_upload_array(&context->glossy_basis, relit_basis, 3, count);
    free(relit_basis);

    char defines[40];
    snprintf(defines, sizeof defines, "#define BAKE_SH_BANDS %u\n", prt->band_count);
    const GLuint program = gl_use_view_program("glossy", "glossy", defines);
    bind_brdf_tables(context, program);
    gl_bind_texture(program, "relit_basis", 2, context->glossy_basis);
    gl_bind_texture(program, "weights", 3, context->glossy_weights);
    gl_bind_texture(program, "clusters", 4, context->glossy_clusters);
    gl_set_int(program, "weight_count", prt->glossy.weight_count);
    bind_constant_light(context, program, prt);
    draw_mesh(context, program);
}
