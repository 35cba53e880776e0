// The state of a running block, which the scheduler shares with the code that varies its order.
#pragma once
#include "kernel.h"
#include "waves.h"

namespace porter_engine {

constexpr unsigned most_waves = most_threads / 32;

struct Block {
    Wave waves[most_waves];
    Request requests[most_threads];
    Suspended suspended[most_threads + prefetch_distance];
    Tally arriving, last_tally;
};

// The ranks of the threads that run in this round, in their order.
struct Round {
    static constexpr unsigned unstarted = 1 << 16;  // added to a rank
    unsigned ranks[most_threads], length, cursor;
};

struct Schedule {
    Block* block;
    Round round;
    unsigned wave_count, wave_shift;
    uint64_t block_count, block_index;
    uint32_t rounds, round_after_barrier;  // both wrap
};
extern Schedule schedule;

// Sets blockIdx, and prepares shared memory.
void enter_block(uint64_t index);

// Adds lanes to the round.
void enqueue_lanes(unsigned wave, uint64_t lanes, unsigned flags = 0);

// Adds the wave's lanes that can go on without a barrier. It must have some that wait short of one.
void settle_wave(unsigned wave);

// For PORTER_ORDER. The second fills the round from any block, and leaves it empty when the grid is done.
void start_varied_grid();
void plan_varied_round();

}  // namespace porter_engine
