// Copies and fills, in one to three dimensions.
#pragma once

namespace porter {

// One side of a copy or a fill.
struct Rows {
    const void* start;
    size_t pitch = 0, slice_pitch = 0;

    char* row(size_t y, size_t z) const { return (char*)start + y * pitch + z * slice_pitch; }
};

// Whether the rows lie in one allocation, or else in the program's own memory where that is allowed.
inline bool rows_fit(Rows rows, porterExtent size, bool needs_allocation) {
    const Allocation* memory = allocation_at(rows.start);
    if (!memory) return rows.start && !needs_allocation;
    const size_t room = memory->start + memory->bytes - rows.row(0, 0);
    const size_t last = rows.row(size.height - 1, size.depth - 1) - rows.row(0, 0);
    return (last < room && size.width <= room - last) || (memory->kind == Memory::registered && !needs_allocation);
}

// Joins rows and slices that follow each other without a gap on both sides.
inline porterExtent joined_rows(porterExtent size, Rows first, Rows second) {
    if (first.pitch != size.width || second.pitch != size.width) return size;
    const size_t slice = size.width * size.height;
    if (first.slice_pitch != slice || second.slice_pitch != slice) return {slice, 1, size.depth};
    return {slice * size.depth, 1, 1};
}

inline porterError_t copy_rows(Rows to, Rows from, porterExtent size, porterMemcpyKind kind, porterStream_t handle,
                               bool is_async) {
    return in_stream(handle, [&](porterStream_t stream) {
        if (unsigned(kind) > porterMemcpyDefault) return fail(porterErrorInvalidMemcpyDirection);
        if (!size.width || !size.height || !size.depth) return porterSuccess;
        if (size.height > 1 && (size.width > to.pitch || size.width > from.pitch))
            return fail(porterErrorInvalidPitchValue);
        const bool is_within = kind == porterMemcpyDeviceToDevice;
        if (!rows_fit(to, size, is_within || kind == porterMemcpyHostToDevice) ||
            !rows_fit(from, size, is_within || kind == porterMemcpyDeviceToHost))
            return fail(porterErrorInvalidValue);
        finish_before_exit();
        const porterExtent runs = joined_rows(size, to, from);
        for (size_t z = 0; z < runs.depth; ++z)
            for (size_t y = 0; y < runs.height; ++y)
                enqueue_copy(stream, to.row(y, z), from.row(y, z), runs.width, false);
        // The program may reuse pageable memory as soon as the call returns.
        if (!is_async || !allocation_at(to.start) || !allocation_at(from.start)) finish_stream(stream);
        if (!is_async) show_printed();
        PORTER_TRACED(porter_trace::copied(
            to.start, from.start, size.width, size.height, from.pitch, size.depth, from.slice_pitch));
        return porterSuccess;
    });
}

inline porterError_t fill_rows(Rows rows, int byte, porterExtent size, porterStream_t handle) {
    return in_stream(handle, [&](porterStream_t stream) {
        if (!size.width || !size.height || !size.depth) return porterSuccess;
        if ((size.height > 1 && size.width > rows.pitch) || !rows_fit(rows, size, true))
            return fail(porterErrorInvalidValue);
        finish_before_exit();
        const porterExtent runs = joined_rows(size, rows, rows);
        for (size_t z = 0; z < runs.depth; ++z)
            for (size_t y = 0; y < runs.height; ++y)
                enqueue_fill(stream, rows.row(y, z), (unsigned char)byte, runs.width);
        return porterSuccess;
    });
}

}  // namespace porter

inline porterError_t porterMemcpy(void* to, const void* from, size_t bytes, porterMemcpyKind kind) {
    return porter::copy_rows({to}, {from}, {bytes, 1, 1}, kind, nullptr, false);
}

inline porterError_t porterMemcpyAsync(void* to, const void* from, size_t bytes, porterMemcpyKind kind,
                                       porterStream_t stream = nullptr) {
    return porter::copy_rows({to}, {from}, {bytes, 1, 1}, kind, stream, true);
}

inline porterError_t porterMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                           porterStream_t stream = nullptr) {
    if (to_device != 0 || from_device != 0) return porter::fail(porterErrorInvalidDevice);
    return porterMemcpyAsync(to, from, bytes, porterMemcpyDeviceToDevice, stream);
}

inline porterError_t porterMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
    return porterMemcpyPeerAsync(to, to_device, from, from_device, bytes);
}

inline porterError_t porterMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                    size_t height, porterMemcpyKind kind) {
    return porter::copy_rows({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, nullptr, false);
}

inline porterError_t porterMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                         size_t height, porterMemcpyKind kind, porterStream_t stream = nullptr) {
    return porter::copy_rows({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, stream, true);
}

inline porterError_t porterMemsetAsync(void* start, int byte, size_t bytes, porterStream_t stream = nullptr) {
    return porter::fill_rows({start}, byte, {bytes, 1, 1}, stream);
}

inline porterError_t porterMemset(void* start, int byte, size_t bytes) { return porterMemsetAsync(start, byte, bytes); }

inline porterError_t porterMemset2DAsync(void* start, size_t pitch, int byte, size_t width, size_t height,
                                         porterStream_t stream = nullptr) {
    return porter::fill_rows({start, pitch}, byte, {width, height, 1}, stream);
}

inline porterError_t porterMemset2D(void* start, size_t pitch, int byte, size_t width, size_t height) {
    return porterMemset2DAsync(start, pitch, byte, width, height);
}

inline porterError_t porterMemset3DAsync(porterPitchedPtr block, int byte, porterExtent size,
                                         porterStream_t stream = nullptr) {
    return porter::fill_rows({block.ptr, block.pitch, block.pitch * block.ysize}, byte, size, stream);
}

inline porterError_t porterMemset3D(porterPitchedPtr block, int byte, porterExtent size) {
    return porterMemset3DAsync(block, byte, size);
}
