// OpenCL C 1.2. rmsprop_step_centre_22.kernels.json describes each kernel's arguments.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Takes one step of the rmsprop optimiser, in place.
// Fused on the input: sigmoid, dropout, compress, skip connection.
// Fused on the result: soft_cap, centre.
// Launch a grid of rows, and blocks of 32.
kernel void rmsprop_step_centre_22(global double* restrict parameters, global double* restrict energies,
                                   global const double* restrict gradients, global const uchar* restrict keep,
                                   global const double* restrict centre, double rate, double beta2,
                                   double cap, int cols) {
    const int row = get_group_id(0);
    for (int col = get_local_id(0); col < cols; col += get_local_size(0)) {
        double gradient = gradients[row * cols + col];
        const double skip = gradient;
        gradient = 1.0 / (1.0 + exp(-gradient));
        gradient = keep[row * cols + col] ? gradient * 1.25 : 0.0;
        gradient = copysign(log1p(fabs(gradient)), gradient);
        gradient += skip;
        energies[row * cols + col] = beta2 * energies[row * cols + col] + (1.0 - beta2) * gradient * gradient;
        double change = gradient / (sqrt(energies[row * cols + col]) + 1e-8);
        change = cap * tanh(change / cap);
        change -= centre[col];
        parameters[row * cols + col] -= rate * change;
    }
}
