// Softmax with one block for each row, by tree reductions in dynamic shared memory.
#include "buffer.h"

__global__ void softmax(const float* scores, float* shares, int columns) {
    extern __shared__ float work[];
    int me = threadIdx.x;
    int at = blockIdx.x * columns + me;
    float score = me < columns ? scores[at] : -INFINITY;
    work[me] = score;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (me < half) work[me] = fmaxf(work[me], work[me + half]);
        __syncthreads();
    }
    float weight = expf(score - work[0]);
    __syncthreads();
    work[me] = weight;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (me < half) work[me] += work[me + half];
        __syncthreads();
    }
    if (me < columns) shares[at] = weight / work[0];
}

int main() {
    const int rows = 5, columns = 100;
    Buffer<float> scores(rows * columns, any_real), shares(rows * columns);
    softmax<<<rows, 128, 128 * sizeof(float)>>>(scores.data, shares.data, columns);
    shares.fetch();
}
