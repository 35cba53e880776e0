// Compares each value with all 32 in its row, which the lanes pass round.
// Fused on the input: quantise.
// Fused on the result: distance, residual, clip, plus halve of `side`, accumulate.
// Launch a grid of ceil_div(rows, 3), and blocks of 96.
__global__ void all_pairs_clip_10(
        int rows, int quantum, int unit, int limit, const short* __restrict__ input,
        const short* __restrict__ target, const short* __restrict__ residual,
        const short* __restrict__ side, int* __restrict__ dst) {
    const int lane = threadIdx.x % 32;
    const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (row >= rows) return;  // the whole warp leaves together

    int mine = input[row * 32 + lane];
    mine = mine / quantum * quantum;
    int sum = 0;
    for (int step = 0; step < 32; ++step) {
        const int theirs = __shfl_sync(0xffffffffu, mine, (lane + step) % 32);
        sum += max(theirs - mine, 0);
    }
    sum /= unit;
    sum = abs(sum - target[row * 32 + lane]);
    sum += residual[row * 32 + lane];
    sum = min(max(sum, -limit), limit);
    int side_value = side[row * 32 + lane];
    side_value = (side_value + (side_value > 0)) / 2;
    sum += side_value;
    dst[row * 32 + lane] += sum;
}
