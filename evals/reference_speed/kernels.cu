// The emulator's side of reference_speed.py. Usage: KERNEL SIZE LAUNCHES FOLDER
// It reads a.bin and b.bin, writes c.bin, and prints the CPU seconds that a launch takes after a warm-up.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int tile = 16;

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void multiply(const float* a, const float* b, float* c, int n) {
    __shared__ float left[tile][tile], right[tile][tile];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * tile + x, row = blockIdx.y * tile + y;
    float sum = 0;
    for (int start = 0; start < n; start += tile) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// The emulator replaces the ordinary clocks, but not this one.
double cpu_seconds() {
    rusage used;
    getrusage(RUSAGE_SELF, &used);
    return used.ru_utime.tv_sec + used.ru_stime.tv_sec + 1e-6 * (used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

float* load(const std::string& path, size_t count) {
    std::vector<float> values(count);
    FILE* file = fopen(path.c_str(), "rb");
    if (!file || fread(values.data(), sizeof(float), count, file) != count) exit(1);
    fclose(file);
    float* buffer;
    cudaMalloc(&buffer, count * sizeof(float));
    cudaMemcpy(buffer, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
    return buffer;
}

int main(int, char** arguments) {
    const bool adds = arguments[1] == std::string("add");
    const int n = atoi(arguments[2]), launches = atoi(arguments[3]);
    const std::string folder = arguments[4];
    const size_t count = adds ? n : n * n;
    float *a = load(folder + "/a.bin", count), *b = load(folder + "/b.bin", count), *c;
    cudaMalloc(&c, count * sizeof(float));

    double start = 0;
    for (int launch = -1; launch < launches; ++launch) {
        if (launch == 0) start = cpu_seconds();
        if (adds) add<<<n / 256, 256>>>(a, b, c, n);
        if (!adds) multiply<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(a, b, c, n);
        cudaDeviceSynchronize();
    }
    printf("%.9f\n", (cpu_seconds() - start) / launches);

    std::vector<float> result(count);
    cudaMemcpy(result.data(), c, count * sizeof(float), cudaMemcpyDeviceToHost);
    FILE* file = fopen((folder + "/c.bin").c_str(), "wb");
    return !file || fwrite(result.data(), sizeof(float), count, file) != count || fclose(file);
}
