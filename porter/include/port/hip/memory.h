// Loads and stores with cache hints, and the atomic functions that ROCm lacks.
#pragma once
#include <hip/hip_runtime.h>
#include <stdint.h>
#include <type_traits>

#include "bits.h"

namespace porter {

// Keeps a parameter out of deduction, so that its argument converts as it does in CUDA's overloads.
template <class T> using same_as = typename std::remove_cv<T>::type;

// The widest integer in which a T can be moved.
template <class T>
using word_of = either<alignof(T) >= 8, uint64_t,
                       either<alignof(T) == 4, uint32_t, either<alignof(T) == 2, uint16_t, uint8_t>>>;

template <class T> struct words_of {
    word_of<T> word[sizeof(T) / sizeof(word_of<T>)];
};

// Room for a __shared__ object whose constructor, as in CUDA, is not run.
template <class T> struct unconstructed {
    alignas(T) unsigned char bytes[sizeof(T)];
    __device__ T& object() { return *reinterpret_cast<T*>(bytes); }
};

// Like the other loads and stores here, this may alias any type, as a PTX access may.
template <class T> __device__ inline T load_cached(const T* address) {
    words_of<T> value;
    __builtin_memcpy(&value, address, sizeof(T));
    return bit_cast<T>(value);
}

template <class T> __device__ inline void store_cached(T* address, same_as<T> value) {
    __builtin_memcpy(address, &value, sizeof(T));
}

// For data that is used once.
template <class T> __device__ inline T load_streaming(const T* address) {
    typedef word_of<T> __attribute__((may_alias)) Word;
    const Word* from = reinterpret_cast<const Word*>(address);
    words_of<T> value;
    for (auto& word : value.word) word = __builtin_nontemporal_load(from++);
    return bit_cast<T>(value);
}

template <class T> __device__ inline void store_streaming(T* address, same_as<T> value) {
    typedef word_of<T> __attribute__((may_alias)) Word;
    Word* to = reinterpret_cast<Word*>(address);
    const auto words = bit_cast<words_of<T>>(value);
    for (auto word : words.word) __builtin_nontemporal_store(word, to++);
}

// Passes the first-level cache, so that it sees what other blocks wrote.
template <class T> __device__ inline T load_coherent(const T* address) {
    typedef word_of<T> __attribute__((may_alias)) Word;
    const volatile Word* from = reinterpret_cast<const volatile Word*>(address);
    words_of<T> value;
    for (auto& word : value.word) word = *from++;
    return bit_cast<T>(value);
}

template <class T> __device__ inline void store_coherent(T* address, same_as<T> value) {
    typedef word_of<T> __attribute__((may_alias)) Word;
    volatile Word* to = reinterpret_cast<volatile Word*>(address);
    const auto words = bit_cast<words_of<T>>(value);
    for (auto word : words.word) *to++ = word;
}

// The copy is done at once, which leaves nothing to commit or wait for.
__device__ inline void pipeline_memcpy_async(void* to, const void* from, size_t size, size_t zeros = 0) {
    for (size_t i = 0; i < size; ++i)
        static_cast<char*>(to)[i] = i < size - zeros ? static_cast<const char*>(from)[i] : 0;
}

__device__ inline void pipeline_commit() {}

__device__ inline void pipeline_wait_prior(size_t /*stages*/) {}

// Replaces a value of 2, 4 or 8 bytes with change(value) atomically, and returns the old value.
template <class T, class Change> __device__ inline T atomic_update(T* address, Change change) {
    using Word = either<sizeof(T) == 8, unsigned long long, unsigned>;
    const size_t offset = reinterpret_cast<uintptr_t>(address) % sizeof(Word);
    Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - offset);
    for (Word seen = *static_cast<volatile Word*>(word);;) {
        const Word expected = seen;
        T old;
        __builtin_memcpy(static_cast<void*>(&old), reinterpret_cast<char*>(&seen) + offset, sizeof(T));
        const T changed = change(old);
        __builtin_memcpy(reinterpret_cast<char*>(&seen) + offset, &changed, sizeof(T));
        seen = atomicCAS_system(word, expected, seen);
        if (seen == expected) return old;
    }
}

__device__ inline unsigned atomic_inc_system(unsigned* address, unsigned limit) {
    return atomic_update(address, [=](unsigned old) { return old >= limit ? 0 : old + 1; });
}

__device__ inline unsigned atomic_dec_system(unsigned* address, unsigned limit) {
    return atomic_update(address, [=](unsigned old) { return old == 0 || old > limit ? limit : old - 1; });
}

}  // namespace porter

// Older HIP has no overload for long long. Where it has one, that wins over this template.
template <class = void> __device__ inline long long atomicMin(long long* address, long long value) {
    return porter::atomic_update(address, [=](long long old) { return porter::min_as(old, value); });
}

// Older HIP has no overload for long long. Where it has one, that wins over this template.
template <class = void> __device__ inline long long atomicMax(long long* address, long long value) {
    return porter::atomic_update(address, [=](long long old) { return porter::max_as(old, value); });
}

// Older HIP has no overload for long long. Where it has one, that wins over this template.
template <class = void> __device__ inline long long atomicMin_system(long long* address, long long value) {
    return porter::atomic_update(address, [=](long long old) { return porter::min_as(old, value); });
}

// Older HIP has no overload for long long. Where it has one, that wins over this template.
template <class = void> __device__ inline long long atomicMax_system(long long* address, long long value) {
    return porter::atomic_update(address, [=](long long old) { return porter::max_as(old, value); });
}

template <class = void> __device__ inline long long atomicAnd(long long* address, long long value) {
    return atomicAnd(reinterpret_cast<unsigned long long*>(address), static_cast<unsigned long long>(value));
}

template <class = void> __device__ inline long long atomicOr(long long* address, long long value) {
    return atomicOr(reinterpret_cast<unsigned long long*>(address), static_cast<unsigned long long>(value));
}

template <class = void> __device__ inline long long atomicXor(long long* address, long long value) {
    return atomicXor(reinterpret_cast<unsigned long long*>(address), static_cast<unsigned long long>(value));
}

template <class = void>
__device__ inline unsigned short atomicCAS(unsigned short* address, unsigned short expected,
                                           unsigned short value) {
    return porter::atomic_update(address, [=](unsigned short old) { return old == expected ? value : old; });
}

// For 16-bit floats and pairs of them.
template <class Half, porter::only_if<std::is_class<Half>::value && sizeof(Half) <= 4, int> = 0>
__device__ inline Half atomicAdd(Half* address, porter::same_as<Half> value) {
    return porter::atomic_update(address, [=](Half old) { return old + value; });
}
