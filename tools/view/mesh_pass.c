#include "view/mesh_pass.h"

#include "cli/messages.h"
#include "view/gl_uniforms.h"

static void upload_mesh(gpu_mesh *gpu, const mesh_asset *mesh) {
    gpu->vertex_array = gl_upload_surface(mesh->surface);
    gpu->textures = cli_allocate(mesh->scene.bitmap_count + 1, sizeof *gpu->textures);
    gl_upload_bitmap(&gpu->textures[0], &(bake_bitmap){1, 1, (uint8_t[]){255, 255, 255, 255}}, GL_SRGB8_ALPHA8);
}

static void bind_texture_map(const gpu_mesh *gpu, const bake_scene *scene, GLuint program, const char *sampler,
                             GLint unit, bake_map map) {
    static const GLint wrap_modes[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    gl_texture *texture = &gpu->textures[map.bitmap ? 1 + map.bitmap - scene->bitmaps : 0];
    if (!texture->name) gl_upload_bitmap(texture, map.bitmap, GL_SRGB8_ALPHA8);
    gl_bind_texture(program, sampler, unit, *texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap_modes[map.wrap_u]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap_modes[map.wrap_v]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, map.is_nearest ? GL_NEAREST : GL_LINEAR);
}

static void bind_material(const gpu_mesh *gpu, const bake_scene *scene, GLuint program, const bake_material *material) {
    const float alpha = (1 - material->transparency) *
                        (1 - material->transmission * (material->finish.bitmap ? 1 : 1 - material->metalness));
    const bake_vec3 white = {1, 1, 1};
    bind_texture_map(gpu, scene, program, "color_map", 8, state.is_furnace ? (bake_map){} : material->color);
    bind_texture_map(gpu, scene, program, "emissive_map", 9, material->emissive);
    bind_texture_map(gpu, scene, program, "alpha_map", 10, material->alpha);
    glUniform3i(glGetUniformLocation(program, "uv_sets"), material->color.uses_second_uvs,
                material->emissive.uses_second_uvs, material->alpha.uses_second_uvs);
    const bake_map *const maps[3] = {&material->color, &material->emissive, &material->alpha};
    bake_uv transforms[3][3];
    for (int i = 0; i < 3; i++)
        memcpy(transforms[i], maps[i]->has_transform ? maps[i]->transform : (const bake_uv[3]){{1, 0}, {0, 1}, {0, 0}},
               sizeof transforms[i]);
    glUniformMatrix3x2fv(glGetUniformLocation(program, "uv_transforms"), 3, GL_FALSE, &transforms[0][0].u);
    gl_set_vec3(program, "base_color", state.is_furnace ? &white : &material->base_color, 1);
    gl_set_vec3(program, "emission", &material->emission, 1);
    glUniform4f(glGetUniformLocation(program, "alpha_channel"), material->alpha_is_red ? alpha : 0, 0, 0,
                material->alpha_is_red ? 0 : alpha);
    gl_set_float(program, "alpha_cutoff", material->alpha_cutoff);
    gl_set_int(program, "double_sided", material->double_sided);
    gl_set_float(program, "roughness", state.roughness < 0 ? material->roughness : state.roughness);
    gl_set_float(program, "metalness", state.metalness < 0 ? material->metalness : state.metalness);
}

/* Alpha-to-coverage avoids sorting the transparent triangles. */
static void draw_submeshes(render_context *context, GLuint program, bool skips_single_sided) {
    const mesh_asset *mesh = &context->assets->meshes[state.mode];
    gpu_mesh *gpu = &context->meshes[state.mode];
    if (!gpu->vertex_array) upload_mesh(gpu, mesh);
    glBindVertexArray(gpu->vertex_array);
    glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    for (const bake_part *submesh = mesh->surface->parts; submesh < mesh->surface->parts + mesh->surface->part_count;
         submesh++) {
        const bake_material *material = &mesh->scene.meshes[mesh->scene.instances[submesh->instance].mesh].material;
        if (skips_single_sided && !material->double_sided) continue;
        bind_material(gpu, &mesh->scene, program, material);
        glDrawElements(GL_TRIANGLES, (GLsizei)(3 * submesh->triangle_count), GL_UNSIGNED_INT,
                       gl_make_offset(submesh->first_triangle * sizeof(uint32_t[3])));
    }
    glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
}

/* Back faces are visible, as in bake-render, but a depth offset keeps them from z-fighting with coincident front faces.
 * The unlit mode culls those of single-sided materials, as an engine does. */
void draw_mesh(render_context *context, GLuint program) {
    glEnable(GL_CULL_FACE);
    glCullFace(GL_BACK);
    draw_submeshes(context, program, false);
    glCullFace(GL_FRONT);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(0.25F, 16);
    draw_submeshes(context, program, state.mode == VIEW_UNLIT);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_CULL_FACE);
}

void draw_shadow_casters(render_context *context, GLuint program) {
    draw_submeshes(context, program, false);
}
