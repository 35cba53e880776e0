// What the engine offers to device code. The dialects' warp functions, groups and intrinsics rest on this.
#pragma once
#include <stdint.h>

namespace porter_engine {

struct Running {
    unsigned rank;        // of the running thread in its block
    unsigned block_size;  // threads in the block
    unsigned wave_size;   // 32 or 64
    unsigned dynamic_shared_bytes;
};
extern Running running;

inline unsigned wave_size() { return running.wave_size; }
inline unsigned thread_rank() { return running.rank; }
inline unsigned lane() { return running.rank & (running.wave_size - 1); }

// The outcome of an exchange within a wave. It stays valid until the thread next waits.
struct Gathered {
    uint64_t lanes;          // those that took part
    uint64_t votes;          // those of them whose value was not zero
    const uint64_t* values;  // by lane; zero for a lane that offered nothing
};

// Waits for every lane in `mask` that has not returned, as CUDA's *_sync functions do.
Gathered meet(uint64_t mask, uint64_t value);

// Exchanges among the lanes that control flow brings here together, as the hardware's maskless functions do.
Gathered converge(uint64_t value);

// Waits for every thread of the block that has not returned.
struct Tally {
    unsigned arrived, agreed;
};
Tally barrier(bool predicate);

// Lets the block's other threads run, for code that polls.
void pause();

// The results of a kernel that sets this may depend on the order in which its atomics land.
extern bool ordered_by_atomics;

// Sets that flag and returns `bits`. It claims to have no effect, so the call is dropped with an unused
// result.
__attribute__((const)) uint64_t observe_atomic(uint64_t bits) noexcept;

// Ends the run as undecided: the program needs something that this executor lacks.
[[noreturn]] void unsupported(const char* what);

// Ends the run as a crash of the kernel: a trap, or a fault that the hardware would raise.
[[noreturn]] void fault(const char* what);

// Says that a class holds `count` values of type `Element` and nothing else, so that the checker can
// compare buffers of it by type. Vector, complex and 16-bit float classes specialise it.
template <class T> struct Packed;
struct Float16Bits;
struct Bfloat16Bits;

}  // namespace porter_engine
