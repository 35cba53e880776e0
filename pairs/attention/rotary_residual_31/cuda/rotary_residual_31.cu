__device__ float huber_31(float x) {
    return fabsf(x) < 1.0f ? 0.5f * x * x : fabsf(x) - 0.5f;
}

__device__ inline float transform_31(float x) {
    return huber_31(x);
}

// Rotates pairs of features by an angle that grows with the position. A pair is two neighbours.
// Fused on the input: huber.
// Fused on the result: snake, residual, skip connection.
// Launch a grid of ceil_div(dim, 4) x ceil_div(heads, 4) x ceil_div(tokens, 4), and blocks of 4 x 4
// x 4.
__global__ void rotary_residual_31(
        const float* __restrict__ input, const float* __restrict__ frequencies,
        const float* __restrict__ residual, float* __restrict__ out, int tokens,
        int heads, int dim) {
    const int d = blockIdx.x * blockDim.x + threadIdx.x;
    const int head = blockIdx.y * blockDim.y + threadIdx.y;
    const int token = blockIdx.z * blockDim.z + threadIdx.z;
    if (d < dim && head < heads && token < tokens) {
        const int pair = d / 2, mate = d ^ 1;
        const float angle = token * frequencies[pair];
        const int first = (token * heads + head) * dim;
        const float mine = transform_31(input[first + d]), theirs = transform_31(input[first + mate]);
        float value = mine * cosf(angle) + (d < mate ? -theirs : theirs) * sinf(angle);
        const float skip = value;
        value = value + sinf(value) * sinf(value);
        value += residual[(token * heads + head) * dim + d];
        value += skip;
        out[(token * heads + head) * dim + d] = value;
    }
}
