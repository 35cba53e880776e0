// What the kernels of merge_selu_18.kernels.cpp use.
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

// Some of a row's threads, by their threadIdx.x. Each `keep` function leaves in those whose `first + x`
// compares so with `limit`, and says whether any are left.
struct Span {
    int begin, end;

    template <class T>
    bool keep_below(T first, std::common_type_t<T> limit) {
        if (wraps(first)) return keep_if(first, [=](T value) { return value < limit; });
        return keep(0, distance(first, limit));
    }

    template <class T>
    bool keep_up_to(T first, std::common_type_t<T> limit) {
        if (wraps(first)) return keep_if(first, [=](T value) { return value <= limit; });
        return keep(0, limit < first ? 0 : distance(first, limit) + 1);
    }

    template <class T>
    bool keep_above(T first, std::common_type_t<T> limit) {
        if (wraps(first)) return keep_if(first, [=](T value) { return value > limit; });
        return keep(limit < first ? 0 : distance(first, limit) + 1, most_threads);
    }

    template <class T>
    bool keep_from(T first, std::common_type_t<T> limit) {
        if (wraps(first)) return keep_if(first, [=](T value) { return value >= limit; });
        return keep(distance(first, limit), most_threads);
    }

    template <class T>
    bool keep_at(T first, std::common_type_t<T> limit) {
        const int x = steps(first, limit);
        return keep(x, x + 1);
    }

private:
    bool keep(int from, int to) {
        begin = std::max(begin, from);
        end = std::min(end, to);
        return begin < end;
    }

    template <class T>
    static bool wraps(T first) { return first > std::numeric_limits<T>::max() - most_threads; }

    // From `first` to `limit`, wrapping if need be, and at most a row's length.
    template <class T>
    static int steps(T first, T limit) {
        using Bits = std::make_unsigned_t<T>;
        return int(std::min(Bits(Bits(limit) - Bits(first)), Bits(most_threads)));
    }

    template <class T>
    static int distance(T first, T limit) { return limit > first ? steps(first, limit) : 0; }

    // For a sum such as `threadIdx.x - 1`, which wraps within the row.
    template <class T, class Test>
    bool keep_if(T first, Test test) {
        const auto holds = [=](int x) { return test(T(std::make_unsigned_t<T>(first) + unsigned(x))); };
        while (begin < end && !holds(begin)) begin++;
        while (begin < end && !holds(end - 1)) end--;
        for (int x = begin; x < end; x++) {
            if (holds(x)) continue;
            std::fputs("porter: a thread's index wraps around, and so does its limit\n", stderr);
            std::abort();
        }
        return begin < end;
    }
};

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

template <class To, class From> static PORTER_INLINE To porter_bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(&to, &from, sizeof to);
    return to;
}

// 2^n e^r for |r| <= ln(2) / 2, by Taylor's series. Scaling in two steps reaches subnormals and infinity.
static PORTER_INLINE float porter_scaled_exp(float r, int n) {
    const float tail = 1 / 24.0f + r * (1 / 120.0f + r * (1 / 720.0f + r * (1 / 5040.0f)));
    const float power = 1 + (r + r * r * (0.5f + r * (1 / 6.0f + r * tail)));
    const int first = n >> 1, second = n - first;
    return power * porter_bit_cast<float>((first + 127) << 23) * porter_bit_cast<float>((second + 127) << 23);
}

// `condition ? a : b` with no branch. g++ moves arithmetic into one, and then can't vectorise it.
template <class T> static PORTER_INLINE T porter_select(bool condition, T a, T b) {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    const Bits mask = -Bits(condition);
    return porter_bit_cast<T>((porter_bit_cast<Bits>(a) & mask) | (porter_bit_cast<Bits>(b) & ~mask));
}

static PORTER_INLINE float porter_exp(float x) {
    const bool is_moderate = std::fabs(x) < 104;
    const float safe = porter_select(is_moderate, x, 0.0f);
    const int n = int(safe * 1.44269504f + 256.5f) - 256;
    const float r = (safe - n * 0.693359375f) + n * 2.12194440e-4f;  // the first product is exact
    return porter_select(is_moderate, porter_scaled_exp(r, n), porter_select(x < 0, 0.0f, x + INFINITY));
}

static PORTER_INLINE int porter_max_int(int a, int b) { return a < b ? b : a; }

static PORTER_INLINE int porter_min_int(int a, int b) { return b < a ? b : a; }

template <class Real> static PORTER_INLINE Real porter_rsqrt(Real x) { return 1 / std::sqrt(x); }
