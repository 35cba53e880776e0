#include <stdlib.h>

#include "internal.h"

namespace porter_engine {

std::unique_lock<std::recursive_mutex> take_turn() {
    static auto& engine = *new std::recursive_mutex;
    return std::unique_lock<std::recursive_mutex>(engine);
}

long long setting(const char* name, long long otherwise) {
    const char* text = getenv(name);
    return text ? atoll(text) : otherwise;
}

const Settings& settings() {
    static const Settings chosen = {
        unsigned(setting("PORTER_REPORTED_WAVE_SIZE", setting("PORTER_WAVE_SIZE", 32))),
        setting("PORTER_VARY_CLOCKS_AND_PROPERTIES", 0) != 0,
        unsigned(setting("PORTER_ORDER", 0)),
        unsigned(setting("PORTER_SEED", 0)),
        setting("PORTER_POISON_FRESH", 0) != 0,
        setting("PORTER_POISON_FRESH", 0) || setting("PORTER_POISON_SHARED", 0),
        setting("PORTER_POISON_GUARDS", 0) != 0,
        setting("PORTER_WATCH_EVERY_LAUNCH", 0) != 0,
        static_cast<unsigned long long>(setting("PORTER_MAX_LAUNCHES", 0)),
        getenv("PORTER_REPLAY"),
    };
    return chosen;
}

}  // namespace porter_engine
