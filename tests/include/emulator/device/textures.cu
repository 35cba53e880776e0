// Textures and surfaces. Expected values follow the CUDA programming guide's appendix on texture fetching.
#include "expect.h"

using Texture = API(TextureObject_t);

struct Textures {
    Texture bytes, normalised, clamped, wrapped, mirrored, bordered, filtered, volume;
};

__global__ void fetch(Textures t) {
    EXPECT(tex1Dfetch<char2>(t.bytes, 1).x == -128 && tex1Dfetch<char2>(t.bytes, 2).x == 0);
    EXPECT(tex1Dfetch<float2>(t.normalised, 1).x == -1 && tex1Dfetch<float2>(t.normalised, 0).y == 1);
    EXPECT(tex2D<float>(t.clamped, 1.9f, 1) == 11 && tex2D<float>(t.clamped, -5, 9) == 10);
    EXPECT(tex2D<float>(t.wrapped, 1.25f, -0.25f) == 11 && tex2D<float>(t.mirrored, 1.3f, -0.25f) == 2);
    EXPECT(tex2D<float>(t.bordered, 4, 1) == 0 && tex2D<float>(t.bordered, 3, 1) == 13);
    EXPECT(tex2D<float>(t.filtered, 1.5f, 0.5f) == 1 && tex2D<float>(t.filtered, 1.75f, 1) == 6.25f);
    EXPECT(tex2D<float>(t.filtered, 0.6f, 0.5f) == 26 / 256.f && tex2D<float>(t.filtered, 0, 0) == 0);
    EXPECT(tex3D<float>(t.volume, 1, 1, 1) == 6.5f && tex3D<float>(t.volume, 0.5f, 0.5f, 1.5f) == 10);
    float4 corners = tex2Dgather<float4>(t.clamped, 1, 1);
    EXPECT(corners.x == 10 && corners.y == 11 && corners.z == 1 && corners.w == 0);
}

__global__ void paint(API(SurfaceObject_t) surface) {
    float value;
    surf2Dread(&value, surface, 2 * sizeof(float), 1);
    surf2Dwrite(-value, surface, 0, 1);
    surf2Dwrite(99.f, surface, 4 * sizeof(float), 0, API(BoundaryModeZero));
}

texture<float, 2> reference;

__global__ void fetch_by_reference() { EXPECT(tex2D(reference, 0, 1) == -12); }

Texture make(const API(ResourceDesc) & resource, API(TextureAddressMode) edges, bool normalised = false,
             bool filtered = false, bool as_float = false) {
    API(TextureDesc) sampling = {{edges, edges, edges}};
    sampling.normalizedCoords = normalised;
    sampling.filterMode = filtered ? API(FilterModeLinear) : API(FilterModePoint);
    sampling.readMode = as_float ? API(ReadModeNormalizedFloat) : API(ReadModeElementType);
    Texture made = 0;
    API(CreateTextureObject)(&made, &resource, &sampling, nullptr);
    return made;
}

int main() {
    float values[2][4] = {{0, 1, 2, 3}, {10, 11, 12, 13}};
    signed char bytes[] = {0, 127, -128, 5, 9, 9};
    auto floats = API(CreateChannelDesc)<float>();
    auto clamp = API(AddressModeClamp);

    API(ResourceDesc)
    linear = {API(ResourceTypeLinear)}, pitched = {API(ResourceTypePitch2D)}, flat = {}, cube = {};
    linear.res.linear = {nullptr, API(CreateChannelDesc) < char2>(), 4};
    API(Malloc)(&linear.res.linear.devPtr, sizeof bytes);
    API(Memcpy)(linear.res.linear.devPtr, bytes, sizeof bytes, API(MemcpyHostToDevice));
    auto& rows = pitched.res.pitch2D = {nullptr, floats, 4, 2, 0};
    API(MallocPitch)(&rows.devPtr, &rows.pitchInBytes, 16, 2);
    API(Memcpy2D)(rows.devPtr, rows.pitchInBytes, values, 16, 16, 2, API(MemcpyHostToDevice));
    API(MallocArray)(&flat.res.array.array, &floats, 4, 2, API(ArraySurfaceLoadStore));
    API(Memcpy2DToArray)(flat.res.array.array, 0, 0, values, 16, 16, 2, API(MemcpyHostToDevice));
    API(Malloc3DArray)(&cube.res.array.array, &floats, {2, 2, 2});
    API(Memcpy3DParms) copy = {};
    copy.srcPtr = {values, 8, 2, 2}, copy.dstArray = cube.res.array.array;
    copy.extent = {2, 2, 2}, copy.kind = API(MemcpyHostToDevice);
    API(Memcpy3D)(&copy);

    fetch<<<1, 1>>>({make(linear, clamp), make(linear, clamp, false, false, true),
                     make(flat, API(AddressModeWrap)), make(flat, API(AddressModeWrap), true),
                     make(flat, API(AddressModeMirror), true), make(pitched, API(AddressModeBorder)),
                     make(pitched, clamp, false, true), make(cube, clamp, false, true)});

    API(SurfaceObject_t) surface;
    API(CreateSurfaceObject)(&surface, &flat);
    paint<<<1, 1>>>(surface);
    API(Memcpy2DFromArray)(values, 16, flat.res.array.array, 0, 0, 16, 2, API(MemcpyDeviceToHost));
    EXPECT(values[1][0] == -12 && values[0][3] == 3);
    API(BindTextureToArray)(reference, flat.res.array.array);
    fetch_by_reference<<<1, 1>>>();
    EXPECT(API(GetLastError)() == API(Success) && API(FreeArray)(flat.res.array.array) == API(Success));

    rows.desc = API(CreateChannelDesc)<int>();
    EXPECT(!make(pitched, clamp, false, true) &&
           API(GetLastError)() != API(Success));  // integers can't be filtered
    return finish();
}
