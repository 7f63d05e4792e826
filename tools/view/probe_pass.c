#include "view/probe_pass.h"

#include "bakers/probes/grid.h"
#include "cli/messages.h"
#include "cli/state.h"
#include "product/probes_product.h"
#include "view/gl_program.h"
#include "view/gl_uniforms.h"

void bind_probes(render_context *context, GLuint program) {
    const bake_probes *probes = get_probes(&context->assets->products[PRODUCT_PROBES]);
    if (!context->probe_records.name) {
        bake_texture records;
        cli_check(bake_probes_pack_records(probes, &records, &cli.error), nullptr);
        gl_upload_texture(&context->probe_records, &records);
        bake_texture_free(&records);
        gl_upload_texture(&context->probe_maps, probes->planes.texels ? &probes->planes : &probes->depths);
    }
    gl_bind_texture(program, "records", 0, context->probe_records);
    gl_bind_texture(program, "maps", 1, context->probe_maps);
    gl_set_int(program, "has_planes", probes->planes.texels != nullptr);
    gl_set_probe_grid(program, probes);
}

static void draw_sphere_instances(GLuint program, float radius, GLsizei ring_count, uint32_t instance_count) {
    gl_set_float(program, "sphere_radius", radius);
    gl_set_int(program, "ring_count", (uint32_t)ring_count);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, ring_count * 2 * (2 * ring_count + 1), (GLsizei)instance_count);
}

void draw_probes(render_context *context) {
    const bake_probes *probes = get_probes(&context->assets->products[PRODUCT_PROBES]);
    const bake_vec3 extent = bake_sub(probes->bounds.high, probes->bounds.low);
    const GLuint program = gl_use_view_program("probe", "probe", "");
    bind_probes(context, program);
    gl_set_int(program, "is_dynamic_object", false);
    const bool has_scene = context->assets->scene_path != nullptr;
    for (uint32_t first = 0; first < bake_probe_total_count(probes) && (state.shows_probes || !has_scene);) {
        const probe_grid grid = find_probe_grid(probes, first);
        const float spacing = cbrtf(grid.cell_size.x) * cbrtf(grid.cell_size.y) * cbrtf(grid.cell_size.z);
        gl_set_grid(program, "drawn_grid", grid.size, grid.bounds);
        gl_set_int(program, "first_probe", first);
        draw_sphere_instances(program, (has_scene ? 0.1F : 0.2F) * spacing, 6, grid.count);
        first += grid.count;
    }
    if (state.dynamic_object_time < 0) return;
    const float angle = 0.5F * state.dynamic_object_time;
    const bake_vec3 center =
        bake_add(bake_box_center(probes->bounds),
                 bake_mul(extent, bake_v3(0.3F * sinf(angle), 0.15F * sinf(2 * angle) - 0.1F, 0.3F * cosf(angle))));
    gl_set_int(program, "is_dynamic_object", true);
    gl_set_vec3(program, "dynamic_object_center", &center, 1);
    draw_sphere_instances(program, 0.07F * bake_minf(extent.x, bake_minf(extent.y, extent.z)), 24, 1);
}
