// Steps of heat flow on a plate with fixed edges.
#include "buffer.h"

__global__ void diffuse(const float* before, float* after, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int at = y * width + x;
    float value = before[at];
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        float around = before[at - 1] + before[at + 1] + before[at - width] + before[at + width];
        value += 0.2f * (around - 4 * value);
    }
    after[at] = value;
}

int main() {
    const int width = 37, height = 22;
    Buffer<float> plate(width * height, any_real), next(width * height);
    for (int step = 0; step < 2; ++step) {
        diffuse<<<dim3(3, 3), dim3(16, 8)>>>(plate.data, next.data, width, height);
        diffuse<<<dim3(3, 3), dim3(16, 8)>>>(next.data, plate.data, width, height);
    }
    plate.fetch();
}
