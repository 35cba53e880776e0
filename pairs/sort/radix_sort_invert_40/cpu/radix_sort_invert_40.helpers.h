// What the kernels of radix_sort_invert_40.kernels.cpp use.
#pragma once

// How a grid runs. OpenMP's threads share out the blocks, and one of them runs all of a block, as loops.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#define PORTER_PRAGMA(...) _Pragma(#__VA_ARGS__)

#ifdef _OPENMP
#define PORTER_OPENMP(...) PORTER_PRAGMA(omp __VA_ARGS__)
#else
#define PORTER_OPENMP(...)
#endif

// The turns of the next loop are independent. Define PORTER_OPENMP_SIMD along with -fopenmp-simd.
#if defined(_OPENMP) || defined(PORTER_OPENMP_SIMD)
#define PORTER_SIMD PORTER_PRAGMA(omp simd)
#else
#define PORTER_SIMD
#endif

#define PORTER_IGNORE(warning) PORTER_PRAGMA(GCC diagnostic ignored warning)

#ifdef __clang__
#define PORTER_IGNORE_OWN PORTER_IGNORE("-Wunknown-warning-option") PORTER_IGNORE("-Wpass-failed")
#else
#define PORTER_IGNORE_OWN PORTER_IGNORE("-Wmaybe-uninitialized")
#endif

// What compilers would say of the text as CUDA had it, such as a comparison of `threadIdx.x` with an int,
// and of values that only some threads set.
#define PORTER_ALLOW_KERNEL_IDIOMS                \
    PORTER_IGNORE_OWN                             \
    PORTER_IGNORE("-Wchar-subscripts")            \
    PORTER_IGNORE("-Wimplicit-fallthrough")       \
    PORTER_IGNORE("-Wmissing-braces")             \
    PORTER_IGNORE("-Wmissing-field-initializers") \
    PORTER_IGNORE("-Wsign-compare")               \
    PORTER_IGNORE("-Wunused-but-set-variable")    \
    PORTER_IGNORE("-Wunused-parameter")           \
    PORTER_IGNORE("-Wunused-variable")

namespace porter {

inline namespace device {

// A block's most threads.
constexpr int most_threads = 1024;

// Memory that one of OpenMP's threads uses for block after block.
class Workspace {
public:
    explicit Workspace(std::size_t shared_bytes) : shared_(::operator new(shared_bytes, alignment)) {}

    void* shared() const { return shared_.get(); }

    // Each block asks for the same sizes in the same order.
    void* take(std::size_t bytes) {
        if (taken_ == pieces_.size()) pieces_.emplace_back(::operator new(bytes, alignment));
        return pieces_[taken_++].get();
    }

    void start_block() { taken_ = 0; }

private:
    static constexpr std::align_val_t alignment{256};
    struct Release {
        void operator()(void* piece) const { ::operator delete(piece, alignment); }
    };
    std::unique_ptr<void, Release> shared_;
    std::vector<std::unique_ptr<void, Release>> pieces_;
    std::size_t taken_ = 0;
};

// The threads of a block that differ only in threadIdx.x. `first` is the rank of the first in the block.
struct Row {
    unsigned y, z;
    int first, size;
};

// CUDA's blockIdx, blockDim and gridDim. It is also the range of its rows.
struct Block {
    Extent index, size, grid;
    int threads;
    void* shared;  // its dynamic shared memory
    Workspace* workspace;

    struct Rows {
        Row row;
        unsigned height;

        Row operator*() const { return row; }
        bool operator!=(int end) const { return row.first < end; }
        void operator++() {
            row.first += row.size;
            if (++row.y == height) row.y = 0, row.z++;
        }
    };

    Rows begin() const { return {{0, 0, 0, int(size.x)}, size.y}; }
    int end() const { return threads; }
};

// The value of `i`, in a form that shows the compiler that it grows with `x` and doesn't wrap.
// It holds for all but the last 1024 values of an unsigned int.
inline std::int64_t index(unsigned i, int x) {
    return std::int64_t(i - unsigned(x) + unsigned(most_threads)) - most_threads + x;
}

inline int worker_count() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

inline Block block_at(const Launch& launch, std::int64_t rank, Workspace& workspace) {
    const Extent grid = launch.grid, size = launch.block;
    const std::int64_t line = rank / grid.x;
    const Extent index{unsigned(rank % grid.x), unsigned(line % grid.y), unsigned(line / grid.y)};
    return {index, size, grid, int(size.x * size.y * size.z), workspace.shared(), &workspace};
}

inline void advance(Block& block) {
    if (++block.index.x < block.grid.x) return;
    block.index.x = 0;
    if (++block.index.y == block.grid.y) block.index.y = 0, block.index.z++;
}

// Blocks start in their order, so one may wait for an earlier one, as on a GPU.
template <auto run_block, class... Arguments>
inline void run_grid(const Launch& launch, const Arguments&... arguments) {
    const std::uint64_t threads = std::uint64_t(launch.block.x) * launch.block.y * launch.block.z;
    if (threads > most_threads) {
        std::fputs("porter: a block has at most 1024 threads\n", stderr);
        std::abort();
    }
    const std::int64_t blocks = threads ? std::int64_t(launch.grid.x) * launch.grid.y * launch.grid.z : 0;
    // Long runs of neighbouring blocks suit the caches, and several for each worker even out the load.
    const std::int64_t run = std::max<std::int64_t>(blocks / (8 * worker_count()), 1);
    std::atomic<bool> has_stopped{false};
    PORTER_OPENMP(parallel if (blocks > 1))
    {
        Workspace workspace(launch.shared_bytes);
        PORTER_OPENMP(for schedule(monotonic : dynamic) nowait)
        for (std::int64_t first = 0; first < blocks; first += run) {
            if (has_stopped) continue;
            Block block = block_at(launch, first, workspace);
            try {
                for (std::int64_t left = std::min(run, blocks - first); left > 0; left--, advance(block)) {
                    workspace.start_block();
                    run_block(block, arguments...);
                }
            } catch (const Stopped&) {
                has_stopped = true;
            }
        }
    }
}

template <class T>
inline T from_bytes(const void* bytes) {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
    return value;
}

template <class... Parameters, std::size_t... at>
inline void call_with(void (*kernel)(const Launch&, Parameters...), const Launch& launch,
                      [[maybe_unused]] void* const* arguments, std::index_sequence<at...>) {
    kernel(launch, from_bytes<Parameters>(arguments[at])...);
}

template <class... Parameters>
constexpr auto positions_of(void (*)(const Launch&, Parameters...)) {
    return std::index_sequence_for<Parameters...>();
}

// A kernel as the table of kernels has it.
template <auto kernel>
inline void by_addresses(const Launch& launch, void* const* arguments) {
    call_with(kernel, launch, arguments, positions_of(kernel));
}

}  // namespace device

}  // namespace porter

// Votes and warp functions, each done for a whole block at once. A warp is 32 threads with consecutive ranks.
// An operand is an array with each thread's value, or one value for all. The first array gets the results.

namespace porter {

inline namespace device {

template <class Operand>
inline auto of_thread(const Operand& operand, int thread) {
    if constexpr (std::is_arithmetic_v<Operand>) return operand;
    else return operand[thread];
}

// Calls `act(first, lanes)` for each warp. The count is a constant for all but an incomplete last one.
template <class Act>
inline void each_warp(Block block, Act act) {
    int first = 0;
    for (; first + 32 <= block.threads; first += 32) act(first, std::integral_constant<int, 32>());
    if (first < block.threads) act(first, block.threads - first);
}

// Gives each thread `outcome(yes, no)`, where these are the lanes of its mask that vote so.
template <class T, class Masks, class Truths, class Outcome>
inline void count_votes(Block block, T* results, const Masks& masks, const Truths& truths, Outcome outcome) {
    each_warp(block, [&](int first, auto lanes) {
        unsigned yes = 0;
        for (int lane = 0; lane < lanes; lane++) {
            yes |= unsigned(of_thread(truths, first + lane) != 0) << lane;
        }
        const unsigned no = ~yes & (~0u >> (32 - lanes));
        for (int lane = 0; lane < lanes; lane++) {
            const unsigned mask = unsigned(of_thread(masks, first + lane));
            results[first + lane] = outcome(yes & mask, no & mask);
        }
    });
}

template <class T, class Masks, class Truths>
inline void warp_ballot(Block block, T* results, const Masks& masks, const Truths& truths) {
    count_votes(block, results, masks, truths, [](unsigned yes, unsigned) { return yes; });
}

}  // namespace device

}  // namespace porter

#include <algorithm>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <type_traits>

// A loop vectorises only if all that it calls is inlined.
#define PORTER_INLINE inline __attribute__((always_inline))

template <class Integer> static PORTER_INLINE int porter_popcount(Integer x) {
    return __builtin_popcountll(std::make_unsigned_t<Integer>(x));
}

static unsigned porter_reverse_bytes_uint(unsigned x) {
    unsigned reversed = 0;
    for (unsigned i = 0; i < sizeof(unsigned); ++i) reversed = reversed << 8 | (x >> 8 * i & 0xff);
    return reversed;
}

static unsigned porter_reverse_bits(unsigned x) {
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return porter_reverse_bytes_uint(x);
}
