#include "view/scene_pass.h"

#include "view/gl_program.h"
#include "view/gl_uniforms.h"
#include "view/mesh_pass.h"
#include "view/probe_pass.h"
#include "view/sdf_pass.h"
#include "view/sh_pass.h"
#include "view/shadow_pass.h"

#include <stdio.h>

static void draw_surfaces(render_context *context) {
    const asset_set *assets = context->assets;
    const shadow_filter filter = assets->sun ? state.shadow_filter : SHADOW_NONE;
    const bake_mat3 sun_axes = filter ? update_shadow_map(context) : (bake_mat3){};
    char defines[80];
    snprintf(defines, sizeof defines, "#define SHADOW_FILTER %d\n#define HAS_PROBES %d\n", filter,
             has_product(assets, PRODUCT_PROBES));
    const GLuint program = gl_use_view_program("scene", "scene", defines);
    if (has_product(assets, PRODUCT_PROBES)) bind_probes(context, program);

    /* The fallback environment contains a sun, so a scene that has its own gets constant ambient light instead. */
    bake_sh environment = truncate_sh(&assets->sh);
    if (assets->sun && !assets->has_environment)
        environment = (bake_sh){1, {bake_scale(assets->sun->intensity, 0.15F)}};
    bake_sh_rotate(&environment, &context->light_to_world);
    gl_set_vec3(program, "environment", environment.coefficients, 9);

    const bake_vec3 sun_irradiance = filter ? bake_scale(assets->sun->intensity, 1 / (float)BAKE_PI) : bake_v3(0, 0, 0);
    gl_set_vec3(program, "sun_irradiance", &sun_irradiance, 1);
    glUniformMatrix3fv(glGetUniformLocation(program, "sun_axes"), 1, GL_FALSE, &sun_axes.x.x);
    gl_set_float(program, "light_radius", tanf(state.sun_angular_diameter * (float)BAKE_PI / 360));
    gl_bind_texture(program, "shadow_map", 2, context->shadow_map);
    gl_set_int(program, "distances", 3);
    if (filter == SHADOW_SDF) bind_sdf(context, program, "distances", 3, (bounding_sphere){.radius = 1});
    draw_mesh(context, program);
}

void draw_scene(render_context *context) {
    if (has_product(context->assets, PRODUCT_PROBES)) draw_probes(context);
    if (context->assets->scene_path) draw_surfaces(context);
}
