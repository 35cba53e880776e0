// Where a thread is in its source, for the functions that work on "the lanes that are here".
//
// Hardware runs a wave's lanes together, and lanes that part at a branch join again after it. Fibers get the
// same groups from positions: the rewriter gives each call and loop a level, and numbers statements and turns
// within it. Of the lanes that wait, those at the earliest position go on first.
#pragma once
#include <stdint.h>

#include <type_traits>

#include "device.h"

namespace porter_engine {

struct Level;
extern Level* innermost_level;

struct Level {
    Level* const outer = innermost_level;
    const uint64_t outer_key = outer ? outer->key() : 0;
    uint64_t step = 0;

    Level() { innermost_level = this; }
    Level(const Level&) = delete;
    ~Level() { innermost_level = outer; }

    // Equal for equal positions.
    uint64_t key() const {
        uint64_t mixed = (outer_key + step + 1) * 0x9e3779b97f4a7c15u;
        return mixed ^ (mixed >> 29);
    }
};

// One turn of a loop's body. The loop's condition falls on even steps, and its body on odd ones.
struct Turn {
    Level& loop;
    explicit Turn(Level& level) : loop(level) { ++loop.step; }
    ~Turn() { ++loop.step; }
};

// Code that shares data through volatile memory counts on a wave's lanes moving together.
void keep_in_step();

template <class T> std::decay_t<T> read_in_step(T&& source) {
    std::decay_t<T> value = static_cast<T&&>(source);
    keep_in_step();
    return value;
}

}  // namespace porter_engine
