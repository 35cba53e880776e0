// Cache-hinted loads and stores, fences and address spaces.
#pragma once
#include <stddef.h>

#include "../engine/host.h"
#include "support.h"

namespace porter_device {

// A thread's own variables lie just above the frame of a function that it calls.
[[gnu::noinline]] inline bool is_local(const void* address) {
    constexpr uintptr_t stack_reach = 64 << 10;
    return uintptr_t(address) - uintptr_t(__builtin_frame_address(0)) < stack_reach;
}

// The engine keeps __constant__ and __device__ variables alike.
inline bool is_global(const void* address) {
    porter_engine::Extent extent = porter_engine::find(address);
    if (extent.base && extent.kind == porter_engine::Memory::symbol)
        porter_engine::unsupported("asking for the address space of a device variable");
    return extent.base != nullptr;
}

inline bool is_shared(const void* address) {
    return address && !porter_engine::find(address).base && !is_local(address);
}

// Programs keep shared-memory addresses in 32 bits. Those are the low half of the real address, and the rest
// is recovered from the first address converted.
inline const char* shared_anchor;

inline size_t to_shared_window(const void* address) {
    if (!shared_anchor) shared_anchor = static_cast<const char*>(address);
    intptr_t distance = intptr_t(address) - intptr_t(shared_anchor);
    if (distance != int32_t(distance))
        porter_engine::unsupported("32-bit addresses of scattered shared memory");
    return uint32_t(uintptr_t(address));
}

inline void* from_shared_window(size_t offset) {
    if (!shared_anchor)
        porter_engine::unsupported("a shared-memory address that no pointer was converted to");
    uintptr_t anchor = uintptr_t(shared_anchor);
    return reinterpret_cast<void*>(anchor + int32_t(uint32_t(offset - anchor)));
}

}  // namespace porter_device

template <class T> inline T __ldg(const T* address) { return *address; }

inline void __threadfence_block() { porter_device::poll(); }
inline void __threadfence() { porter_device::poll(); }
inline void __threadfence_system() { porter_device::poll(); }

#ifndef PORTER_DIALECT_HIP
template <class T> inline T __ldca(const T* address) { return *address; }
template <class T> inline T __ldcs(const T* address) { return *address; }
template <class T> inline T __ldlu(const T* address) { return *address; }

// These two skip the first-level cache, so a loop of them sees other threads' stores.
template <class T> inline T __ldcg(const T* address) { return porter_device::poll(), *address; }
template <class T> inline T __ldcv(const T* address) { return porter_device::poll(), *address; }

template <class T> inline void __stwb(T* address, porter_device::Exactly<T> value) { *address = value; }
template <class T> inline void __stcg(T* address, porter_device::Exactly<T> value) { *address = value; }
template <class T> inline void __stcs(T* address, porter_device::Exactly<T> value) { *address = value; }
template <class T> inline void __stwt(T* address, porter_device::Exactly<T> value) { *address = value; }

inline unsigned __isGlobal(const void* address) { return porter_device::is_global(address); }
inline unsigned __isShared(const void* address) { return porter_device::is_shared(address); }
inline unsigned __isLocal(const void* address) { return porter_device::is_local(address); }
inline unsigned __isConstant(const void* address) { return porter_device::is_global(address), 0; }

inline size_t __cvta_generic_to_shared(const void* address) {
    return porter_device::to_shared_window(address);
}
inline void* __cvta_shared_to_generic(size_t offset) { return porter_device::from_shared_window(offset); }
inline size_t __cvta_generic_to_global(const void* address) { return size_t(address); }
inline size_t __cvta_generic_to_constant(const void* address) { return size_t(address); }
inline size_t __cvta_generic_to_local(const void* address) { return size_t(address); }
inline void* __cvta_global_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
inline void* __cvta_constant_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
inline void* __cvta_local_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
#endif
