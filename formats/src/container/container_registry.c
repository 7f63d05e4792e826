#include "container/container_registry.h"

#include "container/c_header.h"
#include "container/dds.h"
#include "container/image_containers.h"
#include "container/ktx1.h"
#include "container/ktx2.h"
#include "container/vf.h"

const container *find_container(file_type type) {
    static const container *const containers[] = {&container_ktx2, &container_ktx1, &container_dds, &container_vf,
                                                  &container_exr,  &container_png,  &container_c};
    for (size_t i = 0; i < sizeof containers / sizeof *containers; i++)
        if (containers[i]->type == type) return containers[i];
    return nullptr;
}
