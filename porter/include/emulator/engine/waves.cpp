#include "waves.h"

#include <string.h>

#include <algorithm>
#include <vector>

#include "host.h"

namespace porter_engine {
namespace {

struct Answer {
    Gathered gathered;
    uint64_t values[64];
};
Answer answers[most_threads];
unsigned answers_used;

constexpr unsigned most_rounds_polled = 1 << 16, most_rounds_polled_again = 1 << 6;
bool polling_has_hung;  // in this launch, so its other polls are likely to as well

unsigned first_lane(uint64_t lanes) { return __builtin_ctzll(lanes); }

uint64_t lanes_with_key(uint64_t lanes, const Request* requests, uint64_t key) {
    uint64_t found = 0;
    for (; lanes; lanes &= lanes - 1) {
        if (requests[first_lane(lanes)].key == key) found |= lanes & -lanes;
    }
    return found;
}

void answer(uint64_t group, Request* requests) {
    Answer& answer = answers[answers_used++];
    if (unsigned(__builtin_popcountll(group)) != wave_size()) memset(answer.values, 0, sizeof answer.values);
    uint64_t votes = 0;
    for (uint64_t left = group; left; left &= left - 1) {
        unsigned lane = first_lane(left);
        answer.values[lane] = requests[lane].value;
        votes |= uint64_t(requests[lane].value != 0) << lane;
        requests[lane].answer = &answer.gathered;
    }
    answer.gathered = {group, votes, answer.values};
}

void trace_path(const Level* level, std::vector<uint64_t>& path) {
    path.clear();
    for (; level; level = level->outer) path.push_back(level->step);
    std::reverse(path.begin(), path.end());
    path.push_back(UINT64_MAX);  // a statement's own operation comes after the calls that give its operands
}

bool is_before(const Level* one, const Level* other) {
    static std::vector<uint64_t> one_path, other_path;
    trace_path(one, one_path);
    trace_path(other, other_path);
    return one_path < other_path;
}

uint64_t earliest_of(uint64_t lanes, const Request* requests) {
    uint64_t earliest = 0;
    while (lanes) {
        const Request& request = requests[first_lane(lanes)];
        uint64_t group = lanes_with_key(lanes, requests, request.key);
        if (!earliest || is_before(request.level, requests[first_lane(earliest)].level)) earliest = group;
        lanes &= ~group;
    }
    return earliest;
}

uint64_t release_meetings(Wave& wave, Request* requests) {
    uint64_t alive = wave.short_of_barrier() | wave.at_barrier, released = 0;
    for (uint64_t left = wave.meeting; left;) {
        uint64_t mask = requests[first_lane(left)].key, group = lanes_with_key(left, requests, mask);
        left &= ~group;
        if (mask & alive & ~group) continue;
        answer(group, requests);
        released |= group;
    }
    wave.meeting &= ~released;
    return released;
}

uint64_t release_earliest(Wave& wave, Request* requests) {
    uint64_t placed = wave.converging | wave.stepping | wave.paused;
    uint64_t group = earliest_of(placed, requests);
    bool only_polls = !(group & wave.converging);
    wave.rounds_polled = only_polls && group != placed ? wave.rounds_polled + 1 : 0;
    if (wave.rounds_polled > (polling_has_hung ? most_rounds_polled_again : most_rounds_polled)) {
        polling_has_hung = true;
        record_hazard(
            "lanes poll for other lanes of their own wave, which hangs hardware that runs a wave in step");
        wave.rounds_polled = 0;
        group = earliest_of(placed & ~group, requests);
    }
    // Lanes that pause or step on the way to an exchange in the same statement catch up first.
    if (group & ~wave.converging) return group & ~wave.converging;
    answer(group, requests);
    return group;
}

}  // namespace

void forget_hung_polls() { polling_has_hung = false; }

void forget_answers() { answers_used = 0; }

uint64_t release_lanes(Wave& wave, Request* requests) {
    // Lanes that leave a meeting may be on their way to where the others wait.
    uint64_t released = wave.meeting ? release_meetings(wave, requests) : 0;
    if (!released && (wave.converging | wave.stepping)) released = release_earliest(wave, requests);
    released |= wave.paused;
    wave.converging &= ~released;
    wave.stepping &= ~released;
    wave.paused = 0;
    return released;
}

uint64_t release_stuck_meeting(Wave& wave, Request* requests) {
    record_hazard("a warp function's mask names lanes that never reach it, which is undefined");
    uint64_t group = lanes_with_key(wave.meeting, requests, requests[first_lane(wave.meeting)].key);
    answer(group, requests);
    wave.meeting &= ~group;
    return group;
}

}  // namespace porter_engine
