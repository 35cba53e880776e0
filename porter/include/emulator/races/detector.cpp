// Keeps the last write and one read of each word, and compares every access with them.
//
// The table has a fixed size and forgets a word when another takes its cell. So a race can be missed, but
// what is reported did happen.
#include "detector.h"

#include <stdlib.h>

#include <algorithm>
#include <set>
#include <string>

#include "../engine/arena.h"
#include "../engine/block.h"
#include "../engine/internal.h"
#include "../engine/memory.h"
#include "../engine/shared_memory.h"
#include "../engine/trace.h"

namespace porter_races {

using namespace porter_engine;

bool is_watching;

namespace {

constexpr unsigned word_bytes = 4, table_bits = 21, most_watched_launches = 2;
constexpr uint64_t most_accesses = 1 << 26;  // of one launch
constexpr uint64_t stack_reach = 1 << 19;

struct Access {
    uint32_t round, block;
    uint16_t rank;
    uint8_t bytes;  // a bit for each byte of the word, and none if there was no access
};

// Looked up only at a word's first conflict, since most words never have one.
enum class Space : uint8_t { unknown, shared, ignored };

struct Cell {
    uint64_t key;  // the word and the launch
    Access write, read;
    Space space;
};

Cell* cells;
uint64_t watched_launches, accesses;
const char* watched_kernel;

bool is_in_this_block(const Access& access) { return access.block == uint32_t(schedule.block_index); }

bool is_concurrent(const Access& earlier) {
    if (!is_in_this_block(earlier)) return true;
    if (earlier.rank == running.rank || int32_t(earlier.round - schedule.round_after_barrier) < 0)
        return false;
    bool in_one_wave = earlier.rank >> schedule.wave_shift == running.rank >> schedule.wave_shift;
    return !in_one_wave || earlier.round == schedule.rounds;
}

std::string name_thread(unsigned rank, uint32_t block) {
    return "thread " + std::to_string(rank) + " of block " + std::to_string(block);
}

void report(const std::string& place, size_t offset, const Access& earlier, bool wrote, bool writes) {
    static auto& reported = *new std::set<std::pair<std::string, std::string>>;
    if (!reported.emplace(watched_kernel, place).second) return;
    std::string what = name_thread(earlier.rank, earlier.block) + (wrote ? " writes" : " reads") + " byte " +
                       std::to_string(offset) + " and " + name_thread(running.rank, schedule.block_index) +
                       (writes ? " writes" : " reads") + " it, with nothing to order them";
    write(event("race").add("kernel", watched_kernel).add("place", place).add("what", what));
}

void check(Cell& cell, const Access& earlier, const char* word, uint8_t bytes, bool writes) {
    if (!(earlier.bytes & bytes) || !is_concurrent(earlier)) return;
    if (cell.space == Space::shared && !is_in_this_block(earlier)) return;
    const char* address = word + __builtin_ctz(earlier.bytes & bytes);
    const bool wrote = &earlier == &cell.write;
    if (const char* base = shared_variable_holding(address)) {
        cell.space = Space::shared;
        if (!is_in_this_block(earlier)) return;
        report("shared memory", address - base, earlier, wrote, writes);
    } else if (Allocation* buffer = allocation_behind(uint64_t(address)); buffer && find(address).base) {
        std::string place = buffer->variable ? buffer->variable : "buffer " + std::to_string(buffer->id);
        report(place, address - buffer->base, earlier, wrote, writes);
    }
    cell.space = Space::ignored;
}

// Guard zones show a stray read only if its value changes a result.
void require_in_bounds(uint64_t address) {
    if (!is_in_arena(address) || find(reinterpret_cast<const void*>(address)).base) return;
    record_hazard("a kernel reads outside every device buffer", "stray_read", describe_place());
}

void examine_word(uint64_t number, uint8_t bytes, bool writes) {
    // Neighbours stay neighbours, for the cache's sake.
    Cell& cell = cells[(number + (scramble(number >> 10) >> 40)) % (1 << table_bits)];
    const uint64_t key = number ^ watched_launches << 46;
    if (cell.key != key) {
        cell = {key, {}, {}, Space::unknown};
        if (!writes) require_in_bounds(number * word_bytes + __builtin_ctz(bytes));
    }
    if (cell.space == Space::ignored) return;
    const char* word = reinterpret_cast<const char*>(number * word_bytes);
    check(cell, cell.write, word, bytes, writes);
    if (writes) check(cell, cell.read, word, bytes, writes);
    const Access now = {schedule.rounds, uint32_t(schedule.block_index), uint16_t(running.rank), bytes};
    // Another thread's read is kept over this one, so that a write by this thread next is seen to conflict.
    const bool is_stale = cell.space == Space::shared && !is_in_this_block(cell.read);
    if (writes) cell.write = now;
    if (!writes && (!cell.read.bytes || is_stale || !is_concurrent(cell.read))) cell.read = now;
}

void observe(const Launch* launch) {
    is_watching = launch && launch->kernel->instance->launches <= most_watched_launches;
    if (!is_watching) return;
    if (!cells) cells = static_cast<Cell*>(calloc(1 << table_bits, sizeof(Cell)));
    if (!cells) unsupported("looking for races with so little memory");
    watched_kernel = launch->name;
    ++watched_launches;
    accesses = 0;
}

__attribute__((constructor(101))) void start_observing() { launch_observer = observe; }

}  // namespace

void examine(const void* address, size_t bytes, bool writes) {
    uint64_t start = uint64_t(address), end = start + bytes;
    if (!in_kernel || start - uint64_t(__builtin_frame_address(0)) < stack_reach) return;
    while (start < end) {
        uint64_t count = std::min(end - start, word_bytes - start % word_bytes);
        examine_word(start / word_bytes, ((1 << count) - 1) << start % word_bytes, writes);
        start += count;
    }
    if (++accesses == most_accesses) is_watching = false;
}

}  // namespace porter_races
