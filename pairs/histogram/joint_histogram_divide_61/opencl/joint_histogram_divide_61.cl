// OpenCL C 1.2. joint_histogram_divide_61.kernels.json describes each kernel's arguments.

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: shift, flip, magnitude, divide, plus zigzag of `side`.
// Launch a grid of 2 x 2, and blocks of 8 x 8.
kernel void joint_histogram_divide_61(global int* counts, global const char* image,
                                      global const uchar* segmentation, global const uchar* negate,
                                      global const char* divisor, global const char* side, int zero_point,
                                      int height, int width) {
    const int LEVELS = 11;
    for (int y = get_global_id(1); y < height; y += get_global_size(1)) {
        for (int x = get_global_id(0); x < width; x += get_global_size(0)) {
            int pixel = image[y * width + x];
            pixel -= zero_point;
            pixel = negate[y * width + x] ? -pixel : pixel;
            pixel = (int)abs(pixel);
            pixel /= divisor[y * width + x];
            int side_value = side[y * width + x];
            side_value = side_value < 0 ? -2 * side_value - 1 : 2 * side_value;
            pixel += side_value;
            const int level = (int)abs(pixel) % LEVELS;
            const int group = segmentation[y * width + x];
            atomic_add(&counts[group * LEVELS + level], 1);
        }
    }
}
