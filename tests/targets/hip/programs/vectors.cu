// Operators and initialisers that HIP's vector types would take over, and the types of the coordinates.
#include <cstdio>

#define BOTH __host__ __device__ inline
#define SMALLER(a, b) min(a, b)
typedef float4 Colour;

BOTH float2 operator*(float2 a, const float2& b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
#define COUNTING(op) BOTH void operator op(Colour& a, const Colour& b) { a.x op b.x, a.w += 1; }
COUNTING(+=)
BOTH float3 operator-(const float3& a) { return {a.z, a.y, a.x}; }
BOTH bool operator==(const int2& a, const int2& b) { return a.x == b.x; }
BOTH float2 operator/(float2 a, float s) { return make_float2(a.x / s, a.y / s); }

struct Particle {
    float4 place;
    int id;
};
struct Ray {
    float3 origin;
    __device__ explicit Ray(float x) : origin{x} {}
};

__device__ float3 along_x(float x) { return {x}; }
__device__ unsigned flattened(uint3 place) { return place.x + place.y; }
template <class T> __device__ T larger(T a, T b) { return a > b ? a : b; }

__global__ void run(float* out, unsigned limit) {
    float2 product = float2{1, 2} * float2{3, 4} / 2;
    Colour colour = {5}, other{6, 7};
    colour += other;
    float seed = 8;
    struct float4 first{seed};
    float3 turned = -(float3){1, 2};
    float2 flat[2] = {1, 2, 3}, cleared[3] = {0}, nested[2] = {{9}, {1, 2}};
    auto index = threadIdx.x;
    index += 2;
    uint3 place = blockIdx;
    Particle particle = {0};
    float4 assigned;
    assigned = {3};
    float results[] = {product.x, product.y, colour.x, colour.y, colour.w, first.x, first.w, turned.x,
                       flat[1].x, flat[1].y, cleared[2].y, nested[0].y, float(int2{1, 2} == int2{1, 3}),
                       float(index + place.x), float(larger(blockDim.x, limit) + SMALLER(gridDim.x, limit)),
                       particle.place.w + assigned.w + Ray(1).origin.z + along_x(1).y + flattened(blockIdx),
                       assigned.x + Ray(1).origin.x + along_x(2).x};
    for (int i = 0; i < 17; ++i) out[i] = results[i];
}

int main() {
    float values[17], *out;
    cudaMalloc(&out, sizeof values);
    run<<<1, 1>>>(out, 4);
    cudaMemcpy(values, out, sizeof values, cudaMemcpyDeviceToHost);
    for (float value : values) printf("%g ", value);
    printf("\n");
}
