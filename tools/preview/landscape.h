/* A procedural environment. */
#pragma once
#include <bake/environment.h>

/* A sky with clouds, hills and a sun of its real size. */
bake_environment generate_landscape(uint32_t height);
