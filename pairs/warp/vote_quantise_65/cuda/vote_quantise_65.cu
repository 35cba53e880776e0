// Packs the signs of each 32 values into a word, and gives each value the count of its word's set
// bits as a weight.
// Fused on the result: distance, shift, plus leaky_relu of `side`, gain, quantise, accumulate.
// Launch a grid of 2, and blocks of 96.
__global__ void __launch_bounds__(96) vote_quantise_65(
        unsigned* signs, int* dst, const int* input, const int* target,
        const int* side, const int* gain, int zero_point, int quantum, int n,
        int words) {
    const int lane = threadIdx.x & 31;
    const int block_warps = blockDim.x / 32;
    for (int word = blockIdx.x * block_warps + threadIdx.x / 32; word < words; word += gridDim.x * block_warps) {
        const int i = word * 32 + lane;
        int value = i < n ? input[i] : 0;
        const unsigned votes = __ballot_sync(0xffffffffu, value > 0);
        if (lane == 0) signs[word] = votes;
        const int leader = max(__ffs(votes) - 1, 0);
        value -= __shfl_sync(0xffffffffu, value, leader) / 2;  // relative to the first positive value
        if (i < n) {
            value = value * (int)__popc(votes) / 16;
            value = abs(value - target[i]);
            value -= zero_point;
            int side_value = side[i];
            side_value = side_value < 0 ? side_value / 4 : side_value;
            value += side_value;
            value *= gain[i];
            value = value / quantum * quantum;
            dst[i] += value;
        }
    }
}
