// Keep the readings above a threshold, in order, and sum them: one warp per sensor.
//
// The kernel takes 32 lanes for granted, as most CUDA does. On an AMD GPU with 64-lane wavefronts, a port
// that only renames its calls compiles, and then mixes each sensor's votes with its neighbour's.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                           \
    do {                                                                      \
        const cudaError_t status = (call);                                    \
        if (status != cudaSuccess) {                                          \
            std::fprintf(stderr, "%s\n", cudaGetErrorString(status));         \
            std::exit(1);                                                     \
        }                                                                     \
    } while (0)

constexpr int kSensors = 8;
constexpr int kReadings = 256;  // of each sensor
constexpr int kThreshold = 700;
constexpr unsigned kAllLanes = 0xffffffffu;

struct Summary {
    int kept;
    int sum;
};

__device__ int warp_sum(int value) {
    for (int offset = warpSize / 2; offset > 0; offset /= 2) {
        value += __shfl_down_sync(kAllLanes, value, offset);
    }
    return value;
}

__global__ void filter(const int* readings, int* kept, Summary* summaries) {
    const int sensor = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    const int lane = threadIdx.x % 32;
    int count = 0;
    int sum = 0;
    for (int i = lane; i < kReadings; i += 32) {
        const int reading = readings[sensor * kReadings + i];
        const unsigned votes = __ballot_sync(kAllLanes, reading > kThreshold);
        if (reading > kThreshold) {
            const int earlier_lanes = __popc(votes & ((1u << lane) - 1));
            kept[sensor * kReadings + count + earlier_lanes] = reading;
            sum += reading;
        }
        count += __popc(votes);
    }
    sum = warp_sum(sum);
    if (lane == 0) summaries[sensor] = Summary{count, sum};
}

int main() {
    std::vector<int> readings(kSensors * kReadings);
    unsigned state = 1;
    for (int& reading : readings) {
        state = state * 1664525u + 1013904223u;
        reading = (state >> 16) % 1000;
    }

    const size_t bytes = readings.size() * sizeof(int);
    int* device_readings;
    int* device_kept;
    Summary* device_summaries;
    CHECK(cudaMalloc(&device_readings, bytes));
    CHECK(cudaMalloc(&device_kept, bytes));
    CHECK(cudaMalloc(&device_summaries, kSensors * sizeof(Summary)));
    CHECK(cudaMemcpy(device_readings, readings.data(), bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(device_kept, 0, bytes));

    filter<<<kSensors / 4, 4 * 32>>>(device_readings, device_kept, device_summaries);
    CHECK(cudaGetLastError());

    std::vector<int> kept(readings.size());
    Summary summaries[kSensors];
    CHECK(cudaMemcpy(kept.data(), device_kept, bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(summaries, device_summaries, sizeof summaries, cudaMemcpyDeviceToHost));
    for (int sensor = 0; sensor < kSensors; ++sensor) {
        std::printf("sensor %d: kept %d readings, from %d on, summing to %d\n", sensor,
                    summaries[sensor].kept, kept[sensor * kReadings], summaries[sensor].sum);
    }

    CHECK(cudaFree(device_readings));
    CHECK(cudaFree(device_kept));
    CHECK(cudaFree(device_summaries));
}
