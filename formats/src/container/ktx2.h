/* KTX 2.0 textures. */
#pragma once
#include "container/container.h"

extern const container container_ktx2;
