// C++17, with OpenMP if the compiler has it. Each kernel runs its whole grid and returns.

#include "rmsprop_step_centre_22.kernels.h"
#include "rmsprop_step_centre_22.helpers.h"

PORTER_ALLOW_KERNEL_IDIOMS

namespace rmsprop_step_centre_22_kernels {

// Takes one step of the rmsprop optimiser, in place.
// Fused on the input: sigmoid, dropout, compress, skip connection.
// Fused on the result: soft_cap, centre.
// Launch a grid of rows, and blocks of 32.
static inline void rmsprop_step_centre_22_block(porter::Block block, double* parameters, double* energies,
                                                const double* gradients, const uint8_t* keep,
                                                const double* centre, double rate, double beta2, double cap,
                                                int cols) {
    const int row = block.index.x;
    for (const porter::Row thread_row : block) {
        porter::Span inside = {0, thread_row.size};
        for (int first_col = 0; inside.keep_below(first_col, cols); first_col += block.size.x) {
            PORTER_SIMD
            for (int x = inside.begin; x < inside.end; x++) {
                int col = first_col + x;
                double gradient = gradients[row * cols + col];
                const double skip = gradient;
                gradient = 1.0 / (1.0 + std::exp(-gradient));
                gradient = keep[row * cols + col] ? gradient * 1.25 : 0.0;
                gradient = std::copysign(std::log1p(std::fabs(gradient)), gradient);
                gradient += skip;
                energies[row * cols + col] = beta2 * energies[row * cols + col] +
                                             (1.0 - beta2) * gradient * gradient;
                double change = gradient / (std::sqrt(energies[row * cols + col]) + 1e-8);
                change = cap * std::tanh(change / cap);
                change -= centre[col];
                parameters[row * cols + col] -= rate * change;
            }
        }
    }
}

void rmsprop_step_centre_22(const porter::Launch& launch, double* parameters, double* energies,
                            const double* gradients, const uint8_t* keep, const double* centre, double rate,
                            double beta2, double cap, int cols) {
    porter::run_grid<rmsprop_step_centre_22_block>(launch, parameters, energies, gradients, keep, centre,
                                                   rate, beta2, cap, cols);
}

}  // namespace rmsprop_step_centre_22_kernels

// For a host that knows the kernels by name. It is weak, so that several ports can be linked.
extern __attribute__((weak)) const porter::KernelEntry porter::kernel_entries[] = {
    {"rmsprop_step_centre_22", porter::by_addresses<::rmsprop_step_centre_22_kernels::rmsprop_step_centre_22>},
    {nullptr, nullptr},
};
