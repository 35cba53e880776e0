// Kernel launches, with each vendor's limits, and what the API tells of kernels.
#include <algorithm>
#include <memory>

#include "../engine/kernel.h"
#include "state.h"

using namespace porter_runtime;
using porter_engine::Configuration;
using porter_engine::Launch;
using porter_engine::Shape;

namespace {

constexpr Error invalid_configuration = PORTER_API(ErrorInvalidConfiguration);
constexpr Error invalid_function = PORTER_API(ErrorInvalidDeviceFunction);

// Dynamic shared memory that a kernel gets without asking, and at most. CUDA's maximum is an A100's, not the
// smaller figure in the properties, so that a program that insists on it runs and its port is seen to fail.
constexpr size_t standard_shared_bytes = PORTER_PICK(48, 64)* 1024;
constexpr size_t most_shared_bytes = PORTER_PICK(163, 64)* 1024;

struct KernelState {
    size_t shared_limit = standard_shared_bytes;
    int carveout = -1;
    int max_threads = 0;
};
using Kernels = std::map<const void*, KernelState>;

thread_local Error launch_result = success;

// While set, this takes the thread's launches in place of a stream.
thread_local const std::function<Error(const Launch&, Work)>* interceptor = nullptr;

Error intercept(
    const PORTER_API(KernelNodeParams)& launch, const std::function<Error(const Launch&, Work)>& take) {
    interceptor = &take;
    Error result = PORTER_API(LaunchKernel)(
        static_cast<const void*>(launch.func), launch.gridDim, launch.blockDim, launch.kernelParams,
        launch.sharedMemBytes);
    interceptor = nullptr;
    return result;
}

KernelState& kernel_state(const Launch& launch) {
    KernelState& state = the<Kernels>()[launch.kernel->instance];
    state.max_threads = launch.max_threads ? launch.max_threads : properties().maxThreadsPerBlock;
    return state;
}

// A kernel describes itself only when it is launched. This launch has zeros for arguments, and never runs.
KernelState& kernel_state(const void* kernel) {
    constexpr size_t most_argument_bytes = 32 << 10, most_arguments = 1024;
    alignas(256) static char zeros[most_argument_bytes];
    void* arguments[most_arguments];
    std::fill_n(arguments, most_arguments, &zeros);
    PORTER_API(KernelNodeParams) launch = {};
    launch.func = const_cast<void*>(kernel);
    launch.gridDim = launch.blockDim = dim3(1);
    launch.kernelParams = arguments;
    KernelState* state = nullptr;
    intercept(launch, [&](const Launch& made, Work) { return give(&state, &kernel_state(made)); });
    if (!state) porter_engine::fault("a function that is not a kernel is given to the runtime as one");
    return *state;
}

bool within(Shape shape, const int (&limits)[3]) {
    return shape.x <= unsigned(limits[0]) && shape.y <= unsigned(limits[1]) && shape.z <= unsigned(limits[2]);
}

bool vendor_allows(Shape grid, Shape block) {
    if (!is_hip) return within(block, properties().maxThreadsDim) && within(grid, properties().maxGridSize);
    // AMD counts a grid in threads, with 32 bits for each dimension.
    auto fits = [](uint64_t blocks, uint64_t threads) { return blocks * threads <= UINT32_MAX; };
    return within(block, {1024, 1024, 1024}) && fits(grid.x, block.x) && fits(grid.y, block.y) &&
           fits(grid.z, block.z);
}

Error validate(const Launch& launch) {
    Shape grid = launch.configuration.grid, block = launch.configuration.block;
    if (!grid.x || !grid.y || !grid.z || !vendor_allows(grid, block)) return invalid_configuration;
    unsigned threads = block.x * block.y * block.z;
    if (threads == 0 || threads > unsigned(properties().maxThreadsPerBlock)) return invalid_configuration;
    if (launch.max_threads && threads > launch.max_threads)
        return PORTER_PICK(invalid_value, hipErrorLaunchFailure);
    if (launch.configuration.shared_bytes <= kernel_state(launch).shared_limit) return success;
    porter_engine::record_hazard(
        "a launch fails because it asks for more shared memory than the kernel may have");
    return invalid_value;
}

Configuration configuration_of(dim3 grid, dim3 block, size_t shared_bytes, Stream stream) {
    return {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream};
}

// Registers and static shared memory are unknown here, so only threads and dynamic shared memory count.
int resident_blocks(int block_size, size_t shared_bytes) {
    const auto& device = properties();
    if (block_size <= 0 || block_size > device.maxThreadsPerBlock) return 0;
    int threads = (block_size + 31) / 32 * 32;
    int blocks = std::min(device.maxBlocksPerMultiProcessor, device.maxThreadsPerMultiProcessor / threads);
    if (shared_bytes == 0) return blocks;
    size_t sharing = device.sharedMemPerMultiprocessor / shared_bytes;
    return std::min<size_t>(blocks, std::max<size_t>(sharing, shared_bytes <= most_shared_bytes));
}

// The blocks of a cooperative launch must all be resident at once. A grid that was sized for a real device
// is not refused merely because this one is small.
Error check_cooperative(dim3 grid, dim3 block, size_t shared_bytes) {
    constexpr int a100_multiprocessors = 108;
    int resident = resident_blocks(block.x * block.y * block.z, shared_bytes) * a100_multiprocessors;
    bool too_large = resident && double(grid.x) * grid.y * grid.z > resident;
    return too_large ? PORTER_API(ErrorCooperativeLaunchTooLarge) : success;
}

Error check_attributes(const PORTER_API(LaunchConfig_t)* launch) {
    if (!launch || (launch->numAttrs && !launch->attrs)) return invalid_value;
    for (unsigned index = 0; index < launch->numAttrs; ++index) {
        const PORTER_API(LaunchAttribute)& attribute = launch->attrs[index];
#ifndef PORTER_DIALECT_HIP
        if (attribute.id == cudaLaunchAttributeClusterDimension) unsupported("thread block clusters");
#endif
        if (attribute.id != PORTER_API(LaunchAttributeCooperative) || !attribute.val.cooperative) continue;
        if (Error error = check_cooperative(launch->gridDim, launch->blockDim, launch->dynamicSmemBytes))
            return error;
    }
    return success;
}

struct OwnedLaunch : Launch {
    explicit OwnedLaunch(const Launch& launch) : Launch(launch) {}
    ~OwnedLaunch() { porter_engine::discard(*this); }
};

}  // namespace

void porter_engine::submit(const Launch& launch) {
    launch_result = call([&] {
        auto owned = std::make_shared<OwnedLaunch>(launch);
        if (Error error = validate(launch)) return error;
        Work work = {PORTER_API(GraphNodeTypeKernel), [owned] { execute(*owned); }};
        if (interceptor) return (*interceptor)(launch, work);
        return enqueue(static_cast<Stream>(launch.configuration.stream), work);
    });
}

bool porter_engine::could_launch(const Launch& launch) {
    kernel_state(launch).shared_limit = most_shared_bytes;
    return validate(launch) == success;
}

Error porter_runtime::latest_launch_result() { return launch_result; }
void porter_runtime::reset_kernels() { the<Kernels>().clear(); }

Error porter_runtime::plan_launch(Work& work, const PORTER_API(KernelNodeParams)& launch) {
    if (launch.extra && !launch.kernelParams) unsupported("kernel arguments packed into one buffer");
    return intercept(launch, [&](const Launch&, Work planned) { return give(&work, planned); });
}

Error porter_runtime::configure_with_attributes(const PORTER_API(LaunchConfig_t)* launch) {
    if (Error error = check_attributes(launch)) return report(error);
    configure(launch->gridDim, launch->blockDim, launch->dynamicSmemBytes, launch->stream);
    return success;
}

// The largest of the block sizes that keep the most threads resident.
Error porter_runtime::suggest_launch(
    int* grid_size, int* block_size, const void* kernel, int limit, size_t (*shared_bytes)(void*, int),
    void* context) {
    return call([&] {
        if (!kernel) return invalid_function;
        if (!grid_size || !block_size || limit < 0) return invalid_value;
        int largest = std::min(limit ? limit : INT32_MAX, kernel_state(kernel).max_threads);
        int most_threads = *grid_size = *block_size = 0;
        for (int size = largest; size > 0; size = (size - 1) / 32 * 32) {
            int blocks = resident_blocks(size, shared_bytes(context, size));
            if (blocks * size <= most_threads) continue;
            most_threads = blocks * size;
            *block_size = size;
            *grid_size = blocks * properties().multiProcessorCount;
        }
        return success;
    });
}

Error PORTER_API(LaunchKernel)(
    const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, Stream stream) {
    return call([&] {
        if (!kernel) return invalid_function;
        porter_engine::launch_by_address(
            kernel, configuration_of(grid, block, shared_bytes, stream), arguments);
        return launch_result;
    });
}

Error PORTER_API(LaunchKernelExC)(
    const PORTER_API(LaunchConfig_t)* launch, const void* kernel, void** arguments) {
    if (Error error = check_attributes(launch)) return report(error);
    return PORTER_API(LaunchKernel)(
        kernel, launch->gridDim, launch->blockDim, arguments, launch->dynamicSmemBytes, launch->stream);
}

Error PORTER_API(LaunchCooperativeKernel)(
    const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes, Stream stream) {
    if (Error error = check_cooperative(grid, block, shared_bytes)) return report(error);
    return PORTER_API(LaunchKernel)(kernel, grid, block, arguments, shared_bytes, stream);
}

Error PORTER_API(FuncSetAttribute)(const void* kernel, PORTER_API(FuncAttribute) attribute, int value) {
    return call([&] {
        if (!kernel) return invalid_function;
        KernelState& state = kernel_state(kernel);
        if (attribute == PORTER_API(FuncAttributeMaxDynamicSharedMemorySize)) {
            if (size_t(value) > most_shared_bytes) return invalid_value;
            return is_hip ? success : give(&state.shared_limit, value);
        }
        if (attribute == PORTER_API(FuncAttributePreferredSharedMemoryCarveout))
            return value < -1 || value > 100 ? invalid_value : give(&state.carveout, value);
        return invalid_value;
    });
}

Error PORTER_API(FuncGetAttributes)(PORTER_API(FuncAttributes)* attributes, const void* kernel) {
    return call([&] {
        if (!kernel) return invalid_function;
        porter_engine::record_hazard(
            "a kernel's registers and static memory are reported with nominal values");
        const KernelState& state = kernel_state(kernel);
        PORTER_API(FuncAttributes) nominal = {};
        nominal.maxThreadsPerBlock = state.max_threads;
        nominal.numRegs = 32;
        nominal.ptxVersion = nominal.binaryVersion = properties().major * 10 + properties().minor;
        nominal.maxDynamicSharedSizeBytes =
            state.shared_limit == standard_shared_bytes ? properties().sharedMemPerBlock : state.shared_limit;
        nominal.preferredShmemCarveout = state.carveout;
        return give(attributes, nominal);
    });
}

Error PORTER_API(FuncSetCacheConfig)(const void* kernel, PORTER_PICK(cudaFuncCache, hipFuncCache_t)) {
    return report(kernel ? success : invalid_function);
}

Error PORTER_API(FuncSetSharedMemConfig)(const void* kernel, PORTER_API(SharedMemConfig)) {
    return report(kernel ? success : invalid_function);
}

Error PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessor)(
    int* blocks, const void* kernel, int block_size, size_t shared_bytes) {
    if (!kernel) return report(invalid_function);
    return report(block_size > 0 ? give(blocks, resident_blocks(block_size, shared_bytes)) : invalid_value);
}

Error PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(
    int* blocks, const void* kernel, int block_size, size_t shared_bytes, unsigned) {
    return PORTER_API(OccupancyMaxActiveBlocksPerMultiprocessor)(blocks, kernel, block_size, shared_bytes);
}

Error PORTER_API(OccupancyAvailableDynamicSMemPerBlock)(
    size_t* shared_bytes, const void* kernel, int blocks, int block_size) {
    if (!kernel) return report(invalid_function);
    if (blocks <= 0 || blocks > resident_blocks(block_size, 0)) return report(invalid_value);
    size_t share = properties().sharedMemPerMultiprocessor / blocks;
    return report(give(shared_bytes, std::min(share, properties().sharedMemPerBlock)));
}

#ifdef PORTER_DIALECT_HIP
Error hipOccupancyMaxPotentialBlockSize(
    int* grid_size, int* block_size, const void* kernel, size_t bytes, int limit) {
    return suggest_launch(grid_size, block_size, kernel, limit, [=](int) { return bytes; });
}
#endif
