/* Angular probes (Debevec 1998), in which the distance from the center is proportional to the angle from -Z. */
#include <bake/environment.h>

#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"
#include "texture/bilinear.h"
#include "texture/cube.h"

constexpr int MAX_STEPS = 24;

typedef struct unwrap_job {
    const bake_texture *probe;
    const bake_environment *environment;
} unwrap_job;

/* Returns the position of `direction` on the unit disc, with y down and z = 0. */
static bake_vec3 project_to_disc(bake_vec3 direction) {
    const float sine = sqrtf(direction.x * direction.x + direction.y * direction.y);
    const float scale = atan2f(sine, -direction.z) / (PI_F * bake_maxf(sine, 1e-20F));
    return bake_v3(direction.x * scale, -direction.y * scale, 0);
}

static bake_vec3 sample_probe(const bake_texture *probe, bake_vec3 point) {
    /* Filtering must not reach the pixels outside the disc. */
    const float max_radius = bake_maxf(1 - 3 / (float)probe->width, 0), radius_squared = bake_dot(point, point);
    const float scale = radius_squared > max_radius * max_radius ? 0.5F * max_radius / sqrtf(radius_squared) : 0.5F;
    bake_vec3 radiance;
    sample_bilinear(probe, 3, 0.5F + point.x * scale, 0.5F + point.y * scale, &radiance.x);
    return radiance;
}

/* Returns the supersampling factor: three or four bilinear samples per probe pixel, which preserves a one-pixel sun's
 * energy within 1%. Toward the disc's edge, pixels narrow by sin(angle) / angle. */
static uint32_t get_step_count(const unwrap_job *job, bake_vec3 direction) {
    const float angle = acosf(bake_clampf(-direction.z, -1, 1)), compression = angle / bake_maxf(sinf(angle), 1e-6F);
    const float step_count =
        (float)job->probe->width / (float)job->environment->image.height * bake_maxf(2, 1.6F * compression);
    return (uint32_t)bake_clampf(ceilf(step_count), 1, MAX_STEPS);
}

static bake_status unwrap_row(void *user, size_t y, uint32_t, bake_error *) {
    const unwrap_job *job = user;
    const bake_texture *image = &job->environment->image;
    const float pixel_angle = PI_F / (float)image->height;
    for (uint32_t x = 0; x < image->width; x++) {
        /* The projection to the disc is approximately linear within one pixel. */
        const bake_vec3 center = bake_environment_direction(job->environment, x, (uint32_t)y),
                        disc_center = project_to_disc(center);
        const bake_vec3 east = {-center.z, 0, center.x}, north = bake_normalize(bake_cross(east, center));
        const bake_vec3 du = bake_sub(project_to_disc(bake_add_scaled(center, east, pixel_angle / 2)), disc_center);
        const bake_vec3 dv = bake_sub(project_to_disc(bake_add_scaled(center, north, pixel_angle / 2)), disc_center);
        const uint32_t step_count = get_step_count(job, center);
        const float step = 2 / (float)step_count;
        bake_vec3 sum = {0, 0, 0};
        for (uint32_t j = 0; j < step_count; j++) {
            const bake_vec3 row_point = bake_add_scaled(disc_center, dv, ((float)j + 0.5F) * step - 1);
            for (uint32_t i = 0; i < step_count; i++)
                sum = bake_add(sum,
                               sample_probe(job->probe, bake_add_scaled(row_point, du, ((float)i + 0.5F) * step - 1)));
        }
        get_rgb_texels(image)[y * image->width + x] = bake_scale(sum, 1 / (float)(step_count * step_count));
    }
    return BAKE_OK;
}

bake_status bake_environment_from_angular(const bake_texture *probe, const bake_run *run, bake_environment *out,
                                          bake_error *error) {
    *out = (bake_environment){};
    TRY(check_range("channel_count", probe->channel_count, 3, 3, error));
    /* Twice the probe's resolution, up to a height of 2048. */
    const uint32_t height = max_u32(min_u32(max_u32(probe->width, 64), 2048), probe->width / 2);
    TRY(bake_texture_create(bake_image_shape(2 * height, height, 3), &out->image, error));
    const bake_status status = parallel_for(run, "unwrapping", height, unwrap_row, &(unwrap_job){probe, out}, error);
    if (status != BAKE_OK) bake_environment_free(out);
    return status;
}
