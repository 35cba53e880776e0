#include <cstdio>
#include <cstdlib>

__constant__ float gain;
__constant__ const int steps[2] = {5, 7};

template <class T> __global__ void mirror(const T* input, T* result, int count) {
    __shared__ T tile[32];
    const int at = blockIdx.x * 32 + threadIdx.x;
    tile[threadIdx.x] = input[at];
    __syncthreads();
    if (at < count) result[at] = tile[31 - threadIdx.x] * gain + 1234.0f + steps[at % 2];
}

__global__ void unused(int* flag) { *flag = 1; }

int main() {
    float host[64], *input, *result;
    for (float& value : host) value = rand() % 100;
    const float twice = 2;
    cudaMalloc(&input, sizeof host);
    cudaMalloc(&result, 60 * sizeof(float));
    cudaMemcpy(input, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(gain, &twice, sizeof twice);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    for (int round = 0; round < 3; ++round) mirror<<<2, 32>>>(input, result, 60);
    cudaEventRecord(end);
    cudaMemcpy(host, result, 60 * sizeof(float), cudaMemcpyDeviceToHost);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, end);
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("%s, %d units: %g ms, first %g\n", device.name, device.multiProcessorCount, milliseconds, host[0]);
    cudaFree(input);
    cudaFree(result);
}
