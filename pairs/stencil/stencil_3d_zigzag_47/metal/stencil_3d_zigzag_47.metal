// Metal 3.1, to be compiled with fast math off. stencil_3d_zigzag_47.kernels.json has each kernel's bindings.

#include <metal_stdlib>
using namespace metal;

#if __METAL_VERSION__ >= 320
#pragma METAL fp math_mode(safe)
#endif

static int preprocess_47(int x, int zero_point, int numerator, int period) {
    x -= zero_point;
    x = x * numerator / 16;
    return (x % period + period) % period;
}

// Applies a seven-point stencil to a volume, with zeros outside it. Each thread marches along z,
// and keeps three planes in registers.
// Fused on the input: shift, rescale, wrap.
// Fused on the result: blend, zigzag, skip connection.
// Launch a grid of ceil_div(width, 16) x ceil_div(height, 8), and blocks of 16 x 8.
kernel void stencil_3d_zigzag_47(
        constant int& depth [[buffer(0)]],
        constant int& height [[buffer(1)]],
        constant int& width [[buffer(2)]],
        constant int& zero_point [[buffer(3)]],
        constant int& numerator [[buffer(4)]],
        constant int& period [[buffer(5)]],
        constant int& unit [[buffer(6)]],
        device const int* field [[buffer(7)]],
        device const int* previous [[buffer(8)]],
        device int* dst [[buffer(9)]],
        uint3 global_id [[thread_position_in_grid]]) {
    const int x = global_id.x;
    const int y = global_id.y;
    if (x < width && y < height) {
        const int plane = height * width;
        int cell = y * width + x;
        int behind = 0;
        int current = preprocess_47(field[cell], zero_point, numerator, period);
        for (int z = 0; z < depth; ++z, cell += plane) {
            const int ahead = z + 1 < depth
                              ? preprocess_47(field[cell + plane], zero_point, numerator, period) : 0;
            int value = behind + ahead - 6 * current;
            if (x > 0) value += preprocess_47(field[cell - 1], zero_point, numerator, period);
            if (x + 1 < width) {
                value += preprocess_47(field[cell + 1], zero_point, numerator, period);
            }
            if (y > 0) value += preprocess_47(field[cell - width], zero_point, numerator, period);
            if (y + 1 < height) {
                value += preprocess_47(field[cell + width], zero_point, numerator, period);
            }
            value /= unit;
            const int skip = value;
            value = (3 * value + previous[(z * height + y) * width + x]) / 4;
            value = value < 0 ? -2 * value - 1 : 2 * value;
            value += skip;
            dst[(z * height + y) * width + x] = value;
            behind = current;
            current = ahead;
        }
    }
}
