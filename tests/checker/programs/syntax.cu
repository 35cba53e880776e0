// The forms that kernels, launches and device variables take.
#include <iostream>
#include <utility>

#include "expect.h"

__managed__ int out[64];
__device__ int first = 3, second[2] = {4, 5};
__constant__ struct { int a, b; } pair = {6, 7};
template <class T, int N = 2> __constant__ T weights[N];
extern __shared__ int pool[];
extern __shared__ int pool[];

const char* const script = R"x(
# 1 "not a marker"
kernel<<<1, 1>>>(); __global__ )x";

template <class T> struct Box {
    T value;
    Box() = default;
    __host__ __device__ Box(T given) : value{given} {}
    __device__ T operator()(int by) const { return value * by; }
    __device__ bool operator<(const Box& other) const { return value < other.value; }
};
template <class T> std::ostream& operator<<(std::ostream& stream, const Box<T>& box) { return stream << box.value; }

namespace outer::inner {
template <class T, int N, std::enable_if_t<(N > 0) && N < 100, int> = 0>
__global__ void __launch_bounds__(N, 2) scaled(Box<T> box, int, const int slot = 1) { out[slot] = box(N); }
}  // namespace outer::inner

template <class... Values> __global__ void summed(int slot, Values... values) { out[slot] = (values + ...); }
template <class F> __global__ void apply(F function) { function(threadIdx.x); }
template <class T> __global__ void sized() { out[7] = 0; }
template <> __global__ void sized<double>() { out[7] = weights<double>[1]; }

extern "C" __global__ void plain(void) { out[0] = first + second[1] + pair.b + sizeof __func__; }
__global__ void declared(int (*rows)[2], int flat[], unsigned, float* __restrict__);
__global__ void declared(int (*rows)[2], int flat[], unsigned, float* __restrict__) { flat[8] = rows[0][1]; }

struct Wide {
    long long values[40];
};
__global__ void by_address(char small, Wide wide, double real, int* result) { *result = small + wide.values[39] + real; }

template <class T> __global__ void shares() {
    extern __shared__ __align__(sizeof(T)) unsigned char bytes[];
    static __shared__ int total;
    __shared__ T one, two[2];
    if (threadIdx.x == 0) bytes[0] = 9, bytes[1] = bytes[2] = bytes[3] = 0, total = one = two[1] = 1;
    __syncthreads();
    auto read = [=] { return bytes[0]; };
    if (threadIdx.x == 1) out[10] = pool[0] + read() + total + one + two[1];
}

int main() {
    plain<<<1, 1>>>();
    EXPECT(out[0], 3 + 5 + 7 + 6);
    ::outer::inner::scaled<int, (1 << 2)><<<dim3(1, 1), 8 >> 1>>>(Box<int>(5), 0);
    EXPECT(out[1], 20);
    if (out[1]) (outer::inner::scaled<int, 2>) << <1, 2 >> > (7, 0, 2);
    EXPECT(out[2], 14);
    outer::inner::scaled<int, 2><<<1, 3>>>(1, 0, 2);
    EXPECT(cudaGetLastError() != cudaSuccess, true);
    for (int slot : {3, 4}) summed<<<1, 1>>>(slot, 1, 2.0, slot);
    EXPECT(out[3] * 10 + out[4], 67);
    struct {
        void (*kernels[1])(int, int);
    } table = {{summed<int>}};
    table.kernels[0]<<<1, 1>>>(5, 55);
    EXPECT(out[5], 55);
    int offset = 60;
    apply<<<1, 1>>>([=] __device__(int i) { out[6] = offset + i; });
    EXPECT(out[6], 60);
    const double given[] = {0, 8};
    cudaMemcpyToSymbol(weights<double>, given, sizeof weights<double>);
    sized<double><<<1, 1>>>();
    EXPECT(out[7], 8);
    declared<<<1, 1>>>((int (*)[2])out, out, 0, nullptr);
    EXPECT(out[8], 20);

    char small = 1;
    Wide wide = {};
    wide.values[39] = 20;
    double real = 300;
    int* result = out + 9;
    void* arguments[] = {&small, &wide, &real, &result};
    cudaLaunchKernel((void*)by_address, 1, 1, arguments, 0, 0);
    EXPECT(out[9], 321);

    shares<int><<<1, 2, 16>>>();
    EXPECT(out[10], 21);
    EXPECT(strlen(script), 51);
    int copied[2];
    cudaMemcpyFromSymbol(copied, pair, sizeof copied);
    EXPECT(copied[1], 7);
    operator<<<int>(std::cout, Box<int>(1)) << " done\n";
}
