/* SDF lookup. It is separate from the baker so that programs that only sample a volume need no Embree. */
#include "bakers/sdf/voxels.h"
#include "texture/bilinear.h"

void bake_sdf_free(bake_sdf *sdf) {
    bake_texture_free(&sdf->distances);
    *sdf = (bake_sdf){};
}

float bake_sdf_sample(const bake_sdf *sdf, const double point[3]) {
    const bake_texture *volume = &sdf->distances;
    const bake_vec3 position = transform_to_voxel_space(sdf, point[0], point[1], point[2]),
                    sizes = {(float)volume->width, (float)volume->height, (float)volume->depth};
    const bake_vec3 clamped = bake_min(bake_max(position, bake_v3(0, 0, 0)), bake_sub(sizes, bake_v3(1, 1, 1)));
    const linear_taps slices = get_linear_taps((clamped.z + 0.5F) / sizes.z, volume->depth);
    double distance = 0;
    for (int tap = 0; tap < 2; tap++) {
        bake_texture slice = *volume;
        slice.texels += (size_t)slices.index[tap] * volume->width * volume->height;
        float value;
        sample_bilinear(&slice, 1, (clamped.x + 0.5F) / sizes.x, (clamped.y + 0.5F) / sizes.y, &value);
        distance += slices.weight[tap] * value;
    }
    /* At the nearest point of the box, the query point and any point inside subtend at least 90 degrees, so the
     * hypotenuse is a lower bound. */
    const double outside = bake_length(bake_sub(position, clamped)) * sdf->voxel_size;
    return (float)(distance > 0 ? hypot(distance, outside) : distance + outside);
}
