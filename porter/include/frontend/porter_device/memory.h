// Loads and stores with hints for the cache, and questions about addresses.
#pragma once

namespace porter_detail {
template <class T> struct Exactly {
    using Type = T;
};
}  // namespace porter_detail

template <class T> __device__ inline T __ldg(const T* address) { return *address; }
template <class T> __device__ inline T __ldca(const T* address) { return *address; }
template <class T> __device__ inline T __ldcs(const T* address) { return *address; }
template <class T> __device__ inline T __ldlu(const T* address) { return *address; }
template <class T> __device__ inline void __stwb(T* address, typename porter_detail::Exactly<T>::Type value) {
    *address = value;
}
template <class T> __device__ inline void __stcs(T* address, typename porter_detail::Exactly<T>::Type value) {
    *address = value;
}

// These pass the multiprocessor's own cache by, so programs use them to talk between blocks.
template <class T> __device__ T __ldcg(const T*);
template <class T> __device__ T __ldcv(const T*);
template <class T> __device__ void __stcg(T*, typename porter_detail::Exactly<T>::Type);
template <class T> __device__ void __stwt(T*, typename porter_detail::Exactly<T>::Type);

__device__ unsigned __isGlobal(const void*);
__device__ unsigned __isShared(const void*);
__device__ unsigned __isConstant(const void*);
__device__ unsigned __isLocal(const void*);
__device__ size_t __cvta_generic_to_global(const void*);
__device__ size_t __cvta_generic_to_shared(const void*);
__device__ void* __cvta_global_to_generic(size_t);
__device__ void* __cvta_shared_to_generic(size_t);
