// What lowered inline PTX calls. This file has the instructions that touch memory or other threads.
#pragma once
#ifndef PORTER_DIALECT_HIP
#include "atomics.h"
#include "control.h"
#include "memory.h"
#include "ptx_arithmetic.h"
#include "warp.h"

namespace porter_ptx {

template <class With> inline char* pointer(Register address) {
    bool in_window = With::has(Mod::shared) && address + (1ull << 32) < 3ull << 32;
    return in_window ? static_cast<char*>(from_shared_window(address)) : reinterpret_cast<char*>(address);
}

template <class T, class With> inline T* element(Register address, unsigned index = 0) {
    char* start = pointer<With>(address);
    if (uintptr_t(start) % sizeof(T)) porter_engine::fault("inline PTX used a misaligned address");
    return reinterpret_cast<T*>(start) + index;
}

template <class T, class With> inline Register cvta(Register address) {
    if (!With::has(Mod::shared)) return address;
    return With::has(Mod::to) ? to_shared_window(reinterpret_cast<void*>(address))
                              : bits(pointer<With>(address));
}

// A vector is read with no switch of threads between its elements.
template <class T, class With> inline Register ld(Register address, unsigned index) {
    if (index == 0 && With::has(Mod::volatile_, Mod::relaxed, Mod::acquire, Mod::cg, Mod::cv)) poll();
    return bits(*element<T, With>(address, index));
}
template <class T, class With> inline void st(Register address, unsigned index, Register value) {
    *element<T, With>(address, index) = as<T>(value);
}

template <class T, class With> inline Register atom(Register address, Register value, Register swapped = 0) {
    T* place = element<T, With>(address);
    Register old = bits(*place), result = value;
    if constexpr (With::has(Mod::add)) result = add<T, With>(old, value);
    if constexpr (With::has(Mod::min)) result = min<T, With>(old, value);
    if constexpr (With::has(Mod::max)) result = max<T, With>(old, value);
    if (With::has(Mod::and_)) result = old & value;
    if (With::has(Mod::or_)) result = old | value;
    if (With::has(Mod::xor_)) result = old ^ value;
    if (With::has(Mod::inc)) result = updated<Update::Inc>(u32(old), u32(value));
    if (With::has(Mod::dec)) result = updated<Update::Dec>(u32(old), u32(value));
    if (With::has(Mod::cas)) result = same_bits(*place, as<T>(value)) ? swapped : old;
    return bits(replace(place, as<T>(result)));
}
template <class T, class With> inline void red(Register address, Register value) {
    atom<T, With>(address, value);
}

// The copy is complete at once. Bytes beyond those read are zero.
inline void cp_async(Register to, Register from, Register bytes, Register read = 16) {
    char* target = pointer<Mods<Mod::shared>>(to);
    memset(target, 0, bytes);
    if (u32(read)) memcpy(target, reinterpret_cast<void*>(from), lesser<size_t>(bytes, u32(read)));
}

inline void bar(Register number) {
    if (u32(number) != 0) porter_engine::unsupported("named barriers");
    __syncthreads();
}

template <class With> inline porter_engine::Gathered exchange(Register mask, Register value) {
    return With::has(Mod::sync) ? porter_engine::meet(u32(mask), value) : porter_engine::converge(value);
}

template <class T, class With> inline Flagged shfl(Register value, Register operand, Register limits,
                                                   Register mask = 0) {
    int lane = porter_engine::lane(), offset = operand & 31, segment = limits >> 8 & 31;
    int first = lane & segment, bound = first | (limits & 31 & ~segment);
    int source = With::has(Mod::up)     ? lane - offset
                 : With::has(Mod::down) ? lane + offset
                 : With::has(Mod::bfly) ? lane ^ offset
                                        : first | (offset & ~segment);
    bool in_range = With::has(Mod::up) ? source >= bound : source <= bound;
    return {exchange<With>(mask, u32(value)).values[in_range ? source : lane], in_range};
}

template <class T, class With> inline Register vote(Register predicate, Register mask = 0) {
    porter_engine::Gathered warp = exchange<With>(mask, predicate != 0);
    if (With::has(Mod::ballot)) return warp.votes;
    if (With::has(Mod::any)) return warp.votes != 0;
    return warp.votes == warp.lanes || (With::has(Mod::uni) && warp.votes == 0);
}

template <class T, class With> inline Register activemask() { return __activemask(); }
template <class T, class With> inline void nanosleep(Register) { porter_engine::pause(); }

// Special registers.

inline Register laneid() { return porter_engine::lane(); }
inline Register warpid() { return porter_engine::thread_rank() / 32; }
inline Register lanemask_eq() { return 1u << laneid(); }
inline Register lanemask_lt() { return lanemask_eq() - 1; }
inline Register lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline Register lanemask_ge() { return u32(~lanemask_lt()); }
inline Register lanemask_gt() { return u32(~lanemask_le()); }
inline Register dynamic_smem_size() { return porter_engine::running.dynamic_shared_bytes; }

}  // namespace porter_ptx
#endif
