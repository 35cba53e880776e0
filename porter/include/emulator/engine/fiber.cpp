#include "fiber.h"

#include <stddef.h>
#include <sys/mman.h>

#include "device.h"

#ifdef __APPLE__
#define PORTER_SWITCH_ENTRY ".text\n.p2align 4\n.globl _porter_switch_stacks\n_porter_switch_stacks:\n"
#else
#define PORTER_SWITCH_ENTRY \
    ".text\n.p2align 4\n.globl porter_switch_stacks\n.type porter_switch_stacks, %function\nporter_switch_stacks:\n"
#endif

#if defined(__x86_64__)
constexpr int frame_words = 1;  // aligns the stack as a call would
#elif defined(__aarch64__)
// Saves the registers that a callee must keep, swaps stacks, and restores the other stack's.
asm(PORTER_SWITCH_ENTRY
    "sub sp, sp, #160\n"
    "stp x19, x20, [sp]\n stp x21, x22, [sp, #16]\n stp x23, x24, [sp, #32]\n stp x25, x26, [sp, #48]\n"
    "stp x27, x28, [sp, #64]\n stp x29, x30, [sp, #80]\n"
    "stp d8, d9, [sp, #96]\n stp d10, d11, [sp, #112]\n stp d12, d13, [sp, #128]\n stp d14, d15, [sp, #144]\n"
    "mov x2, sp\n str x2, [x0]\n mov sp, x1\n"
    "ldp x19, x20, [sp]\n ldp x21, x22, [sp, #16]\n ldp x23, x24, [sp, #32]\n ldp x25, x26, [sp, #48]\n"
    "ldp x27, x28, [sp, #64]\n ldp x29, x30, [sp, #80]\n"
    "ldp d8, d9, [sp, #96]\n ldp d10, d11, [sp, #112]\n ldp d12, d13, [sp, #128]\n ldp d14, d15, [sp, #144]\n"
    "add sp, sp, #160\n"
    "ret\n");
constexpr int frame_words = 20, return_word = 11;
#else
#error "porter's emulator runs on x86-64 and arm64 only"
#endif

namespace porter_engine {

Context make_context(void (*entry)()) {
    // CUDA allows a thread 512 KB of local memory. Pages cost nothing until they are touched.
    constexpr size_t stack_bytes = 1 << 20, guard_bytes = 1 << 16;
    void* stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) unsupported("more thread stacks than this machine can map");
    mprotect(stack, guard_bytes, PROT_NONE);

    // Stacks that all end on a page boundary would compete for the same few cache sets.
    static size_t made = 0;
    size_t stagger = made++ * (4096 + 320) % (1 << 17) / 64 * 64;
    void** frame = reinterpret_cast<void**>(static_cast<char*>(stack) + stack_bytes - stagger) - frame_words;
#ifdef __aarch64__
    frame[return_word] = reinterpret_cast<void*>(entry);
#endif
    return {frame, reinterpret_cast<void*>(entry), nullptr};
}

}  // namespace porter_engine
