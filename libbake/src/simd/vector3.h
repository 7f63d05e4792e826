/* 3D vectors in structure-of-arrays form, one per SIMD lane. */
#pragma once
#include "simd/vector.h"

typedef struct vvec3 {
    vfloat x, y, z;
} vvec3;

static inline vvec3 vmin3(vvec3 a, vvec3 b) {
    return (vvec3){vmin(a.x, b.x), vmin(a.y, b.y), vmin(a.z, b.z)};
}

static inline vvec3 vmax3(vvec3 a, vvec3 b) {
    return (vvec3){vmax(a.x, b.x), vmax(a.y, b.y), vmax(a.z, b.z)};
}

static inline vvec3 vsub3(vvec3 a, vvec3 b) {
    return (vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vvec3 vcross3(vvec3 a, vvec3 b) {
    return (vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vfloat vnorm1(vvec3 a) {
    return vabs(a.x) + vabs(a.y) + vabs(a.z);
}

static inline vvec3 vabs3(vvec3 a) {
    return (vvec3){vabs(a.x), vabs(a.y), vabs(a.z)};
}

static inline vvec3 vscale3(vvec3 a, vfloat s) {
    return (vvec3){a.x * s, a.y * s, a.z * s};
}

static inline vvec3 vadd_scaled3(vvec3 a, vvec3 b, vfloat s) {
    return (vvec3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

static inline vfloat vdot3(vvec3 a, vvec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vfloat vmax_component(vvec3 a) {
    return vmax(a.x, vmax(a.y, a.z));
}

static inline vvec3 vselect3(vint mask, vvec3 a, vvec3 b) {
    return (vvec3){vselect(mask, a.x, b.x), vselect(mask, a.y, b.y), vselect(mask, a.z, b.z)};
}
