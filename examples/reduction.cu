// Sums and maxima of an array, from one kernel template.
#include <cstdio>
#include <vector>

constexpr int BLOCK = 256;

struct Sum {
    template <typename T> __device__ T operator()(T a, T b) const { return a + b; }
};

struct Max {
    template <typename T> __device__ T operator()(T a, T b) const { return a > b ? a : b; }
};

// Each block reduces its share of `in` to one value.
template <typename T, typename Op>
__global__ void reduce(const T* in, T* out, int n, T identity) {
    __shared__ T partial[BLOCK];
    Op op;

    T value = identity;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        value = op(value, in[i]);

    int t = threadIdx.x;
    partial[t] = value;
    __syncthreads();

    // Halve the number of active threads at each step.
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) partial[t] = op(partial[t], partial[t + stride]);
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = partial[0];
}

template <typename Op, typename T>
T reduce_all(const std::vector<T>& values, T identity) {
    const int blocks = 32, n = values.size();
    T *in, *partial, *out, result;
    cudaMalloc(&in, n * sizeof(T));
    cudaMalloc(&partial, blocks * sizeof(T));
    cudaMalloc(&out, sizeof(T));
    cudaMemcpy(in, values.data(), n * sizeof(T), cudaMemcpyHostToDevice);
    reduce<T, Op><<<blocks, BLOCK>>>(in, partial, n, identity);
    reduce<T, Op><<<1, BLOCK>>>(partial, out, blocks, identity);
    cudaMemcpy(&result, out, sizeof(T), cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(partial);
    cudaFree(out);
    return result;
}

int main() {
    std::vector<float> weights(100000);
    std::vector<int> scores(100000);
    for (int i = 0; i < 100000; ++i) {
        weights[i] = 0.25f * (i % 8);
        scores[i] = i * 7919 % 10007;
    }
    printf("sum %.1f\n", reduce_all<Sum>(weights, 0.0f));
    printf("max %d\n", reduce_all<Max>(scores, 0));
}
