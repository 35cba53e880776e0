#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Counts pairs of a pixel's class and its level, with atomics on global memory.
// Fused on the result: dropout, shift, flip, minimum, centre, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
void joint_histogram_centre_6_kernel(sycl::nd_item<3> item,
        const signed char* __restrict__ image,
        const unsigned char* __restrict__ segmentation,
        const unsigned char* __restrict__ keep,
        const unsigned char* __restrict__ negate,
        const signed char* __restrict__ upper,
        const signed char* __restrict__ centre, int* __restrict__ counts,
        int* __restrict__ saved, int* __restrict__ peaks, int zero_point, int height,
        int width) {
    const int LEVELS = 7;
    const int x = item.get_global_id(2);
    const int y = item.get_global_id(1);
    if (x < width && y < height) {
        int pixel = image[y * width + x];
        const int skip = pixel;
        pixel = keep[y * width + x] ? pixel : 0;
        pixel -= zero_point;
        pixel = negate[y * width + x] ? -pixel : pixel;
        pixel = sycl::min(pixel, int(upper[x]));
        saved[y * width + x] = pixel;  // for a later pass
        pixel -= centre[y * width + x];
        pixel += skip;
        const int level = sycl::abs(pixel) % LEVELS;
        const int group = segmentation[y * width + x];
        porter::atomic_add(&counts[group * LEVELS + level], 1);
        porter::atomic_max(&peaks[group], pixel);
    }
}

void joint_histogram_centre_6(porter::Launch launch,
        const signed char* __restrict__ image,
        const unsigned char* __restrict__ segmentation,
        const unsigned char* __restrict__ keep,
        const unsigned char* __restrict__ negate,
        const signed char* __restrict__ upper,
        const signed char* __restrict__ centre, int* __restrict__ counts,
        int* __restrict__ saved, int* __restrict__ peaks, int zero_point, int height,
        int width) {
    launch.submit(porter::kernel(__func__, image, segmentation, keep, negate, upper, centre, counts, saved,
            peaks, zero_point, height, width), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            joint_histogram_centre_6_kernel(item, image, segmentation, keep, negate, upper, centre, counts,
                    saved, peaks, zero_point, height, width);
        });
    });
}
