// Runs a grid in other orders that hardware could choose, so that races and missing barriers show.
//
// Order 1 is descending. Higher ones seed a shuffle of the blocks. The even ones also shuffle the threads of
// every round. In the odd ones, each wave in turn runs ahead of the others until it reaches a barrier.
//
// Programs count on hardware to start blocks in ascending order, and make one wait for those before it. So a
// block that seems to wait is set aside, and the rest of its grid runs in ascending order.
#include <algorithm>
#include <utility>
#include <vector>

#include "block.h"
#include "internal.h"
#include "kernel.h"
#include "shared_memory.h"

namespace porter_engine {
namespace {

constexpr unsigned most_rounds_ahead = 1024;  // a wave may be waiting for another through volatile memory
constexpr unsigned stalled_after = 1 << 16, cost_of_polling_round = 16;

struct Resident : Block {
    bool is_live;
    uint64_t index;
    uint64_t ready[most_waves];  // lanes that wait for nothing but their wave's turn
    bool started[most_waves];
    unsigned wave_order[most_waves], turn, rounds_ahead, stall;
    std::vector<char> shared_memory;  // while it is set aside
};

struct VariedGrid {
    Resident residents[2] = {};
    Resident *current = residents, *aside = residents + 1;
    uint64_t draws = uint64_t(settings().order) << 40, key = 0, position = 0;
    bool ascending = false;
    std::vector<uint64_t> already_run;  // before the grid turned to ascending order
};

VariedGrid& varied() {
    static VariedGrid& only = *new VariedGrid;
    return only;
}

bool is_descending() { return settings().order == 1; }
bool waves_run_ahead() { return !is_descending() && settings().order % 2; }

// The standard library's shuffle differs between its makers.
void shuffle_items(unsigned* items, unsigned count) {
    for (; count > 1; --count) {
        std::swap(items[count - 1], items[(scramble(++varied().draws) >> 32) * count >> 32]);
    }
}

// A permutation that needs no table: each step is one-to-one on the next power of two.
uint64_t block_at(uint64_t position) {
    const uint64_t count = schedule.block_count, key = varied().key;
    if (is_descending() || count == 1) return count - 1 - position;
    const unsigned bits = 64 - __builtin_clzll(count - 1);
    do {
        for (unsigned step = 0; step < 3; ++step) {
            position = (position * 0x9e3779b97f4a7c15u + (key >> 16 * step)) & (UINT64_MAX >> (64 - bits));
            position ^= position >> (bits / 2 + 1);
        }
    } while (position >= count);
    return position;
}

void restart_turns(Resident& block) {
    for (unsigned wave = 0; wave < schedule.wave_count; ++wave) block.wave_order[wave] = wave;
    if (waves_run_ahead()) shuffle_items(block.wave_order, schedule.wave_count);
    block.turn = block.rounds_ahead = 0;
}

void exchange_residents() {
    VariedGrid& grid = varied();
    if (grid.current->is_live) grid.current->shared_memory = save_shared_memory();
    std::swap(grid.current, grid.aside);
    schedule.block = grid.current;
    grid.current->stall = 0;
    if (!grid.current->is_live) return;
    enter_block(grid.current->index);
    restore_shared_memory(grid.current->shared_memory);
}

void set_stalled_block_aside() {
    VariedGrid& grid = varied();
    grid.current->stall = 0;
    if (!grid.ascending) {
        for (uint64_t before = 0; before < grid.position; ++before)
            grid.already_run.push_back(block_at(before));
        std::sort(grid.already_run.begin(), grid.already_run.end());
        grid.ascending = true;
        grid.position = 0;
    }
    exchange_residents();
}

bool take_next_block() {
    VariedGrid& grid = varied();
    while (std::binary_search(grid.already_run.begin(), grid.already_run.end(), grid.position))
        ++grid.position;
    if (grid.aside->is_live && grid.aside->index < grid.position) {
        exchange_residents();
        return true;
    }
    if (grid.position == schedule.block_count) return false;
    Resident& block = *grid.current;
    block.index = grid.ascending ? grid.position++ : block_at(grid.position++);
    block.is_live = true;
    block.stall = 0;
    for (unsigned wave = 0; wave < schedule.wave_count; ++wave) {
        unsigned lanes = std::min(running.wave_size, running.block_size - wave * running.wave_size);
        block.ready[wave] = UINT64_MAX >> (64 - lanes);
        block.started[wave] = false;
    }
    restart_turns(block);
    enter_block(block.index);
    return true;
}

// Whether the wave has lanes that can go on, which are then in the round.
bool advance_wave(Resident& block, unsigned wave) {
    if (block.ready[wave]) {
        unsigned flags = std::exchange(block.started[wave], true) ? 0 : Round::unstarted;
        enqueue_lanes(wave, std::exchange(block.ready[wave], 0), flags);
        return true;
    }
    if (!block.waves[wave].short_of_barrier()) return false;
    settle_wave(wave);
    return true;
}

void advance_leading_wave(Resident& block) {
    bool gives_way =
        block.waves[block.wave_order[block.turn]].paused || ++block.rounds_ahead > most_rounds_ahead;
    for (unsigned passed = 0; passed <= schedule.wave_count; ++passed) {
        if ((passed || !gives_way) && advance_wave(block, block.wave_order[block.turn])) return;
        block.turn = (block.turn + 1) % schedule.wave_count;
        block.rounds_ahead = 0;
    }
}

void advance_all_waves(Resident& block) {
    Round& round = schedule.round;
    for (unsigned wave = 0; wave < schedule.wave_count; ++wave) advance_wave(block, wave);
    if (is_descending()) {
        std::reverse(round.ranks, round.ranks + round.length);
    } else {
        shuffle_items(round.ranks, round.length);
    }
}

// Whether any thread was at the barrier.
bool open_barrier(Resident& block) {
    block.last_tally = std::exchange(block.arriving, {});
    schedule.round_after_barrier = schedule.rounds;
    uint64_t any = 0;
    for (unsigned wave = 0; wave < schedule.wave_count; ++wave) {
        any |= block.ready[wave] = std::exchange(block.waves[wave].at_barrier, 0);
    }
    restart_turns(block);
    return any;
}

bool seems_stalled(Resident& block) {
    auto polls = [](const Wave& wave) { return wave.paused | wave.stepping; };
    block.stall +=
        std::any_of(block.waves, block.waves + schedule.wave_count, polls) ? cost_of_polling_round : 1;
    return block.stall > stalled_after;
}

}  // namespace

void start_varied_grid() {
    VariedGrid& grid = varied();
    grid.key = scramble(++grid.draws);
    grid.position = 0;
    grid.ascending = false;
    grid.already_run.clear();
    schedule.block = grid.current;
}

void plan_varied_round() {
    VariedGrid& grid = varied();
    if (grid.current->is_live && seems_stalled(*grid.current)) set_stalled_block_aside();
    while (grid.current->is_live || take_next_block()) {
        Resident& block = *grid.current;
        waves_run_ahead() ? advance_leading_wave(block) : advance_all_waves(block);
        if (schedule.round.length) return;
        block.is_live = open_barrier(block);
    }
}

}  // namespace porter_engine
