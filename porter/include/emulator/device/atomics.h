// Atomic functions. Threads switch only inside the engine's calls, so each is a plain read and write.
#pragma once
#include "support.h"
#include "vector_types.h"

namespace porter_device {

enum class Update { Add, Sub, Exch, Min, Max, And, Or, Xor, Inc, Dec };

template <Update update, class T> inline T updated(T old, T value) {
    if constexpr (update == Update::Exch) return value;
    else if constexpr (update == Update::Min) return lesser(old, value);
    else if constexpr (update == Update::Max) return greater(old, value);
    else if constexpr (update == Update::And) return old & value;
    else if constexpr (update == Update::Or) return old | value;
    else if constexpr (update == Update::Xor) return old ^ value;
    else if constexpr (update == Update::Inc) return old >= value ? 0 : old + 1;
    else if constexpr (update == Update::Dec) return old == 0 || old > value ? value : old - 1;
    else if constexpr (!std::is_integral<T>::value) return update == Update::Add ? old + value : old - value;
    else return T(update == Update::Add ? uint64_t(old) + value : uint64_t(old) - value);
}

template <class T> inline bool same_bits(const T& a, const T& b) {
    return !__builtin_memcmp(&a, &b, sizeof a);
}

// The race detector sees every access but these.
template <class T> __attribute__((no_sanitize("thread"))) inline T load_unseen(const T* address) {
    alignas(T) char copy[sizeof(T)];  // a class's own copy constructor would be seen
    __builtin_memcpy(copy, address, sizeof copy);
    return *reinterpret_cast<T*>(copy);
}
template <class T> __attribute__((no_sanitize("thread"))) inline void store_unseen(T* address, T value) {
    __builtin_memcpy(static_cast<void*>(address), &value, sizeof value);
}

// A thread whose update changes nothing may be waiting for another.
template <class T> inline T replace(T* address, T value) {
    T old = load_unseen(address);
    store_unseen(address, value);
    if (same_bits(old, value)) poll();
    return old;
}

template <Update update, class T> inline T atomic(T* address, Exactly<T> value) {
    T old = replace(address, updated<update>(load_unseen(address), value));
    // A sum of floats depends on its order even if no thread looks at it.
    if constexpr (update == Update::Exch || (update == Update::Add && !std::is_integral<T>::value)) {
        porter_engine::ordered_by_atomics = true;
    } else if constexpr (std::is_integral<T>::value) {
        return T(porter_engine::observe_atomic(uint64_t(old)));
    } else if constexpr (std::is_floating_point<T>::value) {
        using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
        return bits_as<T>(Bits(porter_engine::observe_atomic(bits_as<Bits>(old))));
    }
    return old;
}

template <class T> inline T compare_and_swap(T* address, Exactly<T> expected, Exactly<T> value) {
    porter_engine::ordered_by_atomics = true;
    T old = load_unseen(address);
    return replace(address, same_bits(old, expected) ? value : old);
}

template <class T> inline bool compare_exchange(T* address, T* expected, Exactly<T> value) {
    T wanted = *expected;
    *expected = compare_and_swap(address, wanted, value);
    return same_bits(*expected, wanted);
}

template <class T> inline T atomic_load(const volatile T* address) {
    poll();
    return load_unseen(const_cast<const T*>(address));
}

// The compilers' atomic builtins take volatile pointers too.
template <class T> inline T* plain(volatile T* address) { return const_cast<T*>(address); }

}  // namespace porter_device

// CUDA programs define some of these for the GPUs that lack them. HIP always has them, so there they clash.
#ifdef PORTER_DIALECT_HIP
#define PORTER_DEFINE inline
#define PORTER_EACH_SCOPE(DEFINE, ...) DEFINE(, __VA_ARGS__) DEFINE(_system, __VA_ARGS__)
#else
#define PORTER_DEFINE PORTER_FALLBACK
#define PORTER_EACH_SCOPE(DEFINE, ...) \
    DEFINE(, __VA_ARGS__) DEFINE(_block, __VA_ARGS__) DEFINE(_system, __VA_ARGS__)
#endif
#define PORTER_NAMED_ATOMIC(name, update, T)                                         \
    PORTER_DEFINE T name(T* address, T value) {                                      \
        return porter_device::atomic<porter_device::Update::update>(address, value); \
    }
#define PORTER_SCOPED_ATOMIC(scope, update, T) PORTER_NAMED_ATOMIC(atomic##update##scope, update, T)
#define PORTER_SCOPED_CAS(scope, T)                                       \
    PORTER_DEFINE T atomicCAS##scope(T* address, T expected, T value) {   \
        return porter_device::compare_and_swap(address, expected, value); \
    }
#define PORTER_ATOMIC(update, T) PORTER_EACH_SCOPE(PORTER_SCOPED_ATOMIC, update, T)
#define PORTER_CAS(T) PORTER_EACH_SCOPE(PORTER_SCOPED_CAS, T)
#define PORTER_EXTREMES(T) PORTER_ATOMIC(Min, T) PORTER_ATOMIC(Max, T)
#define PORTER_INTEGER_ATOMICS(T) \
    PORTER_ATOMIC(Add, T)         \
    PORTER_ATOMIC(Exch, T)        \
    PORTER_EXTREMES(T) PORTER_ATOMIC(And, T) PORTER_ATOMIC(Or, T) PORTER_ATOMIC(Xor, T) PORTER_CAS(T)

PORTER_INTEGER_ATOMICS(int)
PORTER_INTEGER_ATOMICS(unsigned)
PORTER_INTEGER_ATOMICS(unsigned long long)
PORTER_EXTREMES(long long)
PORTER_ATOMIC(Sub, int)
PORTER_ATOMIC(Sub, unsigned)
PORTER_ATOMIC(Add, float)
PORTER_ATOMIC(Add, double)
PORTER_ATOMIC(Exch, float)
PORTER_CAS(unsigned short)

#ifdef PORTER_DIALECT_HIP
#define PORTER_REAL_ATOMICS(T)                   \
    PORTER_ATOMIC(Sub, T)                        \
    PORTER_EXTREMES(T)                           \
    PORTER_CAS(T)                                \
    PORTER_NAMED_ATOMIC(unsafeAtomicAdd, Add, T) \
    PORTER_NAMED_ATOMIC(unsafeAtomicMin, Min, T) \
    PORTER_NAMED_ATOMIC(unsafeAtomicMax, Max, T) \
    PORTER_NAMED_ATOMIC(safeAtomicAdd, Add, T)   \
    PORTER_NAMED_ATOMIC(safeAtomicMin, Min, T)   \
    PORTER_NAMED_ATOMIC(safeAtomicMax, Max, T)
PORTER_REAL_ATOMICS(float)
PORTER_REAL_ATOMICS(double)
#undef PORTER_REAL_ATOMICS
PORTER_INTEGER_ATOMICS(unsigned long)
PORTER_ATOMIC(Sub, unsigned long)
PORTER_ATOMIC(Sub, unsigned long long)
PORTER_ATOMIC(Exch, double)
PORTER_NAMED_ATOMIC(atomicInc, Inc, unsigned)
PORTER_NAMED_ATOMIC(atomicDec, Dec, unsigned)
inline void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }
#else
PORTER_ATOMIC(Inc, unsigned)
PORTER_ATOMIC(Dec, unsigned)
PORTER_ATOMIC(And, long long)
PORTER_ATOMIC(Or, long long)
PORTER_ATOMIC(Xor, long long)

#define PORTER_WIDE_ATOMICS(scope, bytes)                                                                    \
    PORTER_FALLBACK float2 atomicAdd##scope(float2* p, float2 v) {                                           \
        return {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y)};                                               \
    }                                                                                                        \
    PORTER_FALLBACK float4 atomicAdd##scope(float4* p, float4 v) {                                           \
        return {atomicAdd(&p->x, v.x), atomicAdd(&p->y, v.y), atomicAdd(&p->z, v.z), atomicAdd(&p->w, v.w)}; \
    }                                                                                                        \
    template <class T, porter_device::When<sizeof(T) == bytes> = 0> T atomicExch##scope(T* address,          \
                                                                                        T value) {           \
        return porter_device::replace(address, value);                                                       \
    }                                                                                                        \
    template <class T, porter_device::When<sizeof(T) == bytes> = 0>                                          \
    T atomicCAS##scope(T* address, T expected, T value) {                                                    \
        return porter_device::compare_and_swap(address, expected, value);                                    \
    }
PORTER_EACH_SCOPE(PORTER_WIDE_ATOMICS, 16)
#undef PORTER_WIDE_ATOMICS
#endif

#undef PORTER_INTEGER_ATOMICS
#undef PORTER_EXTREMES
#undef PORTER_CAS
#undef PORTER_ATOMIC
#undef PORTER_SCOPED_CAS
#undef PORTER_SCOPED_ATOMIC
#undef PORTER_NAMED_ATOMIC
#undef PORTER_EACH_SCOPE
#undef PORTER_DEFINE

// The builtins that take a memory order and a scope, neither of which matters here.
#define PORTER_FETCH(update, address, value) \
    porter_device::atomic<porter_device::Update::update>(porter_device::plain(address), value)
#ifdef PORTER_DIALECT_HIP
#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5
#define __hip_atomic_load(address, ...) porter_device::atomic_load(address)
#define __hip_atomic_store(address, value, ...) void(*(address) = (value))
#define __hip_atomic_exchange(address, value, ...) PORTER_FETCH(Exch, address, value)
#define __hip_atomic_fetch_add(address, value, ...) PORTER_FETCH(Add, address, value)
#define __hip_atomic_fetch_sub(address, value, ...) PORTER_FETCH(Sub, address, value)
#define __hip_atomic_fetch_min(address, value, ...) PORTER_FETCH(Min, address, value)
#define __hip_atomic_fetch_max(address, value, ...) PORTER_FETCH(Max, address, value)
#define __hip_atomic_fetch_and(address, value, ...) PORTER_FETCH(And, address, value)
#define __hip_atomic_fetch_or(address, value, ...) PORTER_FETCH(Or, address, value)
#define __hip_atomic_fetch_xor(address, value, ...) PORTER_FETCH(Xor, address, value)
#define __hip_atomic_compare_exchange_strong(address, expected, value, ...) \
    porter_device::compare_exchange(porter_device::plain(address), expected, value)
#define __hip_atomic_compare_exchange_weak __hip_atomic_compare_exchange_strong
#else
enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};
#define __nv_atomic_load_n(address, ...) porter_device::atomic_load(address)
#define __nv_atomic_load(address, result, ...) void(*(result) = porter_device::atomic_load(address))
#define __nv_atomic_store_n(address, value, ...) void(*(address) = (value))
#define __nv_atomic_store(address, source, ...) void(*(address) = *(source))
#define __nv_atomic_exchange_n(address, value, ...) PORTER_FETCH(Exch, address, value)
#define __nv_atomic_fetch_add(address, value, ...) PORTER_FETCH(Add, address, value)
#define __nv_atomic_fetch_sub(address, value, ...) PORTER_FETCH(Sub, address, value)
#define __nv_atomic_fetch_min(address, value, ...) PORTER_FETCH(Min, address, value)
#define __nv_atomic_fetch_max(address, value, ...) PORTER_FETCH(Max, address, value)
#define __nv_atomic_fetch_and(address, value, ...) PORTER_FETCH(And, address, value)
#define __nv_atomic_fetch_or(address, value, ...) PORTER_FETCH(Or, address, value)
#define __nv_atomic_fetch_xor(address, value, ...) PORTER_FETCH(Xor, address, value)
#define __nv_atomic_compare_exchange_n(address, expected, value, ...) \
    porter_device::compare_exchange(porter_device::plain(address), expected, value)
#define __nv_atomic_thread_fence(...) porter_device::poll()
#endif
