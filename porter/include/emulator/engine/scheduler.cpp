// Runs a grid on one host thread, block after block, in the same order every time.
//
// A block runs in rounds. In each, every thread that can move runs until it waits or returns; between rounds
// the waits are settled. So threads interleave alike at both wave sizes, and atomics land in the same order.
// A thread that returns hands its stack to the next, so a kernel that never waits never switches.
#include <utility>

#include "fiber.h"
#include "internal.h"
#include "kernel.h"
#include "waves.h"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace porter_engine {

Running running;
Level* innermost_level;
unsigned quick_start_limit;

namespace {

const BoundKernel* kernel;
bool reversed;  // the checker reverses the order to learn whether results depend on it
uint64_t blocks_started, block_count;

bool first_round;  // in which threads start
Wave waves[most_threads / 32];
unsigned wave_count, wave_shift;
Request requests[most_threads];
Context suspended[most_threads];
unsigned queue[most_threads], queue_length, queue_cursor;
Tally arriving, last_tally;

Context host, successor;
Context idle[most_threads + 1];
unsigned idle_count;

template <class Index> uint3 coordinates(Index index, const dim3& extent) {
    if (index < extent.x) return uint3{unsigned(index), 0, 0};
    Index row = index / extent.x;
    return uint3{unsigned(index % extent.x), unsigned(row % extent.y), unsigned(row / extent.y)};
}

void start_thread(unsigned rank) {
    running.rank = rank;
    threadIdx = coordinates(rank, blockDim);
    innermost_level = nullptr;
}

bool start_thread_if_any() {
    if (!first_round || running.rank == (reversed ? 0 : running.block_size - 1)) return first_round = false;
    start_thread(reversed ? running.rank - 1 : running.rank + 1);
    return true;
}

bool start_block_if_any() {
    if (blocks_started == block_count) return false;
    blockIdx = coordinates(reversed ? block_count - 1 - blocks_started : blocks_started, gridDim);
    ++blocks_started;
    first_round = true;
    queue_length = queue_cursor = 0;
    quick_start_limit = reversed ? 0 : blockDim.x;
    start_thread(reversed ? running.block_size - 1 : 0);
    return true;
}

void enqueue(unsigned wave, uint64_t lanes) {
    for (; lanes; lanes &= lanes - 1) queue[queue_length++] = wave << wave_shift | __builtin_ctzll(lanes);
}

// Fills the queue for the next round. It stays empty when the block is done.
void settle_waits() {
    queue_length = queue_cursor = 0;
    forget_answers();
    for (unsigned wave = 0; wave < wave_count; ++wave) {
        if (!waves[wave].short_of_barrier()) continue;
        Request* lanes = requests + (wave << wave_shift);
        uint64_t released = release_lanes(waves[wave], lanes);
        enqueue(wave, released ? released : release_stuck_meeting(waves[wave], lanes));
    }
    if (queue_length) return;
    last_tally = std::exchange(arriving, {});
    for (unsigned wave = 0; wave < wave_count; ++wave) enqueue(wave, std::exchange(waves[wave].at_barrier, 0));
}

bool has_thread_to_resume() {
    if (queue_cursor == queue_length && !quick_start_limit) settle_waits();
    return queue_cursor < queue_length;
}

unsigned take_from_queue() {
    ++queue_cursor;
    return queue[reversed ? queue_length - queue_cursor : queue_cursor - 1];
}

[[noreturn]] void serve() {
    for (;;) {
        kernel->run_threads();
        porter_switch_context(&idle[idle_count++], successor);
    }
}

Context idle_stack() { return idle_count ? idle[--idle_count] : make_context(serve); }

inline void wait(uint64_t Wave::*reason) {
    const unsigned rank = running.rank;
    const uint3 index = threadIdx;
    Level* const level = innermost_level;
    waves[rank >> wave_shift].*reason |= uint64_t(1) << lane();
    quick_start_limit = 0;
    if (start_thread_if_any()) {
        porter_switch_context(&suspended[rank], idle_stack());
    } else {
        if (queue_cursor == queue_length) settle_waits();
        unsigned next = take_from_queue();
        if (next != rank) porter_switch_context(&suspended[rank], suspended[next]);
    }
    running.rank = rank;
    threadIdx = index;
    innermost_level = level;
}

Request& wait_at_position(uint64_t Wave::*reason, uint64_t value) {
    Request& request = requests[running.rank];
    request = {innermost_level ? innermost_level->key() : 0, value, innermost_level, nullptr};
    wait(reason);
    return request;
}

void require_kernel() {
    if (!in_kernel) fault("host code called a function that only device code may call");
}

}  // namespace

bool finish_thread() {
    if (start_thread_if_any()) return true;
    if (has_thread_to_resume()) {
        successor = suspended[take_from_queue()];
        return false;
    }
    successor = host;
    return start_block_if_any();
}

void run_grid(const BoundKernel& bound, const Configuration& configuration) {
    static const bool reverse_order = setting("PORTER_ORDER", 0);
    static const unsigned lanes = setting("PORTER_WAVE_SIZE", 32);
    const Shape &grid = configuration.grid, &block = configuration.block;
    kernel = &bound;
    reversed = reverse_order;
    gridDim = dim3(grid.x, grid.y, grid.z);
    blockDim = dim3(block.x, block.y, block.z);
    running = {0, block.x * block.y * block.z, lanes, unsigned(configuration.shared_bytes)};
    if (running.block_size == 0 || running.block_size > most_threads) fault("a block of impossible size was run");
    wave_shift = __builtin_ctz(lanes);
    wave_count = (running.block_size + lanes - 1) >> wave_shift;
    blocks_started = 0;
    block_count = uint64_t(grid.x) * grid.y * grid.z;
    if (start_block_if_any()) porter_switch_context(&host, idle_stack());
}

Gathered meet(uint64_t mask, uint64_t value) {
    require_kernel();
    if (!(mask >> lane() & 1)) record_hazard("a lane calls a warp function whose mask leaves it out, which is undefined");
    Request& request = requests[running.rank];
    request.key = mask;
    request.value = value;
    wait(&Wave::meeting);
    return *request.answer;
}

Gathered converge(uint64_t value) {
    require_kernel();
    return *wait_at_position(&Wave::converging, value).answer;
}

Tally barrier(bool predicate) {
    require_kernel();
    ++arriving.arrived;
    arriving.agreed += predicate;
    wait(&Wave::at_barrier);
    return last_tally;
}

void pause() {
    if (in_kernel) wait_at_position(&Wave::paused, 0);
}

void keep_in_step() {
    if (in_kernel) wait_at_position(&Wave::stepping, 0);
}

}  // namespace porter_engine
