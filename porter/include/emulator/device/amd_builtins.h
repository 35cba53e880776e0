// HIP's own intrinsics, and the builtins of AMD's compiler that programs call directly.
#pragma once
#ifdef PORTER_DIALECT_HIP
#include "control.h"
#include "integer_intrinsics.h"
#include "memory.h"
#include "simd_intrinsics.h"
#include "warp.h"

namespace porter_device {

template <class Word> inline Word extract_field(Word word, unsigned offset, unsigned width) {
    constexpr unsigned last = 8 * sizeof(Word) - 1;
    return word >> (offset & last) & low_bits(width & last);
}

template <class Word> inline Word insert_field(Word word, Word field, unsigned offset, unsigned width) {
    constexpr unsigned last = 8 * sizeof(Word) - 1;
    Word mask = Word(low_bits(width & last)) << (offset & last);
    return (word & ~mask) | (field << (offset & last) & mask);
}

template <class Word> inline Word add_dot(long long product, Word sum, bool clamp) {
    return clamp ? saturate<Word>(product + sum) : Word(product + sum);
}

template <class Part, class Word> inline Word packed_dot(Word x, Word y, Word sum, bool clamp) {
    long long product = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); ++i) product += part_of<Part>(x, i) * part_of<Part>(y, i);
    return add_dot(product, sum, clamp);
}

}  // namespace porter_device

inline unsigned __bitextract_u32(unsigned word, unsigned offset, unsigned width) {
    return porter_device::extract_field(word, offset, width);
}
inline uint64_t __bitextract_u64(uint64_t word, unsigned offset, unsigned width) {
    return porter_device::extract_field(word, offset, width);
}
inline unsigned __bitinsert_u32(unsigned word, unsigned field, unsigned offset, unsigned width) {
    return porter_device::insert_field(word, field, offset, width);
}
inline uint64_t __bitinsert_u64(uint64_t word, uint64_t field, unsigned offset, unsigned width) {
    return porter_device::insert_field(word, field, offset, width);
}
inline int __fns32(uint64_t mask, unsigned base, int offset) { return __fns(unsigned(mask), base, offset); }
inline int __fns64(uint64_t mask, unsigned base, int offset) {
    return porter_device::nth_set_bit(mask, 64, base & 63, offset);
}

inline uint64_t __lanemask_eq() { return 1ull << porter_engine::lane(); }
inline uint64_t __lanemask_lt() { return __lanemask_eq() - 1; }
inline uint64_t __lanemask_gt() {
    return porter_device::low_bits(porter_engine::wave_size()) & ~(__lanemask_lt() | __lanemask_eq());
}
inline unsigned __smid() { return 0; }

#define PORTER_MIXED_DOT(Vector, Part, Word)                                     \
    inline Word amd_mixed_dot(Vector x, Vector y, Word sum, bool clamp) {        \
        using namespace porter_device;                                           \
        return packed_dot<Part>(bits_as<Word>(x), bits_as<Word>(y), sum, clamp); \
    }
PORTER_MIXED_DOT(char4, int8_t, int)
PORTER_MIXED_DOT(uchar4, uint8_t, unsigned)
PORTER_MIXED_DOT(short2, int16_t, int)
PORTER_MIXED_DOT(ushort2, uint16_t, unsigned)
#undef PORTER_MIXED_DOT
inline int __builtin_amdgcn_sdot4(int x, int y, int sum, bool clamp) {
    return porter_device::packed_dot<int8_t>(x, y, sum, clamp);
}
inline unsigned __builtin_amdgcn_udot4(unsigned x, unsigned y, unsigned sum, bool clamp) {
    return porter_device::packed_dot<uint8_t>(x, y, sum, clamp);
}

inline unsigned __builtin_amdgcn_wavefrontsize() { return porter_engine::wave_size(); }
inline void __builtin_amdgcn_wave_barrier() { porter_engine::converge(0); }
inline void __builtin_amdgcn_s_barrier() { porter_engine::barrier(true); }
inline void __builtin_amdgcn_fence(int, const char*, ...) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __builtin_amdgcn_s_sleep(int) { porter_engine::pause(); }
inline void __builtin_amdgcn_s_waitcnt(int) {}
inline void __builtin_amdgcn_sched_barrier(int) {}
inline uint64_t __builtin_amdgcn_s_memtime() { return clock64(); }
inline uint64_t __builtin_amdgcn_s_memrealtime() { return clock64(); }
inline bool __builtin_amdgcn_is_shared(const void* address) { return porter_device::is_shared(address); }
inline bool __builtin_amdgcn_is_private(const void* address) { return porter_device::is_local(address); }

inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned sum) {
    return sum + __popc(mask & unsigned(__lanemask_lt()));
}
inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned sum) {
    return sum + __popc(mask & unsigned(__lanemask_lt() >> 32));
}
inline uint64_t __builtin_amdgcn_read_exec() { return porter_engine::converge(0).lanes; }
inline uint64_t __builtin_amdgcn_ballot_w64(bool vote) { return porter_engine::converge(vote).votes; }
inline unsigned __builtin_amdgcn_ballot_w32(bool vote) { return unsigned(__builtin_amdgcn_ballot_w64(vote)); }

inline int __builtin_amdgcn_readlane(int value, int lane) {
    return porter_warp::from_active_lane(value, lane);
}
inline int __builtin_amdgcn_readfirstlane(int value) {
    porter_engine::Gathered wave = porter_engine::converge(unsigned(value));
    return int(wave.values[__builtin_ctzll(wave.lanes)]);
}

// The permutes address lanes in bytes. Of several lanes that push to one place, the highest wins.
inline int __builtin_amdgcn_ds_bpermute(int source, int value) {
    return __builtin_amdgcn_readlane(value, source >> 2);
}
inline int __builtin_amdgcn_ds_permute(int destination, int value) {
    unsigned target = destination >> 2 & (porter_engine::wave_size() - 1);
    porter_engine::Gathered wave = porter_engine::converge(porter_device::joined(value, target));
    for (int lane = 63; lane >= 0; --lane) {
        if ((wave.lanes >> lane & 1) && wave.values[lane] >> 32 == porter_engine::lane())
            return int(wave.values[lane]);
    }
    return 0;
}

inline unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned shift) {
    return __funnelshift_r(low, high, shift);
}
inline unsigned __builtin_amdgcn_ubfe(unsigned word, unsigned offset, unsigned width) {
    return __bitextract_u32(word, offset, width);
}
inline float __builtin_amdgcn_rcpf(float x) { return 1 / x; }
inline float __builtin_amdgcn_rsqf(float x) { return 1 / __builtin_sqrtf(x); }
inline float __builtin_amdgcn_sqrtf(float x) { return __builtin_sqrtf(x); }
inline float __builtin_amdgcn_exp2f(float x) { return __builtin_exp2f(x); }
inline float __builtin_amdgcn_logf(float x) { return __builtin_log2f(x); }

#if !__has_builtin(__builtin_nontemporal_load)
template <class T> inline T __builtin_nontemporal_load(const T* address) { return *address; }
template <class T> inline void __builtin_nontemporal_store(porter_device::Exactly<T> value, T* address) {
    *address = value;
}
#endif
#if !__has_builtin(__builtin_bitreverse32)
inline uint32_t __builtin_bitreverse32(uint32_t x) { return __brev(x); }
inline uint64_t __builtin_bitreverse64(uint64_t x) { return __brevll(x); }
#endif
#endif
