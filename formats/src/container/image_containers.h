/* EXR and PNG files that hold one image, in which a volume's slices are stacked. */
#pragma once
#include "container/container.h"

extern const container container_exr, container_png;
