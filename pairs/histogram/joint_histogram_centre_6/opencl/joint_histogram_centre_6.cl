// OpenCL C 1.2. joint_histogram_centre_6.kernels.json describes each kernel's arguments.

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: dropout, shift, flip, minimum, centre, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
kernel void joint_histogram_centre_6(global const char* restrict image,
                                     global const uchar* restrict segmentation,
                                     global const uchar* restrict keep, global const uchar* restrict negate,
                                     global const char* restrict upper, global const char* restrict centre,
                                     global int* counts, global int* saved, global int* peaks, int zero_point,
                                     int height, int width) {
    const int LEVELS = 7;
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        int pixel = image[y * width + x];
        const int skip = pixel;
        pixel = keep[y * width + x] ? pixel : 0;
        pixel -= zero_point;
        pixel = negate[y * width + x] ? -pixel : pixel;
        pixel = min(pixel, (int)upper[x]);
        saved[y * width + x] = pixel;  // for a later pass
        pixel -= centre[y * width + x];
        pixel += skip;
        const int level = (int)abs(pixel) % LEVELS;
        const int group = segmentation[y * width + x];
        atomic_add(&counts[group * LEVELS + level], 1);
        atomic_max(&peaks[group], pixel);
    }
}
