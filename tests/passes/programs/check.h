// Each program defines the kernel `run`, for one thread. It gets data[i] == i, and checks itself.
#include <cstdint>
#include <cstdio>
#include <cstring>

// report[0] counts the checks, and report[1] the failures, whose lines follow.
__device__ inline void note(int* report, bool holds, int line) {
    ++report[0];
    if (!holds && report[1] < 60) report[2 + report[1]++] = line;
}
#define CHECK(...) note(report, (__VA_ARGS__), __LINE__)

__global__ void run(int* report, int* data);

int main() {
    int *report, *data;
    cudaMallocManaged(&report, 64 * sizeof(int));
    cudaMallocManaged(&data, 256 * sizeof(int));
    for (int i = 0; i < 64; ++i) report[i] = 0;
    for (int i = 0; i < 256; ++i) data[i] = i;
    run<<<1, 1, 256>>>(report, data);
    cudaDeviceSynchronize();
    for (int i = 0; i < report[1]; ++i) printf("line %d fails\n", report[2 + i]);
    printf("%d checks\n", report[0]);
    return report[1] != 0;
}
