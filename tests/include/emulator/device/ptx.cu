// Inline PTX. Expected values follow the PTX ISA.
#include "expect.h"

// Runs instructions on constant operands, and checks what they leave in %0.
#define GIVES(constraint, wanted, text)              \
    do {                                             \
        auto result = wanted;                        \
        asm volatile(text : "=" constraint(result)); \
        EXPECT(result == wanted);                    \
    } while (0)
#define WORD(wanted, text) GIVES("r", unsigned(wanted), text)
#define REAL(wanted, text) GIVES("f", float(wanted), text)

__global__ void values() {
    WORD(0xbc, "bfe.u32 %0, 0xabcd, 4, 8;");
    WORD(-4, "bfe.s32 %0, 0xabcd, 4, 4;");
    WORD(-8, "bfe.s32 %0, 0x80000000, 28, 200;");
    WORD(0, "bfe.s32 %0, -1, 3, 0;");
    WORD(0xf12f, "bfi.b32 %0, 0x312, 0xffff, 4, 8;");
    WORD(5, "bfi.b32 %0, -1, 5, 32, 8;");
    WORD(0xff008011, "prmt.b32 %0, 0x33801100, 0, 0xa921;");
    WORD(0x44332211, "prmt.b32.f4e %0, 0x33221100, 0x77665544, 1;");
    WORD(0xe8, "lop3.b32 %0, 0xf0, 0xcc, 0xaa, 0xe8;");
    WORD(0x1f, "shf.l.wrap.b32 %0, 0xf0000000, 1, 36;");
    WORD(9, "shf.r.clamp.b32 %0, 7, 9, 40;");
    WORD(-1, "shr.s32 %0, -8, 99;");
    WORD(0, "shl.b32 %0, 1, 32;");
    WORD(3, "bfind.s32 %0, -16;");
    WORD(27, "bfind.shiftamt.u32 %0, 16;");
    WORD(0xf0, "bmsk.clamp.b32 %0, 4, 4;");
    WORD(-1, "mul.hi.s32 %0, -2, 3;");
    WORD(3, "mad.hi.u32 %0, -2, 3, 1;");
    WORD(-5, "mul24.lo.s32 %0, 0x1ffffff, 5;");
    WORD(INT_MAX, "add.sat.s32 %0, 0x7fffffff, 1;");
    WORD(-1, "rem.s32 %0, -7, 3;");
    WORD(-254, "dp4a.u32.s32 %0, 0x01ff, 0x01ff, 0;");
    WORD(-3, "cvt.rmi.s32.f32 %0, -2.5;");
    WORD(255, "cvt.sat.u8.s32 %0, 300;");
    WORD(0x3c004000, "cvt.rn.f16x2.f32 %0, 1.0, 2.0;");
    WORD(0x44004000, "{ .reg .b32 h; mov.b32 h, 0x40003c00; add.f16x2 %0, h, h; }");
    WORD(-1, "set.ltu.u32.f32 %0, 0f7fffffff, 1.0;");
    WORD(0x56781234, "{ .reg .b16 a, b; mov.b32 {a, b}, 0x12345678; mov.b32 %0, {b, a}; }");
    WORD(7, "{ .reg .pred p, q; setp.lt.u32 p|q, -1, 1; selp.u32 %0, 7, 8, q; @!q mov.u32 %0, 9; }");
    WORD(55, R"({ .reg .pred p; .reg .u32 t<2>;  // sums 1 to 10
                  mov.u32 t0, 10; mov.u32 t1, 0;
            AGAIN: add.u32 t1, t1, t0; sub.u32 t0, t0, 1; setp.ne.u32 p, t0, 0; @p bra AGAIN;
                  mov.u32 %0, t1; })");
    GIVES("l", -6ll, "mul.wide.s32 %0, -2, 3;");
    GIVES("d", 0.5, "rcp.rn.f64 %0, 0d4000000000000000;");
    REAL(8, "ex2.approx.ftz.f32 %0, 0f40400000;");
    REAL(1 + 0x1p-23f, "add.rp.f32 %0, 1.0, 1e-30;");
    REAL(0, "mul.ftz.f32 %0, 1e-20, 1e-20;");
    REAL(1, "fma.rn.sat.f32 %0, 2.0, 3.0, 4.0;");
    REAL(2, "cvt.rni.f32.f32 %0, 2.5;");

    unsigned low = ~0u, high = 1;
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "n"(2));
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(high));
    EXPECT(low == 1 && high == 2);
    asm("sub.cc.u32 %0, %0, 2;\n\t"
        "subc.u32 %1, %1, 0;"
        : "+r"(low), "+r"(high));
    EXPECT(low == ~0u && high == 1);
    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "d"(high ? 1.0 : 0.0));
    EXPECT(low == 0 && high == 0x3ff00000);
    asm volatile("" ::: "memory");
    if (low) asm volatile("pmevent 1;");  // not supported, and not reached
}

__global__ void threads(int4* global) {
    __shared__ int shared[64];
    unsigned t = threadIdx.x, got, mask;
    asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(got), "=r"(mask));
    EXPECT(got == t % 32 && mask == (1u << got) - 1);
    asm("mov.u32 %0, %tid.x;" : "=r"(got));
    EXPECT(got == t);

    unsigned window = __cvta_generic_to_shared(shared);
    asm volatile("st.shared.u32 [%0], %1; bar.sync 0;" ::"r"(window + 4 * t), "r"(t) : "memory");
    asm volatile("ld.shared.u32 %0, [%1+252];" : "=r"(got) : "r"(window));
    EXPECT(got == 63);

    asm volatile("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, 1, 0x1800, -1; @p add.u32 %0, %0, %1; }"
                 : "=r"(got)
                 : "r"(t));
    EXPECT(got == (t % 8 ? 2 * t - 1 : t));
    asm volatile("shfl.sync.bfly.b32 %0, %1, 5, 31, 0xffffffff;" : "=r"(got) : "r"(t));
    EXPECT(got == (t ^ 5));
    asm volatile("{ .reg .pred p; setp.eq.u32 p, %1, 0; vote.sync.ballot.b32 %0, !p, -1; }"
                 : "=r"(got)
                 : "r"(t % 4));
    EXPECT(got == 0xeeeeeeee);

    if (t == 0) asm volatile("st.global.cs.v4.s32 [%0], {1, -2, 3, 0}; membar.gl;" ::"l"(global) : "memory");
    __syncthreads();
    asm volatile("red.global.add.s32 [%0+12], 2;" ::"l"(global) : "memory");
    __syncthreads();
    int4 v;
    asm volatile("ld.global.nc.v4.s32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                 : "l"(global));
    asm volatile("ld.global.s8 %0, [%1];" : "=r"(got) : "l"(&global->y));
    EXPECT(v.x == 1 && v.y == -2 && v.w == 128 && got == -2u);
}

int main() {
    int4* global;
    cudaMalloc(&global, sizeof *global);
    values<<<1, 1>>>();
    threads<<<1, 64>>>(global);
    return finish();
}
