// Reading textures, and reading and writing surfaces, in device code.
#pragma once
#include "textures.h"

namespace porter_runtime {

// What a texture or surface handle stands for.
struct Image {
    char* data;
    size_t element_bytes, pitch, size[3];
    Channels channels;
    PORTER_API(TextureDesc) sampling;
    PORTER_API(ResourceDesc) resource;
    bool reads_as_stored;
};

// Faults unless the handle is live.
const Image& image_of(unsigned long long handle);

// A channel holds a float's bits if it is read as one, and otherwise an extended integer.
struct Texel {
    uint32_t channel[4];
};

struct Coordinates {
    int dimensions;
    float along[3];
    int layer = 0;
};

Texel read_linear(const Image& image, long long index);
Texel sample(const Image& image, const Coordinates& at);
Texel gather(const Image& image, float x, float y, int channel);

// Null where the access lies outside and the mode drops it. `x` counts bytes.
char* surface_address(const Image& image, size_t bytes, int x, int y, int z,
                      PORTER_API(SurfaceBoundaryMode) mode);

template <class T> inline T texel_as(const Texel& texel) {
    using Element = typename Components<T>::Element;
    static_assert(sizeof(Element) <= 4, "textures hold channels of up to 32 bits");
    T result;
    for (unsigned i = 0; i < Components<T>::count; ++i)  // the low bytes come first
        __builtin_memcpy(reinterpret_cast<char*>(&result) + i * sizeof(Element), &texel.channel[i],
                         sizeof(Element));
    return result;
}

template <class T> inline T fetch_linear(const Image& image, int index) {
    bool same_type =
        sizeof(T) == image.element_bytes && 8 * sizeof(T) == image.channels.x * Components<T>::count;
    if (same_type && image.reads_as_stored && size_t(index) < image.size[0])
        return reinterpret_cast<const T*>(image.data)[index];
    return texel_as<T>(read_linear(image, index));
}

template <class T, PORTER_API(TextureReadMode) Mode, unsigned Count = Components<T>::count>
using Fetched = std::conditional_t<
    Mode == PORTER_API(ReadModeElementType), T,
    std::conditional_t<
        std::is_arithmetic<T>::value, float,
        std::conditional_t<Count == 1, float1, std::conditional_t<Count == 2, float2, float4>>>>;

}  // namespace porter_runtime

// Each function comes in three forms: on an object, on an object through a pointer, and on a reference.
#define PORTER_LIST(...) __VA_ARGS__
#define PORTER_FETCH_FORMS(name, parameters, arguments, ...)                                           \
    template <class T> inline T name(porter_runtime::TextureHandle handle, PORTER_LIST parameters) {   \
        const porter_runtime::Image& image = porter_runtime::image_of((unsigned long long)handle);     \
        return __VA_ARGS__;                                                                            \
    }                                                                                                  \
    template <class T> inline void name(T* result, porter_runtime::TextureHandle handle,               \
                                        PORTER_LIST parameters) {                                      \
        *result = name<T>(handle, PORTER_LIST arguments);                                              \
    }                                                                                                  \
    template <class T, int Type, PORTER_API(TextureReadMode) Mode>                                     \
    inline auto name(const texture<T, Type, Mode>& reference, PORTER_LIST parameters) {                \
        return name<porter_runtime::Fetched<T, Mode>>(reference.textureObject, PORTER_LIST arguments); \
    }
#define PORTER_SAMPLE(name, parameters, arguments, ...) \
    PORTER_FETCH_FORMS(name, parameters, arguments,     \
                       porter_runtime::texel_as<T>(porter_runtime::sample(image, {__VA_ARGS__})))

PORTER_FETCH_FORMS(tex1Dfetch, (int x), (x), porter_runtime::fetch_linear<T>(image, x))
PORTER_SAMPLE(tex1D, (float x), (x), 1, {x})
PORTER_SAMPLE(tex2D, (float x, float y), (x, y), 2, {x, y})
PORTER_SAMPLE(tex3D, (float x, float y, float z), (x, y, z), 3, {x, y, z})
PORTER_SAMPLE(tex1DLayered, (float x, int layer), (x, layer), 1, {x}, layer)
PORTER_SAMPLE(tex2DLayered, (float x, float y, int layer), (x, y, layer), 2, {x, y}, layer)

template <class T> inline T tex2Dgather(porter_runtime::TextureHandle handle, float x, float y,
                                        int channel = 0) {
    using namespace porter_runtime;
    return texel_as<T>(gather(image_of((unsigned long long)handle), x, y, channel));
}

// HIP's surface functions ignore the boundary mode. Its hardware drops what lies outside.
#ifdef PORTER_DIALECT_HIP
#define PORTER_BOUNDARY int = 0
#define PORTER_BOUNDARY_MODE hipBoundaryModeZero
#else
#define PORTER_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define PORTER_BOUNDARY_MODE mode
#endif
#define PORTER_SURFACE_ADDRESS(...)                                                                  \
    porter_runtime::surface_address(porter_runtime::image_of((unsigned long long)handle), sizeof(T), \
                                    __VA_ARGS__, PORTER_BOUNDARY_MODE)
#define PORTER_SURFACE(name, parameters, ...)                                                            \
    template <class T> inline T name##read(porter_runtime::SurfaceHandle handle, PORTER_LIST parameters, \
                                           PORTER_BOUNDARY) {                                            \
        const char* address = PORTER_SURFACE_ADDRESS(__VA_ARGS__);                                       \
        return address ? *reinterpret_cast<const T*>(address) : T();                                     \
    }                                                                                                    \
    template <class T> inline void name##read(T* result, porter_runtime::SurfaceHandle handle,           \
                                              PORTER_LIST parameters, PORTER_BOUNDARY) {                 \
        const char* address = PORTER_SURFACE_ADDRESS(__VA_ARGS__);                                       \
        *result = address ? *reinterpret_cast<const T*>(address) : T();                                  \
    }                                                                                                    \
    template <class T> inline void name##write(T value, porter_runtime::SurfaceHandle handle,            \
                                               PORTER_LIST parameters, PORTER_BOUNDARY) {                \
        if (char* address = PORTER_SURFACE_ADDRESS(__VA_ARGS__)) *reinterpret_cast<T*>(address) = value; \
    }
PORTER_SURFACE(surf1D, (int x), x, 0, 0)
PORTER_SURFACE(surf2D, (int x, int y), x, y, 0)
PORTER_SURFACE(surf3D, (int x, int y, int z), x, y, z)
PORTER_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
PORTER_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)

#undef PORTER_SURFACE
#undef PORTER_SURFACE_ADDRESS
#undef PORTER_BOUNDARY_MODE
#undef PORTER_BOUNDARY
#undef PORTER_SAMPLE
#undef PORTER_FETCH_FORMS
#undef PORTER_LIST
