// Host code alone. It must print the same whether nvcc builds it or g++ builds its port.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include <algorithm>
#include <cstdio>
using namespace std;

template <class... Types> void layouts() { (printf("%zu/%zu ", sizeof(Types), alignof(Types)), ...); }
template <class T> void show(T value) { printf("%zu:%.6g ", sizeof value, double(value)); }

int main() {
    layouts<char2, char3, uchar4, short4, int2, uint3, int4, long2, float2, float3, float4, double2, dim3>();
    layouts<half, half2, __nv_bfloat16, __nv_bfloat162, cuDoubleComplex>();
    show(min(-1, 2u)), show(max(-1L, 2UL)), show(min(1.5f, 2.0)), show(max(NAN, 1.f)), show(min('a', 'b'));
    show(sqrt(2.f)), show(abs(-2.5)), show(rsqrt(4.f)), show(rcbrt(8.0)), show(sinpi(2.25)), show(cospif(1.5f) + 1);
    show(erfinv(0.3)), show(erfinv(-0.99)), show(erfcinv(1e-9)), show(normcdfinv(0.2f)), show(normcdf(1.0));
    show(erfcx(0.5f)), show(erfcx(40.0)), show(j1(2.f)), show(int(cudaErrorInvalidPtx));
    show(CUDART_PI_F), show(cuCabsf(cuCdivf(make_cuComplex(1, 2), make_cuComplex(3, -4))));
    unsigned long long digest = 0;
    auto mix = [&](unsigned bits) { digest = digest * 1000003 + bits; };
    for (unsigned long long bits = 0; bits >> 32 == 0; bits += bits % 3 ? 0x7001 : 0x1000) {
        float value;
        memcpy(&value, &bits, 4);
        for (half h : {__float2half(value), __float2half_rz(value), __float2half_ru(value), __float2half_rd(value)})
            mix(__half_as_ushort(h));
        mix(__bfloat16_as_ushort(__float2bfloat16(value))), mix(__bfloat16_as_ushort(__float2bfloat16_ru(value)));
        const half a = value, b = __ushort_as_half(bits >> 9);
        for (half h : {a + b, a * b, __hsub(a, b), __hmax(a, b), half(__half2float(b))}) mix(__half_as_ushort(h));
        mix(a < b), mix(__half2int_rz(b));
    }
    printf("%llx\n", digest);
}
