// Decides which waiting lanes of a wave go on together.
#pragma once
#include "kernel.h"

namespace porter_engine {

// What a waiting thread asked for, and then what it got.
struct Request {
    uint64_t key;  // the mask of a meeting, or else the key of the thread's position
    uint64_t value;
    const Level* level;
    const Gathered* answer;
};

// Each waiting lane is in one of the masks. Between rounds, a lane in none of them has returned.
struct Wave {
    uint64_t at_barrier, meeting, converging, stepping, paused;
    unsigned rounds_polled;  // in a row, while other lanes waited for the polling ones to catch up

    uint64_t short_of_barrier() const { return meeting | converging | stepping | paused; }
};

// Before each launch.
void forget_hung_polls();

// Frees the answers of the round before.
void forget_answers();

// Answers the lanes that can go on, takes them off the wave's masks and returns them.
uint64_t release_lanes(Wave& wave, Request* requests);

// For a wave in which nothing else can move: lets one incomplete meeting go on.
uint64_t release_stuck_meeting(Wave& wave, Request* requests);

}  // namespace porter_engine
