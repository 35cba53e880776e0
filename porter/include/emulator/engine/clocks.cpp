// Replaces the clocks and the entropy that a program can read. Both sides of a check then print the same
// timings and draw the same seeds. The definitions are weak, so that a program may bring its own.
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <random>

#include "internal.h"

#define PORTER_REPLACES __attribute__((weak))

namespace {

constexpr int64_t second = 1000000000;

// A seed moves the seconds and their fraction, since programs seed their generators from either.
int64_t start_of_time() {
    return 1700000000 * second + porter_engine::settings().seed % 10007 * (86413 * second + 1001000);
}

unsigned seed_offset() { return porter_engine::settings().seed * 1000003; }

// The first reading is the same when probing, since it is often a seed.
int64_t elapsed_nanoseconds() {
    static std::atomic<int64_t> readings{0};
    int64_t reading = readings++;
    if (!porter_engine::settings().probing) return reading * 10000000;
    return reading * 1370000000 + reading * reading % 97 * 3111317;
}

[[maybe_unused]] unsigned next_entropy() {
    static std::atomic<uint64_t> draws{0};
    return unsigned(porter_engine::scramble(++draws + (uint64_t(seed_offset()) << 32)) >> 32);
}

template <class Clock> typename Clock::time_point read_clock() {
    std::chrono::nanoseconds now(start_of_time() + elapsed_nanoseconds());
    return typename Clock::time_point(std::chrono::duration_cast<typename Clock::duration>(now));
}

// For programs that never seed them.
__attribute__((constructor(101))) void seed_generators() {
    if (!seed_offset()) return;
    srandom(1 + seed_offset());
    srand48(0);
#ifndef __GLIBC__
    srand(1 + seed_offset());
#endif
}

}  // namespace

unsigned long long porter_engine::real_nanoseconds() {
#ifdef __APPLE__
    return clock_gettime_nsec_np(CLOCK_UPTIME_RAW);
#else
    timespec now = {};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * second + now.tv_nsec;
#endif
}

double porter_engine::milliseconds() { return elapsed_nanoseconds() * 1e-6; }

PORTER_REPLACES std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
    return read_clock<steady_clock>();
}

PORTER_REPLACES std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
    return read_clock<system_clock>();
}

#if defined(__GLIBCXX__)
PORTER_REPLACES unsigned std::random_device::_M_getval() { return next_entropy(); }
#elif defined(_LIBCPP_VERSION)
PORTER_REPLACES unsigned std::random_device::operator()() { return next_entropy(); }
#endif

extern "C" {

PORTER_REPLACES int clock_gettime(clockid_t, timespec* reading) {
    int64_t now = start_of_time() + elapsed_nanoseconds();
    reading->tv_sec = now / second;
    reading->tv_nsec = now % second;
    return 0;
}

PORTER_REPLACES int gettimeofday(timeval* reading, void*) {
    int64_t now = start_of_time() + elapsed_nanoseconds();
    reading->tv_sec = now / second;
    reading->tv_usec = now % second / 1000;
    return 0;
}

// It has its own count, so that srand(time(0)) doesn't depend on how often other clocks were read.
PORTER_REPLACES time_t time(time_t* copy) {
    static std::atomic<time_t> readings{0};
    time_t now = start_of_time() / second + readings++;
    if (copy) *copy = now;
    return now;
}

PORTER_REPLACES clock_t clock() {
    return clock_t(elapsed_nanoseconds() / (second / CLOCKS_PER_SEC)) + 1 + seed_offset() % 1000000;
}

#ifdef __GLIBC__  // where rand and random are one generator
PORTER_REPLACES void srand(unsigned seed) { srandom(seed + seed_offset()); }
#endif

PORTER_REPLACES void srand48(long seed) {
    unsigned chosen = unsigned(seed) + seed_offset();
    unsigned short state[] = {0x330e, static_cast<unsigned short>(chosen),
                              static_cast<unsigned short>(chosen >> 16)};
    seed48(state);
}

PORTER_REPLACES double omp_get_wtime() { return elapsed_nanoseconds() * 1e-9; }
}
