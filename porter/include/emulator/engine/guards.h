// Memory that no program should touch, filled so that a write to it shows.
#pragma once
#include <stdint.h>
#include <string.h>

namespace porter_engine {

// Fills fresh memory for PORTER_POISON_FRESH. It makes a NaN of every floating-point type.
constexpr int poison_byte = 0xff;

// A NaN of every floating-point type, too. It differs between buffers, since a kernel that overruns its
// output often copies from its input's guard. As a double and as the first float it signals, so `+=` changes
// it.
inline uint64_t guard_pattern(uint64_t id) {
    return 0xfff1ff81ff81ff81u + (id % 7 << 48) + (id % 113 << 32) + (id % 61 << 16) + id % 109;
}

constexpr char writes_past_end[] = "something writes past the end of a device buffer";
constexpr char writes_before_start[] = "something writes before the start of a device buffer";

struct Guard {
    char* start;
    size_t bytes;
    uint64_t pattern;  // of each aligned word

    void fill() const {
        for (size_t at = 0; at < bytes && at < sizeof pattern; ++at) start[at] = expected(at);
        for (size_t done = sizeof pattern; done < bytes; done *= 2) {
            memcpy(start + done, start, done < bytes - done ? done : bytes - done);
        }
    }

    bool is_intact() const {
        for (size_t at = 0; at < bytes && at < sizeof pattern; ++at) {
            if (start[at] != expected(at)) return false;
        }
        return bytes <= sizeof pattern || !memcmp(start, start + sizeof pattern, bytes - sizeof pattern);
    }

    char expected(size_t at) const { return char(pattern >> uintptr_t(start + at) % sizeof pattern * 8); }
};

}  // namespace porter_engine
