// Launches that reach memory in every way that a replay must restore, and in some that it must refuse.
#include <cstdio>
#include <cstdlib>

struct Node {
    Node* next;
    float* values;
};
struct View {
    int count;
    float* inside;
};

__constant__ float factor;
__device__ float table[4] = {1, 2, 3, 4};
__device__ float offsets[4];
__device__ float doubled(float value) { return 2 * value; }
__device__ float (*chosen)(float) = doubled;

__global__ void gather(float* out, View view, const Node* list, float* alias, const float* on_host) {
    float sum = chosen(table[threadIdx.x]) + view.inside[threadIdx.x] + on_host[threadIdx.x];
    for (; list; list = list->next) sum += list->values[threadIdx.x];
    out[threadIdx.x] += factor * sum;
    alias[threadIdx.x] += view.count;
    printf("%g ", out[threadIdx.x]);
}

template <int Step, class T> __global__ void show(T* from_one) { printf("%g ", Step * double(from_one[1].x)); }
__global__ void call(float (*function)(float)) { printf("%g ", function(1)); }
__global__ void fetch(cudaTextureObject_t texture) { printf("%g ", tex1Dfetch<float>(texture, 1)); }
__global__ void pair(int first, int second) { printf("%d ", first - second); }

template <class T> T* on_device(const T* values, int count) {
    T* buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    cudaMemcpy(buffer, values, count * sizeof(T), cudaMemcpyHostToDevice);
    return buffer;
}

int main() {
    printf("main ");
    float host[8] = {10, 20, 30, 40, 50, 60, 70, 80}, half = 0.5f, *inside_variable, *registered;
    cudaFree(on_device(host, 8));
    float *unrelated = on_device(host, 8), *values = on_device(host, 8), *out = on_device(host, 4);
    cudaMemcpyToSymbol(factor, &half, sizeof half);
    cudaMemcpyToSymbol(offsets, host, sizeof offsets);
    cudaGetSymbolAddress((void**)&inside_variable, offsets);
    cudaHostRegister(host, sizeof host, 0);
    cudaHostGetDevicePointer((void**)&registered, host, 0);
    Node last = {nullptr, inside_variable + 1}, first = {on_device(&last, 1), on_device(host, 4)};
    Node* list = on_device(&first, 1);
    for (int turn = 0; turn < 5; ++turn) gather<<<1, 2>>>(out, View{turn, values + 4}, list, out, registered + 2);

    show<2><<<1, 1>>>((float2*)values - 1);
    show<3><<<1, 1>>>((float2*)values - 1);
    show<3><<<1, 1>>>((int2*)out - 1);

    float (*function)(float);
    cudaMemcpyFromSymbol(&function, chosen, sizeof function);
    call<<<1, 1>>>(function);

    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.devPtr = unrelated;
    resource.res.linear.desc = cudaCreateChannelDesc<float>();
    resource.res.linear.sizeInBytes = sizeof host;
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    fetch<<<1, 1>>>(texture);
    pair<<<1, 1>>>(5, 3);
    cudaDeviceSynchronize();
}
