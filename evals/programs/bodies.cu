// Forces among bodies, on structs and in double precision.
#include "buffer.h"

struct Body {
    double x, y, mass;
};

__global__ void pull(const Body* bodies, double2* forces, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    double along_x = 0, along_y = 0;
    for (int j = 0; j < n; ++j) {
        double dx = bodies[j].x - bodies[i].x;
        double dy = bodies[j].y - bodies[i].y;
        double distance = sqrt(dx * dx + dy * dy + 0.01);
        double strength = bodies[j].mass / (distance * distance * distance);
        along_x += strength * dx;
        along_y += strength * dy;
    }
    forces[i] = make_double2(along_x, along_y);
}

int main() {
    const int n = 75;
    Buffer<Body> bodies(n, [](int i) { return Body{any_real(i), any_real(i), any_real(i) + 3.0}; });
    Buffer<double2> forces(n);
    pull<<<2, 64>>>(bodies.data, forces.data, n);
    forces.fetch();
}
