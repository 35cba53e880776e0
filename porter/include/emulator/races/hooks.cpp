// What GCC and Clang call under -fsanitize=thread. The sanitizer's own library knows nothing of fibers.
#include <stdint.h>
#include <string.h>

#include "detector.h"

using porter_races::note_access;

#define PORTER_ACCESSES(prefix, bytes)                                                        \
    void __tsan_##prefix##read##bytes(void* address) { note_access(address, bytes, false); } \
    void __tsan_##prefix##write##bytes(void* address) { note_access(address, bytes, true); }
#define PORTER_SIZE(bytes) PORTER_ACCESSES(, bytes) PORTER_ACCESSES(unaligned_, bytes)

// The host's own atomics, which are all given the strongest order.
#define PORTER_UPDATE(bits, name, builtin)                                                       \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* address, uint##bits##_t value, int) { \
        return __atomic_##builtin(address, value, __ATOMIC_SEQ_CST);                             \
    }
#define PORTER_FETCH(bits, operation) PORTER_UPDATE(bits, fetch_##operation, fetch_##operation)
#define PORTER_COMPARE(bits, T, strength)                                                              \
    int __tsan_atomic##bits##_compare_exchange_##strength(T* address, T* expected, T value, int, int) { \
        return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST,          \
                                           __ATOMIC_SEQ_CST);                                          \
    }
#define PORTER_ATOMICS(bits, T)                                                                            \
    T __tsan_atomic##bits##_load(T* address, int) { return __atomic_load_n(address, __ATOMIC_SEQ_CST); }   \
    void __tsan_atomic##bits##_store(T* address, T value, int) {                                           \
        __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                \
    }                                                                                                      \
    T __tsan_atomic##bits##_compare_exchange_val(T* address, T expected, T value, int, int) {              \
        return __sync_val_compare_and_swap(address, expected, value);                                      \
    }                                                                                                      \
    PORTER_COMPARE(bits, T, strong) PORTER_COMPARE(bits, T, weak) PORTER_UPDATE(bits, exchange, exchange_n) \
    PORTER_FETCH(bits, add) PORTER_FETCH(bits, sub) PORTER_FETCH(bits, and)                                \
    PORTER_FETCH(bits, or) PORTER_FETCH(bits, xor) PORTER_FETCH(bits, nand)

extern "C" {

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}

PORTER_SIZE(1)
PORTER_SIZE(2)
PORTER_SIZE(4)
PORTER_SIZE(8)
PORTER_SIZE(16)
void __tsan_read_range(void* address, size_t bytes) { note_access(address, bytes, false); }
void __tsan_write_range(void* address, size_t bytes) { note_access(address, bytes, true); }

void* __tsan_memmove(void* to, const void* from, size_t bytes) {
    note_access(from, bytes, false);
    note_access(to, bytes, true);
    return memmove(to, from, bytes);
}
void* __tsan_memcpy(void* to, const void* from, size_t bytes) { return __tsan_memmove(to, from, bytes); }
void* __tsan_memset(void* to, int value, size_t bytes) {
    note_access(to, bytes, true);
    return memset(to, value, bytes);
}

PORTER_ATOMICS(8, uint8_t)
PORTER_ATOMICS(16, uint16_t)
PORTER_ATOMICS(32, uint32_t)
PORTER_ATOMICS(64, uint64_t)
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
}
