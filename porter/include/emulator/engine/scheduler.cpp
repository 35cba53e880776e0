// Runs a grid on one host thread, block after block, in ascending order unless orders.cpp varies it.
//
// A block runs in rounds. In each, every thread that can move runs until it waits or returns; between rounds
// the waits are settled. So threads interleave alike at both wave sizes, and atomics land in the same order.
// A thread that returns hands its stack to the next, so a kernel that never waits never switches.
#include <utility>

#include "block.h"
#include "internal.h"
#include "kernel.h"
#include "shared_memory.h"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace porter_engine {

Running running;
Level* innermost_level;
unsigned quick_start_limit;
Schedule schedule;

namespace {

const BoundKernel* kernel;
bool is_varied, poisons;
uint64_t blocks_started;
Block only_block;
bool first_round;  // of the ascending order, in which threads start without being in the round

Context host, successor;
Context idle[2 * most_threads + 1];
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
    if (!first_round || running.rank == running.block_size - 1) return first_round = false;
    start_thread(running.rank + 1);
    return true;
}

bool start_block_if_any() {
    if (is_varied || blocks_started == schedule.block_count) return false;
    enter_block(blocks_started++);
    first_round = true;
    quick_start_limit = blockDim.x;
    start_thread(0);
    return true;
}

// The round stays empty when the block is done.
void plan_round() {
    schedule.round.length = schedule.round.cursor = 0;
    forget_answers();
    if (is_varied) return plan_varied_round();
    Block& block = *schedule.block;
    for (unsigned wave = 0; wave < schedule.wave_count; ++wave) {
        if (block.waves[wave].short_of_barrier()) settle_wave(wave);
    }
    if (schedule.round.length) return;
    block.last_tally = std::exchange(block.arriving, {});
    for (unsigned wave = 0; wave < schedule.wave_count; ++wave) {
        enqueue_lanes(wave, std::exchange(block.waves[wave].at_barrier, 0));
    }
}

bool has_thread_in_round() {
    Round& round = schedule.round;
    if (round.cursor == round.length && !quick_start_limit) plan_round();
    return round.cursor < round.length;
}

// Where the round's next thread is suspended, or null if it is new and has been made the running one.
Context* take_from_round() {
    unsigned rank = schedule.round.ranks[schedule.round.cursor++];
    if (rank < Round::unstarted) return &schedule.block->suspended[rank];
    start_thread(rank - Round::unstarted);
    return nullptr;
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
    Context* const own = &schedule.block->suspended[rank];
    schedule.block->waves[rank >> schedule.wave_shift].*reason |= uint64_t(1) << lane();
    quick_start_limit = 0;
    Context* next = nullptr;
    if (!start_thread_if_any()) {
        if (schedule.round.cursor == schedule.round.length) plan_round();
        next = take_from_round();
    }
    if (next != own) porter_switch_context(own, next ? *next : idle_stack());
    running.rank = rank;
    threadIdx = index;
    innermost_level = level;
}

Request& wait_at_position(uint64_t Wave::*reason, uint64_t value) {
    Request& request = schedule.block->requests[running.rank];
    request = {innermost_level ? innermost_level->key() : 0, value, innermost_level, nullptr};
    wait(reason);
    return request;
}

void require_kernel() {
    if (!in_kernel) fault("host code called a function that only device code may call");
}

}  // namespace

void enter_block(uint64_t index) {
    blockIdx = coordinates(index, gridDim);
    if (poisons) poison_shared_memory();
}

void enqueue_lanes(unsigned wave, uint64_t lanes, unsigned flags) {
    Round& round = schedule.round;
    const unsigned first = wave << schedule.wave_shift | flags;
    unsigned* end = round.ranks + round.length;
    for (; lanes; lanes &= lanes - 1) *end++ = first | __builtin_ctzll(lanes);
    round.length = end - round.ranks;
}

void settle_wave(unsigned wave) {
    Wave& waiting = schedule.block->waves[wave];
    Request* requests = schedule.block->requests + (wave << schedule.wave_shift);
    uint64_t released = release_lanes(waiting, requests);
    enqueue_lanes(wave, released ? released : release_stuck_meeting(waiting, requests));
}

bool finish_thread() {
    if (start_thread_if_any()) return true;
    if (has_thread_in_round()) {
        Context* next = take_from_round();
        if (next) successor = *next;
        return !next;
    }
    successor = host;
    return start_block_if_any();
}

void run_grid(const BoundKernel& bound, const Configuration& configuration) {
    static const unsigned lanes = setting("PORTER_WAVE_SIZE", 32);
    const Shape &grid = configuration.grid, &block = configuration.block;
    kernel = &bound;
    is_varied = settings().order;
    poisons = settings().poison_fresh;
    gridDim = dim3(grid.x, grid.y, grid.z);
    blockDim = dim3(block.x, block.y, block.z);
    running = {0, block.x * block.y * block.z, lanes, unsigned(configuration.shared_bytes)};
    if (running.block_size == 0 || running.block_size > most_threads) fault("a block of impossible size was run");
    schedule.wave_shift = __builtin_ctz(lanes);
    schedule.wave_count = (running.block_size + lanes - 1) / lanes;
    schedule.block_count = uint64_t(grid.x) * grid.y * grid.z;
    schedule.block = &only_block;
    blocks_started = 0;
    if (is_varied) start_varied_grid();
    if (is_varied ? finish_thread() : start_block_if_any()) porter_switch_context(&host, idle_stack());
}

Gathered meet(uint64_t mask, uint64_t value) {
    require_kernel();
    if (!(mask >> lane() & 1)) record_hazard("a lane calls a warp function whose mask leaves it out, which is undefined");
    Request& request = schedule.block->requests[running.rank];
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
    ++schedule.block->arriving.arrived;
    schedule.block->arriving.agreed += predicate;
    wait(&Wave::at_barrier);
    return schedule.block->last_tally;
}

void pause() {
    if (in_kernel) wait_at_position(&Wave::paused, 0);
}

void keep_in_step() {
    if (in_kernel) wait_at_position(&Wave::stepping, 0);
}

}  // namespace porter_engine
