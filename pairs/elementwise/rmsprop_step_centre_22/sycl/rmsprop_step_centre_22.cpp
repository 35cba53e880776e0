#define PORTER_CUDA_UNIT 1
#include "porter_sycl.h"

// Takes one step of the rmsprop optimiser, in place.
// Fused on the input: sigmoid, dropout, compress, skip connection.
// Fused on the result: soft_cap, centre.
// Launch a grid of rows, and blocks of 32.
void rmsprop_step_centre_22_kernel(sycl::nd_item<3> item,
        double* __restrict__ parameters, double* __restrict__ energies,
        const double* __restrict__ gradients,
        const unsigned char* __restrict__ keep, const double* __restrict__ centre,
        double rate, double beta2, double cap, int cols) {
    const int row = item.get_group(2);
    for (int col = item.get_local_id(2); col < cols; col += unsigned(item.get_local_range(2))) {
        double gradient = gradients[row * cols + col];
        const double skip = gradient;
        gradient = 1.0 / (1.0 + sycl::exp(-gradient));
        gradient = keep[row * cols + col] ? gradient * 1.25 : 0.0;
        gradient = sycl::copysign(sycl::log1p(sycl::fabs(gradient)), gradient);
        gradient += skip;
        energies[row * cols + col] = beta2 * energies[row * cols + col] + (1.0 - beta2) * gradient * gradient;
        double change = gradient / (sycl::sqrt(energies[row * cols + col]) + 1e-8);
        change = cap * sycl::tanh(change / cap);
        change -= centre[col];
        parameters[row * cols + col] -= rate * change;
    }
}

void rmsprop_step_centre_22(porter::Launch launch,
        double* __restrict__ parameters, double* __restrict__ energies,
        const double* __restrict__ gradients,
        const unsigned char* __restrict__ keep, const double* __restrict__ centre,
        double rate, double beta2, double cap, int cols) {
    launch.submit(porter::kernel(__func__, parameters, energies, gradients, keep, centre, rate, beta2, cap,
            cols), [&](sycl::handler& handler) {
        handler.parallel_for(launch.range(), [=](sycl::nd_item<3> item) {
            rmsprop_step_centre_22_kernel(item, parameters, energies, gradients, keep, centre, rate, beta2, cap,
                    cols);
        });
    });
}
