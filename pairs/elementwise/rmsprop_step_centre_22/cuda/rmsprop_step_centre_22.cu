// Takes one step of the rmsprop optimiser, in place.
// Fused on the input: sigmoid, dropout, compress, skip connection.
// Fused on the result: soft_cap, centre.
// Launch a grid of rows, and blocks of 32.
__global__ void rmsprop_step_centre_22(
        double* __restrict__ parameters, double* __restrict__ energies,
        const double* __restrict__ gradients,
        const unsigned char* __restrict__ keep, const double* __restrict__ centre,
        double rate, double beta2, double cap, int cols) {
    const int row = blockIdx.x;
    for (int col = threadIdx.x; col < cols; col += blockDim.x) {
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
