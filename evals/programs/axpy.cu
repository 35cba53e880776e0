// A scaled sum with a clamp, over a grid-stride loop.
#include "buffer.h"

__global__ void axpy(float scale, const float* x, float* y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float sum = scale * x[i] + y[i];
        y[i] = fminf(fmaxf(sum, -3.0f), 2.5f);
    }
}

int main() {
    const int n = 1003;
    Buffer<float> x(n, any_real), y(n, any_real);
    axpy<<<3, 128>>>(1.7f, x.data, y.data, n);
    y.fetch();
}
