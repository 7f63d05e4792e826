#include <bake/base.h>

const char *bake_version(void) {
    return BAKE_VERSION;
}
