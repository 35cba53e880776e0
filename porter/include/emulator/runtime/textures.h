// Arrays, textures and surfaces, as the host describes and creates them.
#pragma once
#include "../device/vector_types.h"
#include "types.h"

enum PORTER_API(ChannelFormatKind) {
    PORTER_API(ChannelFormatKindSigned),
    PORTER_API(ChannelFormatKindUnsigned),
    PORTER_API(ChannelFormatKindFloat),
    PORTER_API(ChannelFormatKindNone),
};

struct PORTER_API(ChannelFormatDesc) {
    int x, y, z, w;
    PORTER_API(ChannelFormatKind) f;
};

enum PORTER_API(TextureAddressMode) {
    PORTER_API(AddressModeWrap),
    PORTER_API(AddressModeClamp),
    PORTER_API(AddressModeMirror),
    PORTER_API(AddressModeBorder),
};
enum PORTER_API(TextureFilterMode) { PORTER_API(FilterModePoint), PORTER_API(FilterModeLinear) };
enum PORTER_API(TextureReadMode) { PORTER_API(ReadModeElementType), PORTER_API(ReadModeNormalizedFloat) };

enum PORTER_API(SurfaceBoundaryMode) {
    PORTER_API(BoundaryModeZero) = 0,
    PORTER_API(BoundaryModeClamp) = PORTER_PICK(1, 2),
    PORTER_API(BoundaryModeTrap) = PORTER_PICK(2, 1),
};

enum PORTER_API(ResourceType) {
    PORTER_API(ResourceTypeArray),
    PORTER_API(ResourceTypeMipmappedArray),
    PORTER_API(ResourceTypeLinear),
    PORTER_API(ResourceTypePitch2D),
};

constexpr unsigned PORTER_API(ArrayDefault) = 0, PORTER_API(ArrayLayered) = 1,
                   PORTER_API(ArraySurfaceLoadStore) = 2, PORTER_API(ArrayCubemap) = 4,
                   PORTER_API(ArrayTextureGather) = 8;
constexpr int PORTER_API(TextureType1D) = 1, PORTER_API(TextureType2D) = 2, PORTER_API(TextureType3D) = 3,
              PORTER_API(TextureType1DLayered) = 0xf1, PORTER_API(TextureType2DLayered) = 0xf2;

using PORTER_API(TextureObject_t) = PORTER_PICK(unsigned long long, struct __hip_texture*);
using PORTER_API(SurfaceObject_t) = PORTER_PICK(unsigned long long, struct __hip_surface*);

struct PORTER_API(ResourceDesc) {
    PORTER_API(ResourceType) resType;
    union {
        struct {
            PORTER_API(Array_t) array;
        } array;
        struct {
            void* devPtr;
            PORTER_API(ChannelFormatDesc) desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void* devPtr;
            PORTER_API(ChannelFormatDesc) desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
};

struct PORTER_API(TextureDesc) {
    PORTER_API(TextureAddressMode) addressMode[3];
    PORTER_API(TextureFilterMode) filterMode;
    PORTER_API(TextureReadMode) readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    PORTER_API(TextureFilterMode) mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
#ifndef PORTER_DIALECT_HIP
    int disableTrilinearOptimization, seamlessCubemap;
#endif
};

// Views are left incomplete, since nothing here honours one.
struct PORTER_API(ResourceViewDesc);

namespace porter_runtime {
using Channels = PORTER_API(ChannelFormatDesc);
using TextureHandle = PORTER_API(TextureObject_t);
using SurfaceHandle = PORTER_API(SurfaceObject_t);

// Describes a scalar as Packed describes a vector.
template <class T, class = void> struct Components {
    using Element = T;
    static constexpr unsigned count = 1;
};
template <class T> struct Components<T, std::void_t<typename porter_engine::Packed<T>::Element>>
    : porter_engine::Packed<T> {};

constexpr Channels channels_of(unsigned count, int bits, PORTER_API(ChannelFormatKind) kind) {
    return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

template <class T> Channels channels_for() {
    using Parts = Components<T>;
    using Element = typename Parts::Element;
    if constexpr (std::is_arithmetic<Element>::value) {
        auto kind = std::is_floating_point<Element>::value ? PORTER_API(ChannelFormatKindFloat)
                    : std::is_signed<Element>::value       ? PORTER_API(ChannelFormatKindSigned)
                                                           : PORTER_API(ChannelFormatKindUnsigned);
        if (sizeof(Element) <= 4 && Parts::count != 3)
            return channels_of(Parts::count, 8 * sizeof(Element), kind);
    }
    return {0, 0, 0, 0, PORTER_API(ChannelFormatKindNone)};
}

}  // namespace porter_runtime

struct PORTER_API(Array) : porter_runtime::ArrayStorage {
    porter_runtime::Channels channels;
    PORTER_API(Extent) extent;
    unsigned flags;
};

inline porter_runtime::Channels PORTER_API(CreateChannelDesc)(int x, int y, int z, int w,
                                                              PORTER_API(ChannelFormatKind) kind) {
    return {x, y, z, w, kind};
}

template <class T> porter_runtime::Channels PORTER_API(CreateChannelDesc)() {
    return porter_runtime::channels_for<T>();
}

#define PORTER_HALF_CHANNELS(name, count)                                                  \
    inline porter_runtime::Channels PORTER_API(name)() {                                   \
        return porter_runtime::channels_of(count, 16, PORTER_API(ChannelFormatKindFloat)); \
    }
PORTER_HALF_CHANNELS(CreateChannelDescHalf, 1)
PORTER_HALF_CHANNELS(CreateChannelDescHalf1, 1)
PORTER_HALF_CHANNELS(CreateChannelDescHalf2, 2)
PORTER_HALF_CHANNELS(CreateChannelDescHalf4, 4)
#undef PORTER_HALF_CHANNELS

PORTER_CALL PORTER_API(MallocArray)(PORTER_API(Array_t)* array, const porter_runtime::Channels* channels,
                                    size_t width, size_t height = 0, unsigned flags = 0);
PORTER_CALL PORTER_API(Malloc3DArray)(PORTER_API(Array_t)* array, const porter_runtime::Channels* channels,
                                      PORTER_API(Extent) extent, unsigned flags = 0);
PORTER_CALL PORTER_API(FreeArray)(PORTER_API(Array_t) array);
PORTER_CALL PORTER_API(GetChannelDesc)(porter_runtime::Channels* channels, PORTER_API(Array_const_t) array);
PORTER_CALL PORTER_API(ArrayGetInfo)(porter_runtime::Channels* channels, PORTER_API(Extent)* extent,
                                     unsigned* flags, PORTER_API(Array_t) array);

PORTER_CALL PORTER_API(CreateTextureObject)(porter_runtime::TextureHandle* handle,
                                            const PORTER_API(ResourceDesc)* resource,
                                            const PORTER_API(TextureDesc)* sampling,
                                            const PORTER_API(ResourceViewDesc)* view);
PORTER_CALL PORTER_API(DestroyTextureObject)(porter_runtime::TextureHandle handle);
PORTER_CALL PORTER_API(GetTextureObjectResourceDesc)(PORTER_API(ResourceDesc)* resource,
                                                     porter_runtime::TextureHandle handle);
PORTER_CALL PORTER_API(GetTextureObjectTextureDesc)(PORTER_API(TextureDesc)* sampling,
                                                    porter_runtime::TextureHandle handle);
PORTER_CALL PORTER_API(CreateSurfaceObject)(porter_runtime::SurfaceHandle* handle,
                                            const PORTER_API(ResourceDesc)* resource);
PORTER_CALL PORTER_API(DestroySurfaceObject)(porter_runtime::SurfaceHandle handle);

// Texture references, which CUDA 12 dropped. Binding one makes an object from its settings at that moment.
struct textureReference {
    int normalized;
    PORTER_API(TextureFilterMode) filterMode;
    PORTER_API(TextureAddressMode) addressMode[3];
    porter_runtime::Channels channelDesc;
    PORTER_API(TextureReadMode) readMode;
    mutable porter_runtime::TextureHandle textureObject;
};

template <class T, int Type = 1, PORTER_API(TextureReadMode) Mode = PORTER_API(ReadModeElementType)>
struct texture : textureReference {
    texture(int is_normalized = 0, PORTER_API(TextureFilterMode) filter = PORTER_API(FilterModePoint),
            PORTER_API(TextureAddressMode) edges = PORTER_API(AddressModeClamp),
            porter_runtime::Channels channels = porter_runtime::channels_for<T>())
        : textureReference{is_normalized, filter, {edges, edges, edges}, channels, Mode, {}} {}
};

PORTER_CALL PORTER_API(BindTexture)(size_t* offset, const textureReference* reference, const void* data,
                                    const porter_runtime::Channels* channels, size_t bytes = ~0u);
PORTER_CALL PORTER_API(BindTexture2D)(size_t* offset, const textureReference* reference, const void* data,
                                      const porter_runtime::Channels* channels, size_t width, size_t height,
                                      size_t pitch);
PORTER_CALL PORTER_API(BindTextureToArray)(const textureReference* reference, PORTER_API(Array_const_t) array,
                                           const porter_runtime::Channels* channels);
PORTER_CALL PORTER_API(UnbindTexture)(const textureReference* reference);

inline auto PORTER_API(BindTexture)(size_t* offset, const textureReference& reference, const void* data,
                                    const porter_runtime::Channels& channels, size_t bytes = ~0u) {
    return PORTER_API(BindTexture)(offset, &reference, data, &channels, bytes);
}
inline auto PORTER_API(BindTexture)(size_t* offset, const textureReference& reference, const void* data,
                                    size_t bytes = ~0u) {
    return PORTER_API(BindTexture)(offset, reference, data, reference.channelDesc, bytes);
}
inline auto PORTER_API(BindTexture2D)(size_t* offset, const textureReference& reference, const void* data,
                                      const porter_runtime::Channels& channels, size_t width, size_t height,
                                      size_t pitch) {
    return PORTER_API(BindTexture2D)(offset, &reference, data, &channels, width, height, pitch);
}
inline auto PORTER_API(BindTexture2D)(size_t* offset, const textureReference& reference, const void* data,
                                      size_t width, size_t height, size_t pitch) {
    return PORTER_API(BindTexture2D)(offset, reference, data, reference.channelDesc, width, height, pitch);
}
inline auto PORTER_API(BindTextureToArray)(const textureReference& reference, PORTER_API(Array_const_t) array,
                                           const porter_runtime::Channels& channels = {}) {
    return PORTER_API(BindTextureToArray)(&reference, array, &channels);
}
inline auto PORTER_API(UnbindTexture)(const textureReference& reference) {
    return PORTER_API(UnbindTexture)(&reference);
}

#include "texture_fetches.h"
