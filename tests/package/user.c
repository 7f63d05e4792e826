/* A downstream program, valid as C and as C++. Bakes from its own arrays and prints two values with known closed forms.
 */
#include <bake/prt.h>
#include <bake/sdf.h>

#include <stdio.h>
#include <string.h>

int main(void) {
    bake_vec3 positions[] = {{-1, 0, 1}, {1, 0, 1}, {0, 0, -1}};
    uint32_t indices[] = {0, 1, 2};
    bake_mesh mesh;
    bake_instance instance;
    bake_scene scene;
    memset(&mesh, 0, sizeof mesh);
    memset(&instance, 0, sizeof instance);
    memset(&scene, 0, sizeof scene);
    mesh.vertex_count = 3;
    mesh.triangle_count = 1;
    mesh.positions = positions;
    mesh.indices = indices;
    instance.axes = bake_turn_about_y(0);
    scene.mesh_count = scene.instance_count = 1;
    scene.meshes = &mesh;
    scene.instances = &instance;

    const bake_prt_options prt_options = bake_prt_default_options();
    const bake_sdf_options sdf_options = bake_sdf_default_options();
    bake_prt prt;
    bake_sdf sdf;
    bake_error error;
    if (bake_prt_from_scene(&scene, &prt_options, NULL, &prt, &error) != BAKE_OK ||
        bake_sdf_from_scene(&scene, &sdf_options, NULL, &sdf, &error) != BAKE_OK) {
        puts(error.message);
        return 1;
    }
    const double point[3] = {0, 0.05, 0};
    printf("%.3f %.3f\n", prt.transfer[0].x * sqrt(4 * BAKE_PI), bake_sdf_sample(&sdf, point));
    bake_prt_free(&prt);
    bake_sdf_free(&sdf);
    return 0;
}
