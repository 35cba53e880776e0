// Tells the checker why a run stopped, or why it can't be trusted.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include <atomic>
#include <set>

#include "device.h"
#include "internal.h"
#include "saved_launch.h"
#include "trace.h"

namespace porter_engine {
namespace {

void record_stop(const char* kind, const char* what) {
    write(event(kind).add("what", what).add("where", describe_place()));
    flush_trace();
    fflush(stdout);
}

// Not safe in a signal handler in general, but the process is lost anyway and its last words matter.
void on_crash(int signal_number, siginfo_t* details, void*) {
    uint64_t distance = uint64_t(details->si_addr) - (foreign_pointer - foreign_reach);
    const bool is_access = signal_number == SIGSEGV || signal_number == SIGBUS;  // macOS has either
    if (settings().replay && is_access && distance < 2 * foreign_reach) {
        unsupported("replaying a launch that follows a saved pointer to a function or to host memory");
    }
    const char* what = signal_number == SIGFPE    ? "an integer division by zero"
                       : signal_number == SIGABRT ? "an abort or a failed assertion"
                       : is_access                ? "an invalid memory access"
                                                  : "an invalid instruction or access";
    if (signal_number != SIGABRT || !describe_place().empty()) record_stop("fault", what);
    raise(signal_number);
}

}  // namespace

void report_crashes() {
    static char handler_stack[1 << 17];  // the crash may be an overflow of the ordinary one
    stack_t stack = {};
    stack.ss_sp = handler_stack;
    stack.ss_size = sizeof handler_stack;
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
    for (int signal_number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
        sigaction(signal_number, &action, nullptr);
}

void unsupported(const char* what) {
    record_stop("unsupported", what);
    fprintf(stderr, "porter's emulator does not support %s\n", what);
    _Exit(70);
}

void fault(const char* what) {
    record_stop("fault", what);
    fprintf(stderr, "%s %s\n", what, describe_place().c_str());
    _Exit(70);
}

void record_hazard(const char* what, const char* kind, const std::string& where) {
    auto turn = take_turn();
    static auto& seen = *new std::set<std::string, std::less<>>;
    if (seen.find(what) != seen.end()) return;
    seen.insert(what);
    Record record = event("hazard").add("what", what).add("where", where.empty() ? describe_place() : where);
    write(kind ? record.add("kind", kind) : record);
}

void record_hazard(const char* what) { record_hazard(what, nullptr, ""); }

}  // namespace porter_engine

// Host code gets the CPU's result anywhere, so only a kernel's is reported.
static void report_undefined(std::atomic<bool>& is_reported, const char* kind, const char* what) {
    if (is_reported || porter_engine::describe_place().empty()) return;
    is_reported = true;
    porter_engine::record_hazard(what, kind, "");
}

// The compiler calls these two for -fsanitize=float-cast-overflow,shift-exponent.
extern "C" void __ubsan_handle_float_cast_overflow(void*, void*) {
    static std::atomic<bool> is_reported;
    report_undefined(
        is_reported, "cast",
        "a kernel casts a float to an integer that can't hold it, which a GPU saturates and the emulator doesn't");
}

extern "C" void __ubsan_handle_shift_out_of_bounds(void*, void*, void*) {
    static std::atomic<bool> is_reported;
    report_undefined(is_reported, "shift",
                     "a kernel shifts by a negative count, or by the type's width or more, where NVIDIA's GPUs "
                     "shift every bit out and the emulator may not");
}
