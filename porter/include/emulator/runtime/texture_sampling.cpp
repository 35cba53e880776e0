// Addressing, filtering and format conversion, after the CUDA programming guide's appendix on texture
// fetching.
#include <math.h>

#include "../device/float16.h"
#include "textures.h"

namespace porter_runtime {
namespace {

using porter_device::bits_as;
using porter_device::greater;
using porter_device::lesser;

constexpr long long outside = -1;

long long clamped(long long index, long long size) { return lesser(greater(index, 0ll), size - 1); }

uint32_t decode_channel(const Image& image, const char* stored) {
    int bits = image.channels.x;
    uint32_t raw = 0;
    __builtin_memcpy(&raw, stored, bits / 8);
    if (bits == 32) return raw;
    if (image.channels.f == PORTER_API(ChannelFormatKindFloat))
        return bits_as<uint32_t>(porter_device::Binary16::widen(uint16_t(raw)));
    bool is_signed = image.channels.f == PORTER_API(ChannelFormatKindSigned);
    int value = is_signed ? int(raw << (32 - bits)) >> (32 - bits) : int(raw);
    if (image.reads_as_stored) return value;
    return bits_as<uint32_t>(greater(value / float(porter_device::low_bits(bits - is_signed)), -1.0f));
}

Texel read(const Image& image, const long long (&index)[3]) {
    if (index[0] == outside || index[1] == outside || index[2] == outside)
        return bits_as<Texel>(image.sampling.borderColor);
    const char* stored =
        image.data + (index[2] * image.size[1] + index[1]) * image.pitch + index[0] * image.element_bytes;
    Texel texel = {};
    for (size_t i = 0, step = image.channels.x / 8; i * step < image.element_bytes; ++i)
        texel.channel[i] = decode_channel(image, stored + i * step);
    return texel;
}

// Wrapping and mirroring apply only to normalised coordinates.
long long addressed(const Image& image, int axis, long long index) {
    long long size = image.size[axis];
    if (index >= 0 && index < size) return index;
    auto mode = image.sampling.addressMode[axis];
    if (mode == PORTER_API(AddressModeBorder)) return outside;
    if (mode == PORTER_API(AddressModeClamp) || !image.sampling.normalizedCoords) return clamped(index, size);
    long long phase = (index % (2 * size) + 2 * size) % (2 * size);
    if (phase < size) return phase;
    return mode == PORTER_API(AddressModeWrap) ? phase - size : 2 * size - 1 - phase;
}

// The texels on either side of a coordinate, and the weight of the second.
struct Neighbours {
    long long index[2];
    float weight;
};

Neighbours neighbours(const Image& image, int axis, float coordinate, bool filtered) {
    if (image.sampling.normalizedCoords) coordinate *= float(image.size[axis]);
    double position =
        coordinate != coordinate ? 0 : fmin(fmax(coordinate, -0x1p40), 0x1p40) - (filtered ? 0.5 : 0);
    auto before = static_cast<long long>(floor(position));
    // The hardware keeps eight fractional bits of the weight.
    float weight = float(floor((position - double(before)) * 256 + 0.5) / 256);
    return {{addressed(image, axis, before), addressed(image, axis, before + 1)}, weight};
}

}  // namespace

Texel read_linear(const Image& image, long long index) {
    return size_t(index) < image.size[0] ? read(image, {index, 0, 0}) : Texel{};
}

Texel sample(const Image& image, const Coordinates& at) {
    bool filtered = image.sampling.filterMode == PORTER_API(FilterModeLinear);
    Neighbours axes[3] = {{}, {}, {{clamped(at.layer, image.size[2])}, 0}};
    for (int axis = 0; axis < at.dimensions; ++axis)
        axes[axis] = neighbours(image, axis, at.along[axis], filtered);
    if (!filtered) return read(image, {axes[0].index[0], axes[1].index[0], axes[2].index[0]});

    float blend[4] = {};
    for (int corner = 0; corner < 1 << at.dimensions; ++corner) {
        long long index[3];
        float weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            bool second = corner >> axis & 1;
            index[axis] = axes[axis].index[second];
            weight *= second ? axes[axis].weight : 1 - axes[axis].weight;
        }
        if (weight == 0) continue;
        Texel texel = read(image, index);
        for (int i = 0; i < 4; ++i) blend[i] += weight * bits_as<float>(texel.channel[i]);
    }
    return bits_as<Texel>(blend);
}

Texel gather(const Image& image, float x, float y, int channel) {
    Neighbours across = neighbours(image, 0, x, true), down = neighbours(image, 1, y, true);
    auto corner = [&](int i, int j) {
        return read(image, {across.index[i], down.index[j], 0}).channel[channel & 3];
    };
    return {{corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)}};
}

char* surface_address(const Image& image, size_t bytes, int x, int y, int z,
                      PORTER_API(SurfaceBoundaryMode) mode) {
    if (x % int(bytes)) porter_engine::fault("a surface access is not aligned to its size");
    long long index[3] = {x / int(bytes), y, z};
    for (int axis = 0; axis < 3; ++axis) {
        long long size = axis ? image.size[axis] : image.pitch / bytes;
        if (index[axis] >= 0 && index[axis] < size) continue;
        if (mode == PORTER_API(BoundaryModeTrap)) porter_engine::fault("a surface access is out of range");
        if (mode == PORTER_API(BoundaryModeZero) || size == 0) return nullptr;
        index[axis] = clamped(index[axis], size);
    }
    return image.data + (index[2] * image.size[1] + index[1]) * image.pitch + index[0] * bytes;
}

}  // namespace porter_runtime
