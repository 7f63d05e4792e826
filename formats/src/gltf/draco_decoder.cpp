#include "gltf/draco_decoder.h"

#include <draco/compression/decode.h>

#include <cstdio>
#include <memory>

struct draco_mesh {
    draco::Mesh mesh;
};

bake_status decode_draco_mesh(bake_bytes encoded, draco_mesh **out, uint32_t *vertex_count, uint32_t *triangle_count,
                              bake_error *error) {
    const auto fail = [error](bake_status status, const char *prefix, const char *reason) {
        if (error) std::snprintf(error->message, sizeof error->message, "%s%s", prefix, reason);
        return status;
    };
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(encoded.data), encoded.size);
        auto decoded = std::make_unique<draco_mesh>();
        const draco::Status status = draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh);
        if (!status.ok()) return fail(BAKE_ERROR_DATA, "cannot decode a Draco mesh: ", status.error_msg());
        *vertex_count = decoded->mesh.num_points();
        *triangle_count = decoded->mesh.num_faces();
        *out = decoded.release();
        return BAKE_OK;
    } catch (const std::bad_alloc &) {
        return fail(BAKE_ERROR_MEMORY, "out of memory", "");
    } catch (const std::exception &failure) {
        return fail(BAKE_ERROR_DATA, "cannot decode a Draco mesh: ", failure.what());
    }
}

void free_draco_mesh(draco_mesh *mesh) {
    delete mesh;
}

void copy_draco_indices(const draco_mesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face)
        for (const draco::PointIndex point : mesh->mesh.face(face)) *indices++ = point.value();
}

bool copy_draco_attribute(const draco_mesh *mesh, uint32_t unique_id, uint32_t width, float *values) {
    const draco::PointAttribute *source = mesh->mesh.GetAttributeByUniqueId(unique_id);
    if (!source || width > 4) return false;
    // glTF's accessor decides whether integers are normalized, so convert through a view that does not normalize.
    draco::GeometryAttribute raw = *source;
    raw.set_normalized(false);
    for (draco::PointIndex point(0); point < mesh->mesh.num_points(); ++point, values += width)
        if (!raw.ConvertValue(source->mapped_index(point), static_cast<int8_t>(width), values)) return false;
    return true;
}
