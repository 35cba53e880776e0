// Tensor cores. They are declared so that each use is refused by name, and other kernels are still ported.
#pragma once
#include "cuda_bf16.h"

namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
enum tf32 : unsigned;
}

__device__ float __float_to_tf32(float);

template <class T> struct Element {
    using Type = T;
};
template <> struct Element<precision::tf32> {
    using Type = float;
};

template <class Use, int m, int n, int k, class T, class Layout = void> struct fragment {
    using element_type = T;
    static constexpr int num_elements = 8;
    typename Element<T>::Type x[num_elements];
};

template <class Fragment, class T> __device__ void fill_fragment(Fragment, T);
template <class Fragment> __device__ void load_matrix_sync(Fragment, const void*, unsigned, int layout = 0);
template <class Fragment> __device__ void store_matrix_sync(void*, Fragment, unsigned, layout_t);
template <class D, class A, class B, class C> __device__ void mma_sync(D, A, B, C, bool saturates = false);

}  // namespace wmma
}  // namespace nvcuda
