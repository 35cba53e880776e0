#include <cuda_fp16.h>

// Sorts each row by odd-even transposition, in dynamic shared memory.
// Fused on the input: divide, hard_swish, gain.
// Fused on the result: gate, flip.
// Launch a grid of rows, and blocks of 32, with 4 * (cols) bytes of shared memory.
__global__ void odd_even_sort_flip_29(
        int cols, const __half* __restrict__ input,
        const __half* __restrict__ divisor, const __half* __restrict__ gain,
        const __half* __restrict__ gate, const unsigned char* __restrict__ negate,
        float* __restrict__ dst) {
    extern __shared__ float keys_29[];
    const int row = blockIdx.x;

    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        float key = __half2float(input[row * cols + col]);
        key /= __half2float(divisor[row * cols + col]);
        key = key * fminf(fmaxf(key + 3.0f, 0.0f), 6.0f) / 6.0f;
        key *= __half2float(gain[row * cols + col]);
        keys_29[col] = key;
    }
    __syncthreads();

    for (int phase = 0; phase < cols; ++phase) {
        for (int left = 2 * threadIdx.x + phase % 2; left + 1 < cols; left += 2 * blockDim.x) {
            const float one = keys_29[left], other = keys_29[left + 1];
            if (one < other) {
                keys_29[left] = other;
                keys_29[left + 1] = one;
            }
        }
        __syncthreads();
    }

    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
        float key = keys_29[col];
        key = key / (1.0f + expf(-__half2float(gate[row * cols + col])));
        key = negate[row * cols + col] ? -key : key;
        dst[row * cols + col] = key;
    }
}
