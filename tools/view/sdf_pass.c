#include "view/sdf_pass.h"

#include "product/sdf_product.h"
#include "view/gl_program.h"
#include "view/gl_uniforms.h"

void bind_sdf(render_context *context, GLuint program, const char *sampler, GLint unit, bounding_sphere space) {
    const product *file = &context->assets->products[PRODUCT_SDF];
    const bake_texture *volume = &get_sdf(file)->distances;
    const float scale = 1 / space.radius, voxel_size = (float)get_sdf(file)->voxel_size * scale;
    const bake_vec3 center = bake_scale(bake_sub(context->assets->bounds[VIEW_SDF].center, space.center), scale);
    const bake_vec3 half_extent =
        bake_scale(bake_v3((float)volume->width, (float)volume->height, (float)volume->depth), voxel_size / 2);
    const bake_vec3 low = bake_sub(center, half_extent), high = bake_add(center, half_extent);
    if (!context->sdf_distances.name) gl_upload_texture(&context->sdf_distances, volume);
    gl_bind_texture(program, sampler, unit, context->sdf_distances);
    gl_set_vec3(program, "box.low", &low, 1);
    gl_set_vec3(program, "box.high", &high, 1);
    gl_set_float(program, "box.voxel_size", voxel_size);
    gl_set_float(program, "box.scale", scale);
    gl_set_float(program, "box.hit_threshold",
                 scale * (float)cJSON_GetNumberValue(json_get(file->metadata, "hit_threshold")));
}

/* Returns the height of the lowest voxel row that touches the surface. The height is relative to the center of the
 * volume, in units of `radius`. */
static float find_ground_height(const bake_sdf *sdf, float radius) {
    const bake_texture *volume = &sdf->distances;
    size_t lowest_row = volume->height;
    for (size_t i = 0, count = bake_texture_texel_count(volume); i < count; i++)
        if (volume->texels[i] < sdf->voxel_size && i / volume->width % volume->height < lowest_row)
            lowest_row = i / volume->width % volume->height;
    return ((float)(lowest_row % volume->height) - (float)volume->height / 2) * (float)sdf->voxel_size / radius;
}

void draw_sdf(render_context *context) {
    const GLuint program = gl_use_view_program("fullscreen", "sdf", "");
    if (context->ground_height == 0)
        context->ground_height = find_ground_height(get_sdf(&context->assets->products[PRODUCT_SDF]),
                                                    context->assets->bounds[VIEW_SDF].radius);
    bind_sdf(context, program, "volume", 0, context->assets->bounds[VIEW_SDF]);
    gl_set_float(program, "ground_height", context->ground_height);
    gl_set_float(program, "light_radius", tanf(state.sun_angular_diameter * (float)BAKE_PI / 360));
    gl_set_float(program, "slice_position", state.slice_position);
    glUniform1i(glGetUniformLocation(program, "slice_axis"), (GLint)state.slice_axis - 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}
