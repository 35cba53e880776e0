// Creating and destroying arrays, textures and surfaces.
#include "textures.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "state.h"

using namespace porter_runtime;

namespace {

using Array = PORTER_API(Array);
using Resource = PORTER_API(ResourceDesc);
using Sampling = PORTER_API(TextureDesc);

constexpr Error invalid_channels = PORTER_PICK(cudaErrorInvalidChannelDescriptor, hipErrorInvalidValue);
constexpr Error invalid_filter = PORTER_PICK(cudaErrorInvalidFilterSetting, hipErrorInvalidValue);

// Handles are numbered, so that those stored in device memory compare equal between runs. They start high so
// that an ordinary kernel argument isn't taken for one.
constexpr unsigned long long first_handle = 0x7e70'0000'0001;

std::vector<Image>& images() { return the<std::vector<Image>>(); }
std::set<const Array*>& arrays() { return the<std::set<const Array*>>(); }

template <class Handle> Image* find_image(Handle handle) {
    unsigned long long index = (unsigned long long)handle - first_handle;
    return index < images().size() && images()[index].data ? &images()[index] : nullptr;
}

// Zero unless there are one, two or four channels of one size that the hardware has.
size_t bytes_of(const Channels& c) {
    bool is_float = c.f == PORTER_API(ChannelFormatKindFloat);
    if (c.f == PORTER_API(ChannelFormatKindNone) || (c.x != 32 && c.x != 16 && (c.x != 8 || is_float)))
        return 0;
    if ((c.y && c.y != c.x) || (c.z && c.z != c.y) || c.w != c.z) return 0;
    return (c.x + c.y + c.z + c.w) / 8;
}

// The bytes from `data` to the end of its allocation.
size_t room_at(const void* data) {
    porter_engine::Extent extent = porter_engine::find(data);
    return extent.base ? extent.base + extent.bytes - static_cast<const char*>(data) : 0;
}

Error describe(Image& image, const Resource& resource) {
    auto shape = [&](void* data, const Channels& channels, size_t pitch, size_t width, size_t height,
                     size_t depth) {
        image = {static_cast<char*>(data),
                 bytes_of(channels),
                 pitch,
                 {width, height, depth},
                 channels,
                 {},
                 resource,
                 true};
        if (!image.element_bytes) return invalid_channels;
        return room_at(data) && width && height && width * image.element_bytes <= pitch ? success
                                                                                        : invalid_value;
    };
    switch (resource.resType) {
        case PORTER_API(ResourceTypeArray): {
            const Array* array = resource.res.array.array;
            if (!arrays().count(array)) return invalid_handle;
            return shape(array->data, array->channels, array->pitch, array->extent.width, array->rows,
                         array->slices);
        }
        case PORTER_API(ResourceTypeLinear): {
            const auto& linear = resource.res.linear;
            size_t element = bytes_of(linear.desc),
                   bytes = std::min(linear.sizeInBytes, room_at(linear.devPtr));
            return shape(linear.devPtr, linear.desc, bytes, element ? bytes / element : 0, 1, 1);
        }
        case PORTER_API(ResourceTypePitch2D): {
            const auto& pitched = resource.res.pitch2D;
            return shape(pitched.devPtr, pitched.desc, pitched.pitchInBytes, pitched.width, pitched.height,
                         1);
        }
        default: return invalid_value;
    }
}

template <class Handle> Error create(Handle* handle, const Resource& resource, const Sampling& sampling) {
    Image image;
    if (Error error = describe(image, resource)) return error;
    if (sampling.sRGB) unsupported("sRGB textures");
    bool is_float = image.channels.f == PORTER_API(ChannelFormatKindFloat);
    bool widens =
        image.channels.x < 32 && (is_float || sampling.readMode == PORTER_API(ReadModeNormalizedFloat));
    bool filters = sampling.filterMode == PORTER_API(FilterModeLinear)&& resource.resType !=
                   PORTER_API(ResourceTypeLinear);
    if (filters && !is_float && !widens) return invalid_filter;
    image.sampling = sampling;
    image.reads_as_stored = !widens;
    unsigned long long number = first_handle + images().size();
    images().push_back(image);
    porter_engine::record_handle(number, image.data);
    return give(handle, Handle(number));
}

template <class Handle> Error destroy(Handle handle) {
    Image* image = find_image(handle);
    if (image) image->data = nullptr;
    return image || !handle ? success : invalid_value;
}

Error bind_reference(size_t* offset, const textureReference* reference, const Resource& resource) {
    if (!reference) return invalid_value;
    if (offset) *offset = 0;
    Sampling sampling = {};
    std::copy_n(reference->addressMode, 3, sampling.addressMode);
    sampling.filterMode = reference->filterMode;
    sampling.readMode = reference->readMode;
    sampling.normalizedCoords = reference->normalized;
    return create(&reference->textureObject, resource, sampling);
}

}  // namespace

const Image& porter_runtime::image_of(unsigned long long handle) {
    const Image* image = find_image(handle);
    if (porter_engine::settings().replay) unsupported("replaying a launch that uses a texture or surface");
    if (!image) porter_engine::fault("the kernel used a texture or surface that doesn't exist");
    return *image;
}

Error PORTER_API(Malloc3DArray)(Array** array, const Channels* channels, PORTER_API(Extent) extent,
                                unsigned flags) {
    return call([&] {
        if (!array || !channels || !extent.width) return invalid_value;
        if (flags & PORTER_API(ArrayCubemap)) unsupported("cubemap textures");
        size_t element = bytes_of(*channels), pitch = element * extent.width;
        if (!element) return invalid_channels;
        size_t rows = std::max<size_t>(extent.height, 1), slices = std::max<size_t>(extent.depth, 1);
        if (double(element) * extent.width * rows * slices > porter_engine::device_capacity)
            return out_of_memory;
        auto data =
            static_cast<char*>(porter_engine::allocate(pitch * rows * slices, Memory::device, nullptr));
        if (!data) return out_of_memory;
        *array = new Array{{data, element, pitch, rows, slices}, *channels, extent, flags};
        arrays().insert(*array);
        return success;
    });
}

Error PORTER_API(MallocArray)(Array** array, const Channels* channels, size_t width, size_t height,
                              unsigned flags) {
    return PORTER_API(Malloc3DArray)(array, channels, {width, height, 0}, flags);
}

Error PORTER_API(FreeArray)(Array* array) {
    return call([&] {
        if (!arrays().erase(array)) return array ? invalid_value : success;
        if (room_at(array->data)) porter_engine::release(array->data);  // unless a reset has done so
        delete array;
        return success;
    });
}

Error PORTER_API(GetChannelDesc)(Channels* channels, const Array* array) {
    return call([&] { return arrays().count(array) ? give(channels, array->channels) : invalid_handle; });
}

Error PORTER_API(ArrayGetInfo)(Channels* channels, PORTER_API(Extent)* extent, unsigned* flags,
                               Array* array) {
    return call([&] {
        if (!arrays().count(array)) return invalid_handle;
        give(channels, array->channels);
        give(extent, array->extent);
        give(flags, array->flags);
        return success;
    });
}

Error PORTER_API(CreateTextureObject)(TextureHandle* handle, const Resource* resource,
                                      const Sampling* sampling, const PORTER_API(ResourceViewDesc)*) {
    return call([&] { return resource && sampling ? create(handle, *resource, *sampling) : invalid_value; });
}

Error PORTER_API(DestroyTextureObject)(TextureHandle handle) {
    return call([&] { return destroy(handle); });
}

Error PORTER_API(GetTextureObjectResourceDesc)(Resource* resource, TextureHandle handle) {
    return call(
        [&] { return find_image(handle) ? give(resource, find_image(handle)->resource) : invalid_value; });
}

Error PORTER_API(GetTextureObjectTextureDesc)(Sampling* sampling, TextureHandle handle) {
    return call(
        [&] { return find_image(handle) ? give(sampling, find_image(handle)->sampling) : invalid_value; });
}

Error PORTER_API(CreateSurfaceObject)(SurfaceHandle* handle, const Resource* resource) {
    return call([&] {
        bool is_array = resource && resource->resType == PORTER_API(ResourceTypeArray);
        return is_array ? create(handle, *resource, {}) : invalid_value;
    });
}

Error PORTER_API(DestroySurfaceObject)(SurfaceHandle handle) {
    return call([&] { return destroy(handle); });
}

Error PORTER_API(BindTexture)(size_t* offset, const textureReference* reference, const void* data,
                              const Channels* channels, size_t bytes) {
    if (!channels) return report(invalid_value);
    Resource resource = {PORTER_API(ResourceTypeLinear), {}};
    resource.res.linear = {const_cast<void*>(data), *channels, bytes};
    return call([&] { return bind_reference(offset, reference, resource); });
}

Error PORTER_API(BindTexture2D)(size_t* offset, const textureReference* reference, const void* data,
                                const Channels* channels, size_t width, size_t height, size_t pitch) {
    if (!channels) return report(invalid_value);
    Resource resource = {PORTER_API(ResourceTypePitch2D), {}};
    resource.res.pitch2D = {const_cast<void*>(data), *channels, width, height, pitch};
    return call([&] { return bind_reference(offset, reference, resource); });
}

Error PORTER_API(BindTextureToArray)(const textureReference* reference, const Array* array, const Channels*) {
    Resource resource = {PORTER_API(ResourceTypeArray), {{const_cast<Array*>(array)}}};
    return call([&] { return bind_reference(nullptr, reference, resource); });
}

Error PORTER_API(UnbindTexture)(const textureReference* reference) {
    return call(
        [&] { return reference ? destroy(std::exchange(reference->textureObject, {})) : invalid_value; });
}
