// Stacks to run device threads on. The switch is our own because swapcontext makes a system call.
#pragma once

namespace porter_engine {

// A suspended stack.
struct Context {
    void* stack;
    void *code, *frame;  // on x86-64; arm64 keeps them on the stack
};

// A new stack that calls `entry`, which must not return, when it is first switched to.
Context make_context(void (*entry)());

#if defined(__x86_64__)
// Claims to overwrite every register, so that the compiler saves only those that hold something.
__attribute__((always_inline)) inline void switch_context(Context* suspended, const Context* resumed) {
    asm volatile(
        "leaq 1f(%%rip), %%rax\n movq %%rsp, (%0)\n movq %%rax, 8(%0)\n movq %%rbp, 16(%0)\n"
        "movq (%1), %%rsp\n movq 16(%1), %%rbp\n jmpq *8(%1)\n 1:"
        : "+D"(suspended), "+S"(resumed)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
          "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
          "xmm14", "xmm15",
#ifdef __AVX512F__
          "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25", "xmm26",
          "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k0", "k1", "k2", "k3", "k4", "k5", "k6", "k7",
#endif
          "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "cc", "memory");
}
#else
extern "C" void porter_switch_stacks(void** suspended, void* resumed);

inline void switch_context(Context* suspended, const Context* resumed) {
    porter_switch_stacks(&suspended->stack, resumed->stack);
}
#endif

}  // namespace porter_engine
