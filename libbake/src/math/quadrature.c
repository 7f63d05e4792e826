#include "math/quadrature.h"

#include <bake/base.h>

#include <math.h>

void compute_gauss_legendre(uint32_t count, double *nodes, double *weights) {
    for (uint32_t i = 0; i < count; i++) {
        /* Newton's method on the Legendre polynomial, from Tricomi's estimate of its root. */
        double x = -cos(BAKE_PI * (i + 0.75) / (count + 0.5)), slope = 1;
        for (int step = 0; step < 5; step++) {
            double value = 1, previous = 0;
            for (uint32_t degree = 1; degree <= count; degree++) {
                const double next = ((2.0 * degree - 1) * x * value - (degree - 1.0) * previous) / degree;
                previous = value;
                value = next;
            }
            slope = count * (x * value - previous) / (x * x - 1);
            x -= value / slope;
        }
        nodes[i] = (x + 1) / 2;
        weights[i] = 1 / ((1 - x * x) * slope * slope);
    }
}
