// Barriers, and the functions that exchange values within a warp or wavefront.
#pragma once
#include <stdint.h>
#include <string.h>

#include <type_traits>

#include "../engine/kernel.h"

__attribute__((always_inline)) inline void __syncthreads() { porter_engine::wait_at_barrier(); }
inline int __syncthreads_count(int predicate) { return porter_engine::barrier(predicate != 0).agreed; }
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

namespace porter_warp {

using porter_engine::converge;
using porter_engine::Gathered;
using porter_engine::lane;
using porter_engine::meet;
using porter_engine::wave_size;

// The vendors overload on int and wider types, so narrower integers arrive as int.
template <class T, bool = std::is_integral_v<T> || std::is_enum_v<T>> struct Promotion {
    using Type = T;
};
template <class T> struct Promotion<T, true> {
    using Type = decltype(+T());
};
template <class T> using Promoted = typename Promotion<T>::Type;

template <class T, class Exchange> T exchange_words(T value, unsigned source, Exchange exchange) {
    uint64_t words[(sizeof(T) + 7) / 8] = {};
    memcpy(words, static_cast<const void*>(&value), sizeof value);
    for (uint64_t& word : words) word = exchange(word).values[source & (wave_size() - 1)];
    memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
}

template <class T> T from_lane(uint64_t mask, T value, unsigned source) {
    return exchange_words(value, source, [mask](uint64_t word) { return meet(mask, word); });
}

template <class T> T from_active_lane(T value, unsigned source) { return exchange_words(value, source, converge); }

// A width splits the wave into segments. A lane whose source is outside its segment keeps its own value.
inline unsigned indexed(int source, int width) { return (lane() & ~(width - 1)) | (source & (width - 1)); }
inline unsigned above(unsigned delta, int width) { return (lane() & (width - 1)) < delta ? lane() : lane() - delta; }
inline unsigned below(unsigned delta, int width) {
    return (lane() & (width - 1)) + uint64_t(delta) >= unsigned(width) ? lane() : lane() + delta;
}
inline unsigned across(int bits, int width) {
    unsigned source = lane() ^ bits;
    return source >= (lane() & ~(width - 1)) + width ? lane() : source;
}

template <class T> uint64_t bits_of(T value) {
    static_assert(sizeof value <= sizeof(uint64_t), "warp functions compare values of up to 64 bits");
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

inline uint64_t lanes_like_mine(const Gathered& gathered) {
    uint64_t alike = 0;
    for (unsigned other = 0; other < wave_size(); ++other) {
        alike |= uint64_t(gathered.values[other] == gathered.values[lane()]) << other;
    }
    return alike & gathered.lanes;
}

inline bool all_alike(const Gathered& gathered) { return lanes_like_mine(gathered) == gathered.lanes; }

template <class T, class Combine> T fold(uint64_t mask, T value, Combine combine) {
    Gathered gathered = meet(mask, uint64_t(value));
    for (uint64_t others = gathered.lanes & ~(uint64_t(1) << lane()); others; others &= others - 1) {
        value = combine(value, T(gathered.values[__builtin_ctzll(others)]));
    }
    return value;
}

#ifdef PORTER_DIALECT_HIP
using Lanes = unsigned long long;

// HIP refuses a 32-bit mask, which would leave out half of a wavefront.
struct Mask {
    Lanes lanes;
    template <class T> Mask(T mask) : lanes(mask) {
        static_assert(sizeof(T) == sizeof(Lanes), "the mask of a HIP warp function must have 64 bits");
        if (wave_size() == 32) lanes &= 0xffffffffu;
    }
    operator Lanes() const { return lanes; }
};
inline unsigned distance(unsigned lanes) { return lanes; }
#else
using Lanes = unsigned;
using Mask = unsigned;

// PTX reads five bits of it.
inline unsigned distance(unsigned lanes) { return lanes & 31; }
#endif

}  // namespace porter_warp

#ifdef PORTER_DIALECT_HIP
// The rewriter declares warpSize for the units that use it, so that the others serve both widths.
inline unsigned __lane_id() { return porter_engine::lane(); }
inline void __syncwarp() { porter_engine::converge(0); }
inline void __syncwarp(porter_warp::Mask mask) { porter_engine::meet(mask, 0); }
inline unsigned long long __ballot64(int predicate) { return porter_engine::converge(predicate != 0).votes; }

template <class T> unsigned long long __match_any(T value) {
    return porter_warp::lanes_like_mine(porter_engine::converge(porter_warp::bits_of(value)));
}

template <class T> unsigned long long __match_all(T value, int* agreed) {
    porter_engine::Gathered gathered = porter_engine::converge(porter_warp::bits_of(value));
    *agreed = porter_warp::all_alike(gathered);
    return *agreed ? gathered.lanes : 0;
}
#else
constexpr int warpSize = 32;
inline void __syncwarp(unsigned mask = 0xffffffffu) { porter_engine::meet(mask, 0); }
inline int __uni_sync(unsigned mask, int predicate) {
    return porter_warp::all_alike(porter_engine::meet(mask, predicate != 0));
}
#endif

#define PORTER_SHUFFLE(name, Operand, source)                                                                   \
    template <class T> porter_warp::Promoted<T> name(T value, Operand operand, int width = porter_warp::wave_size()) { \
        return porter_warp::from_active_lane<porter_warp::Promoted<T>>(                                         \
            value, porter_warp::source(porter_warp::distance(operand), width));                                 \
    }                                                                                                           \
    template <class T>                                                                                          \
    porter_warp::Promoted<T> name##_sync(porter_warp::Mask mask, T value, Operand operand,                      \
                                         int width = porter_warp::wave_size()) {                                \
        return porter_warp::from_lane<porter_warp::Promoted<T>>(                                                \
            mask, value, porter_warp::source(porter_warp::distance(operand), width));                           \
    }
PORTER_SHUFFLE(__shfl, int, indexed)
PORTER_SHUFFLE(__shfl_up, unsigned, above)
PORTER_SHUFFLE(__shfl_down, unsigned, below)
PORTER_SHUFFLE(__shfl_xor, int, across)
#undef PORTER_SHUFFLE

inline porter_warp::Lanes __activemask() { return porter_engine::converge(0).lanes; }
inline porter_warp::Lanes __ballot(int predicate) { return porter_engine::converge(predicate != 0).votes; }
inline int __any(int predicate) { return __ballot(predicate) != 0; }
inline int __all(int predicate) { return __ballot(!predicate) == 0; }

inline porter_warp::Lanes __ballot_sync(porter_warp::Mask mask, int predicate) {
    return porter_engine::meet(mask, predicate != 0).votes;
}
inline int __any_sync(porter_warp::Mask mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(porter_warp::Mask mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }

template <class T> porter_warp::Lanes __match_any_sync(porter_warp::Mask mask, T value) {
    return porter_warp::lanes_like_mine(porter_engine::meet(mask, porter_warp::bits_of(value)));
}

template <class T> porter_warp::Lanes __match_all_sync(porter_warp::Mask mask, T value, int* agreed) {
    *agreed = porter_warp::all_alike(porter_engine::meet(mask, porter_warp::bits_of(value)));
    return *agreed ? porter_warp::Lanes(mask) : 0;
}

#define PORTER_REDUCE(name, T, combined)                                    \
    inline T __reduce_##name##_sync(porter_warp::Mask mask, T value) {      \
        return porter_warp::fold(mask, value, [](T a, T b) { return combined; }); \
    }
PORTER_REDUCE(add, int, a + b)
PORTER_REDUCE(min, int, a < b ? a : b)
PORTER_REDUCE(max, int, a < b ? b : a)
PORTER_REDUCE(add, unsigned, a + b)
PORTER_REDUCE(min, unsigned, a < b ? a : b)
PORTER_REDUCE(max, unsigned, a < b ? b : a)
PORTER_REDUCE(and, unsigned, a & b)
PORTER_REDUCE(or, unsigned, a | b)
PORTER_REDUCE(xor, unsigned, a ^ b)
#undef PORTER_REDUCE
