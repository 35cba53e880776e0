// Copies and sets. Every form becomes a box of slices, rows and bytes.
#include <string.h>

#include <algorithm>

#include "state.h"

using namespace porter_runtime;
using porter_engine::find;

namespace {

using Size = PORTER_API(Extent);  // the width counts bytes
using ConstArray = PORTER_API(Array_const_t);

constexpr Error invalid_pitch = PORTER_API(ErrorInvalidPitchValue);
constexpr Error invalid_direction = PORTER_API(ErrorInvalidMemcpyDirection);

// One side of a copy.
struct Place {
    char* start;
    size_t pitch, slice_pitch;

    Place(const void* start = nullptr, size_t pitch = 0, size_t slice_pitch = 0)
        : start(static_cast<char*>(const_cast<void*>(start))), pitch(pitch), slice_pitch(slice_pitch) {}

    char* row(size_t y, size_t z) const { return start + y * pitch + z * slice_pitch; }
};

bool is_empty(Size size) { return size.width == 0 || size.height == 0 || size.depth == 0; }

bool is_on_device(const void* address) {
    porter_engine::Extent extent = find(address);
    return extent.base && extent.kind != Memory::pinned;
}

bool host_can_read(const void* address) {
    return !is_on_device(address) || find(address).kind == Memory::managed;
}

// Memory that the runtime doesn't know is taken to be the host's, and its size on trust.
Error check(Place place, Size size, bool device_must_reach) {
    if (size.height > 1 && place.pitch < size.width) return invalid_pitch;
    if (!place.start) return invalid_value;
    porter_engine::Extent extent = find(place.start);
    if (!extent.base) return device_must_reach ? invalid_value : success;
    using Wide = unsigned __int128;
    Wide span = Wide(size.depth - 1) * place.slice_pitch + Wide(size.height - 1) * place.pitch + size.width;
    return span <= size_t(extent.base + extent.bytes - place.start) ? success : invalid_value;
}

void record_uploads(Place to, Size size) {
    if (!is_on_device(to.start)) return;
    bool dense = to.pitch == size.width;
    for (size_t z = 0; z < size.depth; ++z)
        for (size_t y = 0; y < (dense ? 1 : size.height); ++y)
            porter_engine::record_upload(to.row(y, z), size.width * (dense ? size.height : 1));
}

void copy_box(Place to, Place from, Size size) {
    bool reads_back = is_on_device(from.start) && host_can_read(to.start);
    for (size_t z = 0; reads_back && z < size.depth; ++z)
        porter_engine::record_readback(from.row(0, z), size.width, size.height, from.pitch);
    auto start = porter_engine::real_nanoseconds();
    for (size_t z = 0; z < size.depth; ++z)
        for (size_t y = 0; y < size.height; ++y) memmove(to.row(y, z), from.row(y, z), size.width);
    auto taken = porter_engine::real_nanoseconds() - start;
    if (bool to_device = is_on_device(to.start); to_device != is_on_device(from.start))
        porter_engine::record_transfer(to_device, size.width * size.height * size.depth, taken);
    record_uploads(to, size);
}

// A graph can outlive the memory that its nodes name.
void require_live(Place place, Size size, bool was_known) {
    if (check(place, size, was_known)) porter_engine::fault("a graph copies or sets memory that was freed");
}

bool reads_device(CopyKind kind) {
    return kind == PORTER_API(MemcpyDeviceToHost) || kind == PORTER_API(MemcpyDeviceToDevice);
}
bool writes_device(CopyKind kind) {
    return kind == PORTER_API(MemcpyHostToDevice) || kind == PORTER_API(MemcpyDeviceToDevice);
}

Error plan_box(Work& work, Place to, Place from, Size size, CopyKind kind) {
    if (unsigned(kind) > PORTER_API(MemcpyDefault)) return invalid_direction;
    work = {PORTER_API(GraphNodeTypeMemcpy), [] {}};
    if (is_empty(size)) return success;
    if (Error error = check(to, size, writes_device(kind))) return error;
    if (Error error = check(from, size, reads_device(kind))) return error;
    work.run = [=, knew_to = find(to.start).base != nullptr, knew_from = find(from.start).base != nullptr] {
        require_live(to, size, knew_to);
        require_live(from, size, knew_from);
        copy_box(to, from, size);
    };
    return success;
}

Error plan_fill(Work& work, Place to, Size size, uint32_t value, unsigned value_bytes) {
    work = {PORTER_API(GraphNodeTypeMemset), [] {}};
    if (is_empty(size)) return success;
    if (check(to, size, true) || uintptr_t(to.start) % value_bytes) return invalid_value;
    work.run = [=] {
        require_live(to, size, true);
        for (size_t z = 0; z < size.depth; ++z) {
            for (size_t y = 0; y < size.height; ++y) {
                char* row = to.row(y, z);
                if (value_bytes == 1) memset(row, value & 0xFF, size.width);
                if (value_bytes == 2) std::fill_n(reinterpret_cast<uint16_t*>(row), size.width / 2, value);
                if (value_bytes == 4) std::fill_n(reinterpret_cast<uint32_t*>(row), size.width / 4, value);
            }
        }
        record_uploads(to, size);
    };
    return success;
}

Error copy_on(Stream stream, Place to, Place from, Size size, CopyKind kind) {
    Work work;
    if (Error error = plan_box(work, to, from, size, kind)) return error;
    return enqueue(stream, work);
}

Error fill_on(Stream stream, Place to, Size size, int value) {
    Work work;
    if (Error error = plan_fill(work, to, size, value, 1)) return error;
    return enqueue(stream, work);
}

const ArrayStorage& storage(ConstArray array) { return *reinterpret_cast<const ArrayStorage*>(array); }

bool fits(size_t offset, size_t count, size_t limit) { return offset <= limit && count <= limit - offset; }

// The position's x counts bytes.
Error locate(Place& place, ConstArray array, PORTER_API(Pos) at, Size size) {
    if (!array) return invalid_value;
    const ArrayStorage& held = storage(array);
    if (!fits(at.x, size.width, held.pitch) || !fits(at.y, size.height, held.rows)) return invalid_value;
    if (!fits(at.z, size.depth, held.slices)) return invalid_value;
    place = {held.data, held.pitch, held.pitch * held.rows};
    place.start = place.row(at.y, at.z) + at.x;
    return success;
}

Error locate(Place& place, ConstArray array, PORTER_API(PitchedPtr) pointer, PORTER_API(Pos) at, Size size) {
    if (!array == !pointer.ptr) return invalid_value;
    if (array) return locate(place, array, {at.x * storage(array).element_bytes, at.y, at.z}, size);
    if (size.depth > 1 && pointer.ysize < size.height) return invalid_value;
    place = {pointer.ptr, pointer.pitch, pointer.pitch * pointer.ysize};
    place.start = place.row(at.y, at.z) + at.x;
    return success;
}

// The old array copies run on from one row into the next.
Error copy_along_rows(
    ConstArray array, size_t x, size_t y, Place linear, size_t bytes, CopyKind kind, bool inward) {
    if (!array || x >= storage(array).pitch) return invalid_value;
    const ArrayStorage& held = storage(array);
    size_t offset = y * held.pitch + x;
    if (y >= held.rows || !fits(offset, bytes, held.pitch * held.rows)) return invalid_value;
    Place inside = held.data + offset;
    return copy_on(0, inward ? inside : linear, inward ? linear : inside, {bytes, 1, 1}, kind);
}

}  // namespace

Error porter_runtime::plan_copy(Work& work, void* to, const void* from, size_t bytes, CopyKind kind) {
    return plan_box(work, to, from, {bytes, 1, 1}, kind);
}

Error porter_runtime::plan_copy(Work& work, const PORTER_API(Memcpy3DParms)& copy) {
    Size size = copy.extent;
    if (ConstArray array = copy.srcArray ? copy.srcArray : copy.dstArray)
        size.width *= storage(array).element_bytes;
    Place to, from;
    if (Error error = locate(to, copy.dstArray, copy.dstPtr, copy.dstPos, size)) return error;
    if (Error error = locate(from, copy.srcArray, copy.srcPtr, copy.srcPos, size)) return error;
    return plan_box(work, to, from, size, copy.kind);
}

Error porter_runtime::plan_set(Work& work, const PORTER_API(MemsetParams)& set) {
    if (set.elementSize != 1 && set.elementSize != 2 && set.elementSize != 4) return invalid_value;
    Size size = {set.width * set.elementSize, set.height, 1};
    return plan_fill(work, {set.dst, set.pitch}, size, set.value, set.elementSize);
}

Error porter_runtime::locate_symbol(void*& address, const void* symbol, size_t offset, size_t bytes) {
    porter_engine::Extent extent = find(symbol);
    bool is_variable = extent.kind == Memory::symbol || extent.kind == Memory::managed;
    if (!symbol || extent.base != symbol || !is_variable) return PORTER_API(ErrorInvalidSymbol);
    if (!fits(offset, bytes, extent.bytes)) return invalid_value;
    address = extent.base + offset;
    return success;
}

Error PORTER_API(MemcpyAsync)(void* to, const void* from, size_t bytes, CopyKind kind, Stream stream) {
    return call([&] { return copy_on(stream, to, from, {bytes, 1, 1}, kind); });
}

Error PORTER_API(MemcpyPeerAsync)(
    void* to, int to_device, const void* from, int from_device, size_t bytes, Stream stream) {
    if (to_device || from_device) return report(invalid_device);
    return PORTER_API(MemcpyAsync)(to, from, bytes, PORTER_API(MemcpyDeviceToDevice), stream);
}

Error PORTER_API(Memcpy2DAsync)(
    void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
    CopyKind kind, Stream stream) {
    return call(
        [&] { return copy_on(stream, {to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind); });
}

Error PORTER_API(Memcpy3DAsync)(const PORTER_API(Memcpy3DParms)* copy, Stream stream) {
    return call([&] {
        Work work;
        if (Error error = copy ? plan_copy(work, *copy) : invalid_value) return error;
        return enqueue(stream, work);
    });
}

Error PORTER_API(MemcpyToArray)(
    PORTER_API(Array_t) to, size_t x, size_t y, const void* from, size_t bytes, CopyKind kind) {
    return call([&] { return copy_along_rows(to, x, y, from, bytes, kind, true); });
}

Error PORTER_API(MemcpyFromArray)(
    void* to, ConstArray from, size_t x, size_t y, size_t bytes, CopyKind kind) {
    return call([&] { return copy_along_rows(from, x, y, to, bytes, kind, false); });
}

Error PORTER_API(Memcpy2DToArrayAsync)(
    PORTER_API(Array_t) to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
    CopyKind kind, Stream stream) {
    return call([&] {
        Place place;
        if (Error error = locate(place, to, {x, y, 0}, {width, height, 1})) return error;
        return copy_on(stream, place, {from, pitch}, {width, height, 1}, kind);
    });
}

Error PORTER_API(Memcpy2DFromArrayAsync)(
    void* to, size_t pitch, ConstArray from, size_t x, size_t y, size_t width, size_t height, CopyKind kind,
    Stream stream) {
    return call([&] {
        Place place;
        if (Error error = locate(place, from, {x, y, 0}, {width, height, 1})) return error;
        return copy_on(stream, {to, pitch}, place, {width, height, 1}, kind);
    });
}

Error PORTER_API(Memcpy2DArrayToArray)(
    PORTER_API(Array_t) to, size_t to_x, size_t to_y, ConstArray from, size_t from_x, size_t from_y,
    size_t width, size_t height, CopyKind kind) {
    Place place;
    if (Error error = locate(place, from, {from_x, from_y, 0}, {width, height, 1})) return report(error);
    return PORTER_API(Memcpy2DToArray)(to, to_x, to_y, place.start, place.pitch, width, height, kind);
}

Error PORTER_API(MemcpyToSymbolAsync)(
    const void* symbol, const void* from, size_t bytes, size_t offset, CopyKind kind, Stream stream) {
    return call([&] {
        void* to;
        if (Error error = locate_symbol(to, symbol, offset, bytes)) return error;
        if (!writes_device(kind) && kind != PORTER_API(MemcpyDefault)) return invalid_direction;
        return copy_on(stream, to, from, {bytes, 1, 1}, kind);
    });
}

Error PORTER_API(MemcpyFromSymbolAsync)(
    void* to, const void* symbol, size_t bytes, size_t offset, CopyKind kind, Stream stream) {
    return call([&] {
        void* from;
        if (Error error = locate_symbol(from, symbol, offset, bytes)) return error;
        if (!reads_device(kind) && kind != PORTER_API(MemcpyDefault)) return invalid_direction;
        return copy_on(stream, to, from, {bytes, 1, 1}, kind);
    });
}

Error PORTER_API(GetSymbolAddress)(void** address, const void* symbol) {
    return call([&] { return address ? locate_symbol(*address, symbol, 0, 0) : invalid_value; });
}

Error PORTER_API(GetSymbolSize)(size_t* bytes, const void* symbol) {
    return call([&] {
        void* address;
        if (Error error = locate_symbol(address, symbol, 0, 0)) return error;
        return give(bytes, find(address).bytes);
    });
}

Error PORTER_API(MemsetAsync)(void* to, int value, size_t bytes, Stream stream) {
    return call([&] { return fill_on(stream, to, {bytes, 1, 1}, value); });
}

Error PORTER_API(Memset2DAsync)(
    void* to, size_t pitch, int value, size_t width, size_t height, Stream stream) {
    return call([&] { return fill_on(stream, {to, pitch}, {width, height, 1}, value); });
}

Error PORTER_API(Memset3DAsync)(PORTER_API(PitchedPtr) to, int value, Size size, Stream stream) {
    return call([&] { return fill_on(stream, {to.ptr, to.pitch, to.pitch * to.ysize}, size, value); });
}

// The blocking forms use the default stream, which is idle again as soon as it has been given work.

Error PORTER_API(Memcpy)(void* to, const void* from, size_t bytes, CopyKind kind) {
    return PORTER_API(MemcpyAsync)(to, from, bytes, kind);
}

Error PORTER_API(MemcpyPeer)(void* to, int to_device, const void* from, int from_device, size_t bytes) {
    return PORTER_API(MemcpyPeerAsync)(to, to_device, from, from_device, bytes);
}

Error PORTER_API(Memcpy2D)(
    void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
    CopyKind kind) {
    return PORTER_API(Memcpy2DAsync)(to, to_pitch, from, from_pitch, width, height, kind);
}

Error PORTER_API(Memcpy3D)(const PORTER_API(Memcpy3DParms)* copy) { return PORTER_API(Memcpy3DAsync)(copy); }

Error PORTER_API(Memcpy2DToArray)(
    PORTER_API(Array_t) to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
    CopyKind kind) {
    return PORTER_API(Memcpy2DToArrayAsync)(to, x, y, from, pitch, width, height, kind);
}

Error PORTER_API(Memcpy2DFromArray)(
    void* to, size_t pitch, ConstArray from, size_t x, size_t y, size_t width, size_t height, CopyKind kind) {
    return PORTER_API(Memcpy2DFromArrayAsync)(to, pitch, from, x, y, width, height, kind);
}

Error PORTER_API(MemcpyToSymbol)(
    const void* symbol, const void* from, size_t bytes, size_t offset, CopyKind kind) {
    return PORTER_API(MemcpyToSymbolAsync)(symbol, from, bytes, offset, kind);
}

Error PORTER_API(MemcpyFromSymbol)(void* to, const void* symbol, size_t bytes, size_t offset, CopyKind kind) {
    return PORTER_API(MemcpyFromSymbolAsync)(to, symbol, bytes, offset, kind);
}

Error PORTER_API(Memset)(void* to, int value, size_t bytes) {
    return PORTER_API(MemsetAsync)(to, value, bytes);
}

Error PORTER_API(Memset2D)(void* to, size_t pitch, int value, size_t width, size_t height) {
    return PORTER_API(Memset2DAsync)(to, pitch, value, width, height);
}

Error PORTER_API(Memset3D)(PORTER_API(PitchedPtr) to, int value, Size size) {
    return PORTER_API(Memset3DAsync)(to, value, size);
}

#ifdef PORTER_DIALECT_HIP
Error hipMemcpyWithStream(void* to, const void* from, size_t bytes, CopyKind kind, Stream stream) {
    return hipMemcpyAsync(to, from, bytes, kind, stream);
}
#endif
